"""scikit-learn's CountVectorizer, which stems or lemmatises each distinct word once: `FILE LANGUAGE`."""

import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pymorphy3
import Stemmer
from sklearn.feature_extraction.text import CountVectorizer

from experiments.benchmarks.fitters.reading_job import report


def reducer(language: str) -> Callable[[str], str]:
    if language == "english":
        return cache(Stemmer.Stemmer(language, 0).stemWord)
    analyser = pymorphy3.MorphAnalyzer()
    return cache(lambda word: analyser.parse(word)[0].normal_form)


def read() -> dict[str, float]:
    path, language = sys.argv[1:]
    reduce = reducer(language)
    words = CountVectorizer(stop_words="english" if language == "english" else None).build_analyzer()
    vectorizer = CountVectorizer(analyzer=lambda text: map(reduce, words(text)), min_df=5, max_df=0.5)
    with Path(path).open(encoding="utf-8") as lines:
        documents, size = vectorizer.fit_transform(json.loads(line)["text"] for line in lines).shape
    return {"documents": documents, "words": size}


if __name__ == "__main__":
    report(read)
