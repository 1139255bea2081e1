"""Short papers in three fields, whose words say little and whose links and places say much."""

import numpy as np
import polars as pl

from artm_engine import Corpus

N = 180
FIELDS = np.arange(N) % 3
CITIES = {"Suva": (-18.1, 178.4), "Oslo": (59.9, 10.8), "Lima": (-12.0, -77.0)}
OPTIONS = {"n_topics": 3, "n_jobs": 1, "init": "kmeans", "max_passes": 25}


def _table():
    rng = np.random.default_rng(0)
    words = [[f"{field}{a}{b}x" for a in "bcd" for b in "aeiou"] for field in ("bio", "geo", "law")]
    subjects = np.where(rng.random((N, 10)) < 0.4, FIELDS[:, None], rng.integers(0, 3, (N, 10)))
    points = np.array(list(CITIES.values()))[FIELDS] + rng.normal(0, 1.5, (N, 2))
    return pl.DataFrame(
        {
            "id": [f"p{d}" for d in range(N)],
            "text": [" ".join(rng.choice(words[t]) for t in own) for own in subjects],
            # Each cites three of the first papers of its field.
            "cites": [
                [f"p{c}" for c in FIELDS[d] + 3 * rng.choice(30, 3, False) if c != d] for d in range(N)
            ],
            "team": [[f"t{FIELDS[d] + 3 * a}" for a in rng.choice(6, 2, False)] for d in range(N)],
            "city": np.array(list(CITIES))[FIELDS],
            "lat": points[:, 0],
            "lon": points[:, 1],
        }
    )


TABLE = _table()
CORPUS = Corpus.from_texts(TABLE)
EDGES = TABLE.select(source="id", target="cites").explode("target")


def agreement(theta, fields=FIELDS):
    """The share of documents whose main topic is that of their field."""
    main = theta.argmax(axis=1)
    return sum(np.bincount(fields[main == t]).max() for t in set(main)) / len(fields)
