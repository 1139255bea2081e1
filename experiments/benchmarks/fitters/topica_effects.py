"""topica's effects by the method of composition, with its default 25 draws of θ, and then with none.

It is given θ and a ready design matrix, so neither inference nor the formula counts in its time.
"""

import time

import numpy as np
from topica.effects import dirichlet_theta_samples, estimate_effect


def main() -> None:
    job = dict(np.load("job.npz"))
    theta = job["theta"].astype(float)
    design = np.column_stack([job["party"][:, None] == np.unique(job["party"])[1:], job["year"]])
    for cluster in (None, job["president"]):
        seconds = []
        for drawn in (True, True, False, False):
            start = time.process_time()
            draws = dirichlet_theta_samples(theta, job["lengths"]) if drawn else theta
            estimate_effect(draws, design, cluster=cluster)
            seconds.append(time.process_time() - start)
        print(f"{min(seconds[:2]):.3f} {min(seconds[2:]):.3f}")


if __name__ == "__main__":
    main()
