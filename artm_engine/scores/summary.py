"""The scores of a state, under the names that users see."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.inference import Inference
from artm_engine.em.simd import Floats
from artm_engine.em.state import State
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.scores.base import Score
from artm_engine.scores.catalogue import standard
from artm_engine.scores.view import TOP_WORDS as TOP_WORDS
from artm_engine.scores.view import TopicView

CELLS_AT_ONCE = 1 << 22


class Measured(NamedTuple):
    """Scores by label: of the whole model, and of each topic."""

    overall: dict[str, float]
    each_topic: dict[str, NDArray[np.float64]]


def main_phi(state: State, vocabulary: Vocabulary) -> Floats:
    return state.phi[vocabulary.modalities[vocabulary.main]]


def by_modality(name: str, values: dict[str, float], vocabulary: Vocabulary) -> dict[str, float]:
    """The main modality's value under `name`, and the others' under `name/modality`."""
    return {
        name if modality == vocabulary.main else f"{name}/{modality}": x for modality, x in values.items()
    }


def measure(view: TopicView, scores: Iterable[Score]) -> Measured:
    result = Measured({}, {})
    for label, score in {score.label: score for score in scores}.items():
        if hasattr(score, "each_topic"):
            values = _checked(label, score.each_topic(view), view.shares.shape, view.counted)
            result.each_topic[label], result.overall[label] = values, float(values[view.counted].mean())
        if hasattr(score, "overall"):
            value = score.overall(view)
            number = float(_checked(label, value, (), ()))
            result.overall[label] = int(number) if isinstance(value, int) else number
    return result


def _checked(label: str, values: Any, shape: tuple[int, ...], counted: Any) -> NDArray[np.float64]:
    """What a hook gave, as an array. It may leave the dead and background topics undefined."""
    wanted = f"a finite number for each of {shape[0]} topics" if shape else "one finite number"
    try:
        array = np.array(values, np.float64)
        if array.shape == shape and np.isfinite(array[counted]).all():
            return array
    except (TypeError, ValueError):
        pass
    raise SettingsError(f"the score {label} must give {wanted}; it gave {' '.join(repr(values).split()):.60}")


def measure_state(
    state: State,
    corpus: Corpus,
    extra: Iterable[Score] = (),
    infer: Callable[[], Floats] | None = None,
    workers: Workers | None = None,
) -> Measured:
    """The standard scores and the extra ones, in the main modality."""
    vocabulary = corpus.vocabulary
    view = TopicView(
        main_phi(state, vocabulary),
        state.shares,
        state.n_topics,
        corpus,
        vocabulary.labels,
        infer,
        workers=workers,
    )
    return measure(view, [*standard(bool(state.n_background)), *extra])


def topic_scores(state: State, corpus: Corpus) -> dict[str, float]:
    """The standard scores of the whole model."""
    return measure_state(state, corpus).overall


def slices(n_rows: int, width: int) -> list[slice]:
    """Rows of this width, as many at a time as memory is sure to hold."""
    step = max(1, CELLS_AT_ONCE // width)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def row_slices(theta: NDArray[Any]) -> list[slice]:
    """Θ may be larger than memory, so it is taken in these pieces, of which there is at least one."""
    return slices(len(theta) or 1, theta.shape[1])


def document_scores(inference: Inference, n_topics: int) -> dict[str, float]:
    filled = len(inference.empty) - np.count_nonzero(inference.empty)
    zeros = sum(
        np.count_nonzero(inference.theta[rows, :n_topics] == 0, axis=1)[~inference.empty[rows]].sum()
        for rows in row_slices(inference.theta)
    )
    return {
        "sparsity_theta": int(zeros) / max(1, int(filled) * n_topics),
        "wiped_documents": int(inference.wiped.sum()),
        "empty_documents": int(inference.empty.sum()),
    }
