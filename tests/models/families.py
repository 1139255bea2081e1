"""Texts on three subjects, each of which has words of its own and two subtopics."""

import random

FAMILIES = {
    "sea": (
        "ocean island harbour wave",
        "sailor anchor captain voyage mast",
        "whale dolphin shark coral squid",
    ),
    "music": (
        "concert melody rhythm stage",
        "piano violin cello flute orchestra",
        "singer opera choir aria tenor",
    ),
    "зима": (
        "снег мороз январь метель",
        "лыжник конёк хоккей трамплин санки",
        "ёлка подарок гирлянда праздник свеча",
    ),
}
_pick = random.Random(0)
SUBJECTS = [*FAMILIES] * 40
TEXTS = [
    " ".join(_pick.choices(f"{FAMILIES[name][0]} {FAMILIES[name][1 + d // 3 % 2]}".split(), k=40))
    for d, name in enumerate(SUBJECTS)
]
PIRATES = "ocean wave pirate treasure parrot cannon plank sabre"
NEWCOMERS = [" ".join(_pick.choices(PIRATES.split(), k=40)) for _ in range(40)]
