"""Documents on four subjects in English, Russian and French. 'bank' has two translations."""

import numpy as np

SUBJECTS = [
    "rivers реки rivières, boats лодки bateaux, fishes рыбы poissons, waves волны vagues, bank берега rives",
    "coins монеты monnaies, debts долги dettes, prices цены tarifs, taxes налоги impôts, bank банки banques",
    "horses лошади chevaux, dogs собаки chiens, cows коровы vaches, goats козы chèvres, wolves волки loups",
    "songs песни chansons, harps арфы harpes, dances танцы danses, choirs хоры chœurs, lutes лютни luths",
]
WORDS = [[entry.split() for entry in subject.split(", ")] for subject in SUBJECTS]
FILLERS = [
    ["the", "and", "of", "with"],
    ["и", "в", "на", "для"],
    ["les", "et", "des", "avec", "dans", "pour"],
]
LANGUAGES = "en", "ru", "fr"


def rows(n=80, seed=0):
    """Row i is on the subject i % 4, and lacks one of its words."""
    rng, found = np.random.default_rng(seed), []
    for i in range(n):
        words = [WORDS[i % 4][w] for w in rng.choice(rng.permutation(5)[:3], 12)]
        texts = {
            name: " ".join(f"{rng.choice(FILLERS[k])} {word[k]}" for word in words)
            for k, name in enumerate(LANGUAGES)
        }
        found.append({"id": f"d{seed}-{i}", **texts})
    return found


def unaligned(n=120, seed=0, languages=("en", "ru")):
    """A document keeps one language."""
    chosen = [(row, languages[i // 4 % len(languages)]) for i, row in enumerate(rows(n, seed))]
    return [{"id": row["id"], "text": row[name], "lang": name} for row, name in chosen]


def dictionary(separator="\t"):
    return "".join(f"{en}{separator}{ru}\n" for subject in WORDS for en, ru, _ in subject)
