"""Made-up documents, what is stored of them, and what is asked of the stored folders.

`python -m tests.stored.samples` adds a set in the present formats. Earlier sets are never rewritten.
"""

import json
import random
from pathlib import Path

from artm_engine import ARTM, Corpus, Index

SETS = Path(__file__).parent / "sets"
SUBJECTS = {
    "sea": "boats harbour sailors anchor island captain",
    "music": "piano violins concert melody singer opera",
    "farm": "сады почва урожай трактор фермеры теплица",
}
NEW = [
    {"id": "n1", "text": "A sailor left the harbour for an island", "by": "sea writer", "cites": ["d0"]},
    {"id": "n2", "text": "Фермер купил трактор, and a violin", "by": "farm writer", "cites": []},
    {"id": "n3", "text": "Nothing known", "by": None, "cites": []},
]
MODELS = {
    "plain": {"n_topics": 3},
    "gibbs": {"n_topics": 3, "algorithm": "gibbs", "max_passes": 50},
    "extended": {
        "levels": [2, 3],
        "n_background": 1,
        "label": "subject",
        "authors": "by",
        "time": "year",
        "links": "cites",
        "guides": {"Music": "piano, violin"},
        "regularizers": [{"kind": "sparse_theta", "tau": 0.05}],
    },
}


def documents():
    pick = random.Random(0)
    return [
        {
            "id": f"d{d}",
            "text": f"The {' '.join(pick.choices(words.split(), k=12))}. Only{'abcde'[d % 5]}{d}.",
            "subject": subject,
            "by": f"{subject} writer",
            "year": 2000 + d // 10,
            "cites": [f"d{d % 3}"] if d > 2 else [],
        }
        for d, (subject, words) in enumerate([*SUBJECTS.items()] * 10)
    ]


def write(folder):
    corpus = Corpus.from_texts(documents(), min_df=2)
    corpus.save(folder / "corpus")
    for name, options in MODELS.items():
        model = ARTM(**options).fit(corpus)
        model.rename_topic(2, "Третья")
        model.save(folder / name)
    Index.build(folder / "plain", documents(), folder / "index").add(NEW)
    (folder / ".index.lock").unlink(missing_ok=True)
    results = {name: ask(folder) for name, ask in QUESTIONS.items()}
    (folder / "expected.json").write_text(json.dumps(results, ensure_ascii=False), "utf-8")


def _of_corpus(folder):
    corpus = Corpus.open(folder / "corpus")
    order = corpus.batches[0].order.take([0])
    return {
        "documents": corpus.documents.head(4).to_dicts(),
        "words": list(corpus.vocabulary.labels),
        "counts": corpus.matrix().toarray().tolist(),
        "order": [column.tolist() for column in order.columns],
        "words before the limits": sum(batch.counts.sum().item() for batch in corpus.unfiltered.batches),
    }


def _of_model(model):
    return {
        "topics": model.topics(6).with_columns(words=model.topics(6)["words"].list.sort()).to_dicts(),
        "phi": model.components_.tolist(),
        "theta": model.transform(NEW).tolist(),
        "version": model.version_,
    }


def _of_extended(folder):
    model = ARTM.load(folder / "extended")
    return _of_model(model) | {
        "labels": model.predict(NEW[:2]).tolist(),
        "authors": model.author_topics().sort("author").rows(),
        "trends": model.trends().select("id", "interval", "share").rows(),
        "parents": model.hierarchy().select("id", "parents").rows(),
        "guides": model.guided_topics().select("guide", "id").rows(),
    }


def _of_index(folder):
    index = Index.open(folder / "index", folder / "plain")
    found = index.search("sailors", ranking="words", filters={"by": "sea writer"}, limit=50).results
    return {
        "ids": index.documents["id"].to_list(),
        "found": sorted([each.id, each.topic] for each in found),
        "texts": list(index.collection().texts([0, 31])),
    }


QUESTIONS = {
    "corpus": _of_corpus,
    "plain": lambda folder: _of_model(ARTM.load(folder / "plain")),
    "gibbs": lambda folder: _of_model(ARTM.load(folder / "gibbs")),
    "extended": _of_extended,
    "index": _of_index,
}

if __name__ == "__main__":
    write(SETS / str(len(list(SETS.glob("*"))) + 1))
