"""From files to tokens, and from tokens to batches, each cached under a hash of what it depends on."""

import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from artm_engine.corpus import identity
from artm_engine.corpus.batch import concatenate
from artm_engine.corpus.batch_files import write_batches, write_groups
from artm_engine.corpus.building.cache import cache_key, cached
from artm_engine.corpus.building.collector import old_objects_set_aside
from artm_engine.corpus.building.counting import Counting
from artm_engine.corpus.building.filtering import select
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.spill import spilled
from artm_engine.corpus.stored import CORPUS
from artm_engine.corpus.tokens import TOKENS, Terms, Tokens, open_tokens, write_terms
from artm_engine.errors import InputError, SettingsError, StorageError
from artm_engine.schema import validate
from artm_engine.text import recognisers, tokenizers
from artm_engine.text.documents import Chunk, listing
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.metadata import DOCUMENTS_FILE
from artm_engine.text.phrase_keys import listed_phrases
from artm_engine.text.phrase_settings import PhraseSettings
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.readers.memory import read_texts
from artm_engine.text.settings import TextSettings
from artm_engine.text.source import locate

# These settings act after tokenising, so changing them reuses the cached tokens.
LATER_SETTINGS = {"min_df", "max_df", "drop_boilerplate", *PhraseSettings.model_fields}


def from_path(path: Path, options: dict[str, Any], cache: Path | None) -> Corpus:
    read, text = _settings(options)
    if cache is None:
        return in_memory(locate(path, read).chunks(), read, text)
    return Corpus.open(make_batches(preprocess(path, read, text, cache), text, cache))


def from_texts(texts: Any, ids: Iterable[object] | None, options: dict[str, Any]) -> Corpus:
    read, text = _settings(options)
    return in_memory(read_texts(texts, ids, read), read, text)


def preprocess(
    path: Path,
    read: ReadSettings,
    text: TextSettings,
    cache: Path,
    *,
    on_hit: Callable[[], object] | None = None,
) -> Path:
    """Read and tokenise an input into a folder under `cache`; `on_hit` is called if it was there already."""
    _accept(read, text)
    source = locate(path, read)
    stamps, content = source.stamps(), source.digest()

    @old_objects_set_aside()
    def fill(draft: Path, manifest: dict[str, Any]) -> None:
        counting = _counting(read, text)
        manifest["batches"] = write_batches(counting.batches(source.chunks()), draft)
        if source.stamps() != stamps:
            raise InputError(f"{path} changed while it was being read; try again")
        write_terms(_terms(counting, read), draft)
        counting.table.frame().write_parquet(draft / DOCUMENTS_FILE)
        np.save(draft / identity.FILE, counting.identities())
        manifest |= {
            "read": _own(_as_found(read, counting), ReadSettings),
            "from_text": counting.from_text,
            "notes": counting.notes,
        }

    rules = {name: value for name, value in _own(text, TextSettings).items() if name not in LATER_SETTINGS}
    rules |= {
        "wording": text.needs_order,
        "entities": text.entities and recognisers.fingerprint(text.entities),
    }
    key = cache_key(content, _own(read, ReadSettings), rules, tokenizers.version(text.tokenizer))
    return cached(TOKENS, cache / f"tokens-{key}", fill, on_hit)


def make_batches(
    tokens: Path, text: TextSettings, cache: Path, *, on_hit: Callable[[], object] | None = None
) -> Path:
    """Choose the vocabulary and write a folder for `Corpus.open`; `on_hit` as in `preprocess`."""
    key = cache_key(tokens.name, _own(text, TextSettings), listed_phrases(text))
    folder = cache / f"corpus-{key}"

    @old_objects_set_aside()
    def fill(draft: Path, manifest: dict[str, Any]) -> None:
        about, unfiltered = TOKENS.read(tokens), open_tokens(tokens)
        if unfiltered is None:
            raise StorageError(f"{tokens} was removed from the cache while it was in use; try again")
        selection = select(unfiltered, validate(TextSettings, _own(text, TextSettings)), about["from_text"])
        manifest |= {"key": key, "notes": about["notes"], "tokens": _link(folder, tokens)}
        manifest["batches"] = write_groups(selection.groups(manifest["notes"]), draft)
        read = validate(ReadSettings, about["read"])
        selection.encoder(read).save(draft)
        for name in (DOCUMENTS_FILE, identity.FILE):
            shutil.copyfile(tokens / name, draft / name)

    return cached(CORPUS, folder, fill, on_hit)


@old_objects_set_aside()
def in_memory(chunks: Iterable[Chunk], read: ReadSettings, text: TextSettings) -> Corpus:
    """Both steps, with nothing cached."""
    _accept(read, text)
    counting = _counting(read, text)
    counted = spilled(counting.batches(chunks))
    tokens = Tokens(_terms(counting, read), counted)
    selection = select(tokens, text, counting.from_text)
    batches = spilled(map(concatenate, selection.groups(counting.notes)))
    return Corpus(
        batches,
        selection.encoder(_as_found(read, counting)),
        counting.table.frame,
        notes=counting.notes,
        unfiltered=partial(Tokens, tokens.terms, counted),
        identities=partial(np.asarray, counting.identities()),
    )


def _settings(options: dict[str, Any]) -> tuple[ReadSettings, TextSettings]:
    reading = {name: value for name, value in options.items() if name in ReadSettings.model_fields}
    others = {name: value for name, value in options.items() if name not in reading}
    return validate(ReadSettings, reading), validate(TextSettings, others)


def _accept(read: ReadSettings, text: TextSettings) -> None:
    """Take the settings as the user's own, and fail before a long reading if they cannot work."""
    if name := next(filter(text.adds_modality, read.modalities), None):
        raise SettingsError(f"the modality '{name}' is made from the text, so no column can have that name")
    listed_phrases(text)
    if text.entities:
        recognisers.allow(text.entities)


def _counting(read: ReadSettings, text: TextSettings) -> Counting:
    if not (read.parallel or read.language_column):
        return Counting(Lexicon(text), text)
    from artm_engine.corpus.languages.discovery import NewLanguages

    return NewLanguages(read, text)


def _as_found(read: ReadSettings, counting: Counting) -> ReadSettings:
    """With the text column that was guessed, so that a model looks for the same one in new input."""
    return read.model_copy(update={"text": read.text or counting.table.text_column})


def _terms(counting: Counting, read: ReadSettings) -> Terms:
    """The terms of a whole input, once it is known to have documents and the modalities asked for."""
    if not counting.table.size:
        raise InputError("there are no documents")
    for name in read.modalities:
        if name not in counting.modalities:
            raise InputError(f"the modality '{name}' has no values; there are {listing(counting.modalities)}")
    counting.notes += counting.table.notes() + counting.lexicon.notes()
    return counting.terms(read.text)


def _link(folder: Path, tokens: Path) -> str:
    """How a corpus refers to its tokens: relatively within one cache, so that the cache can be moved."""
    beside = folder.parent.samefile(tokens.parent)
    return f"../{tokens.name}" if beside else str(tokens.resolve())


def _own(settings: ReadSettings | TextSettings, schema: type[ReadSettings | TextSettings]) -> dict[str, Any]:
    """The values of `schema`'s fields alone, since the settings may be of a class that adds others."""
    return settings.model_dump(mode="json", include=set(schema.model_fields))
