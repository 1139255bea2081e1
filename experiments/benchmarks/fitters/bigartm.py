"""BigARTM's offline EM, or online with so many `updates` a pass. Its batches and dictionary are not timed."""

import uuid
from pathlib import Path

import artm
import numpy as np

from experiments.benchmarks.fitters.job import Job

BATCHES_PER_THREAD = 4


def write_batches(job: Job, folder: Path) -> None:
    folder.mkdir()
    matrix = job.documents.matrix()
    n_batches = BATCHES_PER_THREAD * job.options["threads"]
    for first in range(n_batches):
        part = matrix[first::n_batches]
        words, local = np.unique(part.indices, return_inverse=True)
        batch = artm.messages.Batch(id=str(uuid.uuid4()), token=[str(word) for word in words])
        for d, (lo, hi) in enumerate(zip(part.indptr, part.indptr[1:], strict=False)):
            batch.item.add(
                id=first + d * n_batches,
                token_id=local[lo:hi].tolist(),
                token_weight=part.data[lo:hi].tolist(),
            )
        (folder / f"{batch.id}.batch").write_bytes(batch.SerializeToString())


def topics(model: artm.ARTM) -> tuple[np.ndarray, list[int]]:
    phi, tokens, _ = model.get_phi_dense()
    return phi.T, [int(token) for _, token in tokens]


def start_from(model: artm.ARTM, phi: np.ndarray) -> np.ndarray:
    """BigARTM goes on using the returned array's memory, so the caller must keep it."""
    description, attached = model.master.attach_model(model=model.model_pwt)
    attached[:] = phi.T[[int(token) for token in description.token]]
    return np.asarray(attached)


def main() -> None:
    job = Job()
    options = job.options
    write_batches(job, Path("batches"))
    batches = artm.BatchVectorizer(data_path="batches", data_format="batches")
    dictionary = artm.Dictionary()
    dictionary.gather("batches")
    for _ in range(options.get("repeats", 1)):
        with job.measure():
            model = artm.ARTM(
                num_topics=options["topics"],
                num_processors=options["threads"],
                num_document_passes=10,
                seed=options["seed"],
                regularizers=[
                    getattr(artm, name)(name=name, tau=tau)
                    for name, tau in options.get("regularizers", {}).items()
                ],
            )
            model.initialize(dictionary)
            if "start" in options:
                _attached = start_from(model, np.load(options["start"]))
            if "updates" in options:
                for _ in range(options["passes"]):
                    model.fit_online(batches, update_every=batches.num_batches // options["updates"])
            else:
                model.fit_offline(batches, num_collection_passes=options["passes"])
    job.finish(*topics(model))


if __name__ == "__main__":
    main()
