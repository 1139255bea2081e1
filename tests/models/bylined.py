"""Texts by authors whose topics are known."""

import numpy as np
import polars as pl

THEMES = {
    "Ann": "river boat harbour sailor anchor",
    "Smith, Bob": "piano violin orchestra concert melody",
    "Вера": "wheat barley tractor harvest meadow",
    "Dan": "planet comet orbit telescope galaxy",
}
NAMES = list(THEMES)


def written(n=80, seed=0, themes=THEMES):
    """Every other text has a second author, who wrote a quarter of it."""
    rng, names, rows = np.random.default_rng(seed), list(themes), []
    for d in range(n):
        first, second = rng.choice(names, 2, replace=False)
        writers = [first] * 30 + [second if d % 2 else first] * 10
        text = " ".join(rng.choice(themes[name].split()) for name in writers)
        rows.append({"id": f"{seed}-{d}", "text": text, "by": "; ".join(dict.fromkeys(writers))})
    return pl.DataFrame(rows)
