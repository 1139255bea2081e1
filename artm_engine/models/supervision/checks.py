"""Labels and targets that cannot be learned, refused before any training."""

import re
from collections import Counter

import numpy as np

from artm_engine.corpus.answers import modality_named, numbers_of, places_of, values_of
from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.models.extensions import extensions_of
from artm_engine.models.settings import ModelSettings
from artm_engine.text.cells import column_of
from artm_engine.text.readers.columns import find_column

MAX_LABELS = 5_000
MANY_LABELS = 50
LARGEST_TARGET = 1e100
# The settings whose columns inference never reads.
TRAINING_ONLY = (
    "label",
    "negative_label",
    "target",
    "suggest",
    "time",
    "pool_by",
    "pool_time",
    "true_segments",
)


def check_names(settings: ModelSettings, corpus: Corpus) -> None:
    for name in ("negative_label", "labeled_lda"):
        if getattr(settings, name) and not settings.label:
            raise SettingsError(f"{name} needs label, the column of classes")
    if (
        settings.label
        and settings.negative_label
        and find_column([settings.label], [settings.negative_label])
    ):
        raise SettingsError(f"the column '{settings.label}' cannot be both label and negative_label")
    for setting in ("label", "negative_label", "target", "suggest"):
        if name := getattr(settings, setting):
            if (modality := modality_named(corpus, name)) == corpus.vocabulary.main:
                raise SettingsError(f"{setting}: '{name}' holds the documents' words; name another column")
            if modality is None:
                column_of(corpus.documents, name, setting)
            if setting != "suggest":
                _check_unseen(setting, name, settings, corpus)


def _check_unseen(setting: str, name: str, settings: ModelSettings, corpus: Corpus) -> None:
    """Inference can be kept from one modality of that name, and from nothing else that reads the column."""
    alike = [each for each in corpus.vocabulary.modalities if find_column([name], [each])]
    if len(alike) > 1:
        raise InputError(
            f"{setting}: the documents have both '{alike[0]}' and '{alike[1]}'; spell it one way"
        )
    read = Counter(column for each in extensions_of(settings) for column in each.trained_on())
    # The authors make their own check.
    read -= Counter(getattr(settings, each) for each in (*TRAINING_ONLY, "authors"))
    read += Counter(getattr(each, "author", "") for each in settings.regularizers or ())
    reading = corpus.encoder.read_settings
    seen = [*read, *re.split("[+,]", reading.text or ""), reading.language_column]
    if find_column([name], list(filter(None, seen))):
        raise SettingsError(
            f"the column '{name}' cannot be both the {setting} and something that inference sees, "
            "such as the text, the language, links or places"
        )


def check_answers(settings: ModelSettings, corpus: Corpus) -> None:
    if settings.label:
        _check_labels(settings.label, settings.negative_label, corpus)
    if settings.target:
        y = numbers_of(corpus, settings.target)
        y = y[np.isfinite(y)]
        if not len(y) or y.min() == y.max():
            has = f"is {y[0]:g} in every document" if len(y) else "is empty"
            raise InputError(f"the column '{settings.target}', given as target, {has}")
        if np.abs(y).max() > LARGEST_TARGET:
            raise InputError(f"the target '{settings.target}' is past the limit of ±{LARGEST_TARGET:g}")


def _check_labels(name: str, negative: str | None, corpus: Corpus) -> None:
    pairs = values_of(corpus, name)
    n_labels = pairs["value"].n_unique()
    if n_labels < 2:
        has = f"has the one value {pairs['value'][0]!r:.60}" if n_labels else "is missing or empty"
        raise InputError(f"the column '{name}', given as label, {has}; it takes two classes to tell apart")
    if n_labels > MAX_LABELS or MANY_LABELS < n_labels == len(pairs):
        why = f"past the limit of {MAX_LABELS:,}" if n_labels > MAX_LABELS else "none of them twice"
        raise InputError(
            f"the column '{name}', given as label, has {n_labels:,} different values, {why}; "
            "use target for numbers, and suggest for tags"
        )
    if negative is None:
        return
    denied = values_of(corpus, negative)
    names = pairs["value"].unique().to_list()
    denied, pairs = (each.with_columns(place=places_of(each["value"], names)) for each in (denied, pairs))
    if len(both := denied.join(pairs, on=["row", "place"], maintain_order="left")):
        row, value = both.row(0)[:2]
        raise InputError(
            f"the document {corpus.documents['id'][row]!r:.60} has {value!r:.60} "
            f"in both '{name}' and '{negative}'"
        )
    if not (denied["place"] >= 0).any():
        raise InputError(
            f"the column '{negative}', given as negative_label, has none of the labels in '{name}'"
        )
