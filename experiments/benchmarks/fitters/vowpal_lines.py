"""BigARTM reads no raw text, so this stems JSON lines into Vowpal Wabbit bags: `FILE OUT`.

It prints its CPU and wall seconds, without the imports.
"""

import json
import re
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path

import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

STEMMER = Stemmer.Stemmer("english", 0)


@cache
def stem(word: str) -> str:
    return "" if word in ENGLISH_STOP_WORDS else str(STEMMER.stemWord(word))


if __name__ == "__main__":
    cpu, wall = time.process_time(), time.perf_counter()
    with Path(sys.argv[1]).open(encoding="utf-8") as lines, Path(sys.argv[2]).open("w") as out:
        for number, line in enumerate(lines):
            bag = Counter(map(stem, re.findall("[a-z]{2,}", json.loads(line)["text"].lower())))
            print(number, *(f"{word}:{n}" for word, n in bag.items() if word), file=out)
    print(time.process_time() - cpu, time.perf_counter() - wall)
