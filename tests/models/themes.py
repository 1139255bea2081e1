"""Texts on four subjects that share no word."""

import random

from artm_engine import ARTM

THEMES = {
    "sea": "river boat harbour sailor anchor island ocean captain",
    "music": "piano violin orchestra concert melody singer guitar opera",
    "farm": "tomato garden soil flower harvest orchard potato tractor",
    "зима": "снег мороз ёлка лыжник метель сугроб снеговик январь",
}
LABELS = [*THEMES] * 30
_pick = random.Random(0)
TEXTS = [" ".join(_pick.choices(THEMES[label].split(), k=30)) for label in LABELS]


def fit():
    return ARTM(n_topics=4).fit(TEXTS)
