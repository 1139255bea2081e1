"""What each library takes to use a trained model, with its defaults: inference, saving, loading and more.

The option `folder` has the new documents and our n_wt, and gets the seconds as `LIBRARY.json`. Putting
documents in a library's own form is not timed, but for the one `text`, whose `forms` are already stemmed.
"""

import json
import pickle
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from experiments.benchmarks.fitters.job import Documents, Job

ENOUGH_SECONDS, MOST_REPEATS = 0.15, 200
# The samplers cannot be given a Φ; the cost of using one hardly changes after these.
SWEEPS = 20

Tasks = dict[str, Callable[[], object]]


def median_seconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < MOST_REPEATS and sum(times) < ENOUGH_SECONDS:
        shutil.rmtree("scratch", ignore_errors=True)
        Path("scratch").mkdir()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def words_of(job: Job) -> list[int]:
    found = map(job.options["forms"].get, re.findall(r"\w+", job.options["text"].lower()))
    return [word for word in found if word is not None]


def tomotopy(job: Job, new: Documents, n_wt: Any) -> Tasks:
    from tomotopy import LDAModel

    model, threads = LDAModel(k=len(n_wt), seed=0), job.options["threads"]
    for text in job.documents.texts():
        model.add_doc(text)
    model.train(SWEEPS, workers=threads)
    model.save("model")
    many, one = [*map(model.make_doc, new.texts())], model.make_doc([*map(str, words_of(job))])
    return {
        "many": lambda: model.infer(many, workers=threads),
        "perplexity": lambda: model.infer(many, workers=threads)[1],
        "row": lambda: model.infer(one, workers=1),
        "text": lambda: model.infer(model.make_doc([*map(str, words_of(job))]), workers=1),
        "topics": lambda: [*map(model.get_topic_words, range(model.k))],
        "save": lambda: model.save("scratch/model"),
        "load": lambda: LDAModel.load("model"),
    }


def gensim(job: Job, new: Documents, n_wt: Any) -> Tasks:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    model = LdaModel(num_topics=len(n_wt), id2word=dict(enumerate(new.words.tolist())), eval_every=0)
    model.state.sstats[:], model.state.numdocs = n_wt, len(job.documents)
    model.sync_state()
    model.save("model")
    many, one = list(Sparse2Corpus(new.matrix(), documents_columns=False)), [*Counter(words_of(job)).items()]
    return {
        "many": lambda: model.inference(many),
        "perplexity": lambda: model.log_perplexity(many),
        "row": lambda: model.inference([one]),
        "text": lambda: model.inference([[*Counter(words_of(job)).items()]]),
        "topics": lambda: model.show_topics(-1, formatted=False),
        "save": lambda: model.save("scratch/model"),
        "load": lambda: LdaModel.load("model"),
        "update": lambda: model.update(many),
    }


def sklearn(job: Job, new: Documents, n_wt: Any) -> Tasks:
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    def row() -> Any:
        words, counts = np.unique(words_of(job), return_counts=True)
        return csr_matrix((counts.astype(float), words, [0, len(words)]), (1, len(new.words)))

    many, one = csr_matrix(new.matrix(), dtype=float), row()
    model = LatentDirichletAllocation(len(n_wt), total_samples=len(job.documents)).partial_fit(one)
    model.components_ = counts = n_wt + 1 / len(n_wt)
    model.exp_dirichlet_component_ = np.exp(digamma(counts) - digamma(counts.sum(axis=1, keepdims=True)))
    # Pickle is its only format, and it needs the vectorizer's vocabulary beside it.
    whole = model, {word: w for w, word in enumerate(new.words.tolist())}
    Path("model").write_bytes(pickle.dumps(whole, 5))
    return {
        "many": lambda: model.transform(many),
        "perplexity": lambda: model.perplexity(many),
        "row": lambda: model.transform(one),
        "text": lambda: model.transform(row()),
        "topics": lambda: new.words[model.components_.argsort()[:, :-11:-1]].tolist(),
        "save": lambda: Path("scratch/model").write_bytes(pickle.dumps(whole, 5)),
        "load": lambda: pickle.loads(Path("model").read_bytes()),
        "update": lambda: model.partial_fit(many),
    }


def bigartm(job: Job, new: Documents, n_wt: Any) -> Tasks:
    import artm

    from experiments.benchmarks.fitters.bigartm import write_batches

    write_batches(job, Path("batches"))
    job.documents = new
    write_batches(job, Path("new"))
    training, many = (artm.BatchVectorizer(data_path=name) for name in ("batches", "new"))
    dictionary = artm.Dictionary(data_path="batches")
    model = artm.ARTM(num_topics=len(n_wt), num_processors=job.options["threads"], dictionary=dictionary)
    model.fit_offline(training)
    model.dump_artm_model("model")
    return {
        "many": lambda: model.transform(many),
        "save": lambda: model.dump_artm_model("scratch/model"),
        "load": lambda: artm.load_artm_model("model"),
    }


def main() -> None:
    job = Job()
    library, folder = job.options["library"], Path(job.options["folder"])
    prepare = {each.__name__: each for each in (tomotopy, gensim, sklearn, bigartm)}[library]
    tasks = prepare(job, Documents.load(folder / "new.npz"), np.load(folder / "n_wt.npy"))
    seconds = {name: median_seconds(call) for name, call in tasks.items()}
    (folder / f"{library}.json").write_text(json.dumps(seconds))
    job.result.save(Path("result.npz"))


if __name__ == "__main__":
    main()
