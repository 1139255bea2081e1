"""This project's `ARTM`, from a matrix in memory. The `settings` option goes to its constructor."""

from artm_engine import ARTM
from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    options, matrix = job.options, job.documents.matrix()
    model = ARTM(
        n_topics=options["topics"],
        max_passes=options["passes"],
        random_state=options["seed"],
        n_jobs=options["threads"],
        **options.get("settings", {}),
    )
    # Compiles the kernels, or loads them, on a corner too small to leave memory behind.
    ARTM(**model.get_params() | {"n_topics": 2}).fit(matrix[:50, :500])
    for _ in range(options.get("repeats", 1)):
        with job.measure():
            model.fit(matrix)
    # BigARTM reads its batches from disk, so the matrix counts as our memory.
    job.result.megabytes += (matrix.data.nbytes + matrix.indices.nbytes) / 2**20
    job.finish(model.components_)


if __name__ == "__main__":
    main()
