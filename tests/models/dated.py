"""News over forty days: two steady subjects, of which one depends on the desk, and a flood."""

from datetime import date, timedelta

import numpy as np
import polars as pl

THEMES = {
    "market": "market price share bank profit trade investor dollar",
    "match": "match team goal coach season player league stadium",
    "flood": "flood river rain rescue dam water storm boat",
}
FIRST = date(2024, 3, 1)


def news(days=range(40), seed=0, per_day=12):
    """The flood is on days 20 to 23, and days 8 and 9 have nothing."""
    rng, rows = np.random.default_rng(seed), []
    words = np.array([theme.split() for theme in THEMES.values()])
    for day in (day for day in days if day not in (8, 9)):
        for n in range(per_day):
            desk = ("Business", "Sport")[n % 2]
            shares = np.array([3 - 2 * (n % 2), 1 + 2 * (n % 2), 6 * (20 <= day < 24)])
            theme = rng.choice(3, p=shares / shares.sum())
            text = " ".join(rng.choice(words[theme], 15))
            rows.append(
                (f"{day}-{n}", text, str(FIRST + timedelta(day)), desk, f"writer{n}", rng.integers(1, 9))
            )
    return pl.DataFrame(rows, ["id", "text", "date", "desk", "author", "page"], orient="row")


def topic_of(model, theme):
    [topic] = (row["id"] for row in model.topics(8).to_dicts() if theme in row["words"])
    return topic
