"""A small collection on four subjects, with metadata and one rare name."""

import random
from functools import cache

import polars as pl

from artm_engine import ARTM
from tests.models.themes import THEMES

SUBJECTS = [*THEMES]


def _text(row):
    pick = random.Random(row)
    own, other = THEMES[SUBJECTS[row % 4]].split(), THEMES[SUBJECTS[row % 4 ^ 1]].split()
    words = pick.choices(pick.sample(own, 4), k=pick.randint(10, 40)) + pick.choices(
        other, k=3 * (row % 5 == 0)
    )
    return " ".join(words) + " by Amundsen" * (row in (8, 13))


FRAME = pl.DataFrame(
    {
        "id": [f"d{row}" for row in range(120)],
        "text": list(map(_text, range(120))),
        "subject": SUBJECTS * 30,
        "year": [2000 + row % 10 for row in range(120)],
    }
)


@cache
def fitted(n_topics=4):
    """Shared, so not to be changed."""
    return ARTM(n_topics=n_topics, n_jobs=1).fit(FRAME)


def found(index, query="", **options):
    return [result.id for result in index.search(query, **options).results]


def subjects(answer):
    return {result.metadata["subject"] for result in answer.results}
