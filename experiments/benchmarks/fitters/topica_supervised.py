"""topica's Labeled LDA and sLDA with their default priors, on one thread, and with no draws of θ kept."""

from functools import partial

import topica

from experiments.benchmarks.fitters.supervised_job import Supervised, timed


def main() -> None:
    job = Supervised()
    labels, training = job.options["labels"], topica.Corpus.from_documents(job.training)
    for method, sweeps, inference in job.options["ladder"]:
        options = {"iters": sweeps, "keep_theta_draws": False, "progress": False, "num_threads": 1}
        if labels:
            model = topica.LabeledLDA(sampler=method)
            options |= {"label_names": labels, "num_samples": 1, "sample_interval": 1}
            sampling = {"burn_in": inference // 2, "num_samples": inference // 2, "sample_interval": 1}
            predict = partial(model.transform, job.test, iters=inference, **sampling)
        else:
            model = topica.SupervisedLDA(20, inference=method)
            predict = partial(model.predict, job.test, var_iters=inference)
        seconds = timed(partial(model.fit, training, job.answers, **options))[1]
        job.report(f"{method}, {sweeps} sweeps, {inference} to infer", seconds, predict)


if __name__ == "__main__":
    main()
