"""What to tell the user about a fit's labels."""

from artm_engine.corpus.answers import as_written
from artm_engine.corpus.corpus import Corpus
from artm_engine.models.fitted import Fitted
from artm_engine.models.supervision.classes import NAMES
from artm_engine.text.cells import NO_NUMBER, class_keys

SPELLINGS = "label_spellings"


def notes_on(fitted: Fitted) -> list[str]:
    notes = []
    if fitted.state.width != fitted.progress.facts.get("predicting_topics", fitted.state.width):
        notes.append("Topics were merged or split with no training, so the predictions are approximate.")
    if not fitted.settings.label or NAMES not in fitted.state.learned:
        return notes
    names = set(fitted.state.learned[NAMES].values.tolist())
    if alike := fitted.progress.facts.get(SPELLINGS):
        notes.append(f"Took spellings such as {alike[0]!r:.60} and {alike[1]!r:.60} for one label.")
    if blank := [name for name in names if name.lower() in NO_NUMBER]:
        notes.append(f"Took {min(blank)!r} for a label; an unlabelled document's cell is empty.")
    for sign in ";|,":
        if joined := [n for n in names if sign in n and {p.strip() for p in n.split(sign)} <= names]:
            notes.append(f"Took {min(joined)!r:.60} for one label; list_separator '{sign}' splits it.")
    if len(names) > fitted.state.n_topics:
        notes.append(
            f"There are {len(names):,} labels and {fitted.state.n_topics:,} topics; "
            "the rare labels are predicted better with a topic for each."
        )
    return notes


def spellings(corpus: Corpus, column: str) -> list[str]:
    """Two ways in which one label is written, if any is."""
    written = as_written(corpus, column)["value"].unique().sort()
    alike = written.filter(class_keys(written).is_duplicated())
    return sorted(alike, key=str.lower)[:2]
