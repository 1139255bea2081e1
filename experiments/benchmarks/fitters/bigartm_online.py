"""BigARTM's online EM with its defaults, from a Vowpal Wabbit file: `FILE TOPICS PASSES THREADS`.

After each pass it saves Φ, with the CPU and wall seconds so far, less those of imports and saving.
"""

import sys
import time
from typing import Any

import artm
import numpy as np


def clocks() -> Any:
    return np.array([time.process_time(), time.perf_counter()])


if __name__ == "__main__":
    topics, passes, threads = map(int, sys.argv[2:])
    start = clocks()
    batches = artm.BatchVectorizer(
        data_path=sys.argv[1], data_format="vowpal_wabbit", target_folder="batches"
    )
    dictionary = batches.dictionary.filter(min_df=5, max_df_rate=0.5)
    model = artm.ARTM(num_topics=topics, num_processors=threads, dictionary=dictionary, seed=0)
    reading = clocks() - start
    for done in range(1, passes + 1):
        model.fit_online(batches, update_every=threads)
        now = clocks()
        phi, tokens, _ = model.get_phi_dense()
        words = [token for _, token in tokens]
        np.savez(f"bigartm-{done}.npz", phi=phi.T, words=words, seconds=now - start, reading=reading)
        start += clocks() - now
