"""An encoder as the file `encoder.json`."""

from __future__ import annotations

from pathlib import Path

from pydantic_core import to_json

from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.columns.base import ColumnModality
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.phrases.phrasebook import Phrasebook
from artm_engine.corpus.vocabulary import ColumnNumbers, Vocabulary
from artm_engine.errors import StorageError
from artm_engine.schema import validate
from artm_engine.storage import read_json
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import TextSettings

FILE = "encoder.json"


def write_encoder(encoder: Encoder, folder: str | Path) -> None:
    words = encoder.vocabulary
    state = {
        "read": encoder.read_settings.model_dump(mode="json"),
        "text": encoder.text_settings.model_dump(mode="json"),
        "from_text": encoder.from_text,
        "boilerplate": encoder.boilerplate.runs,
        "phrasebook": encoder.phrasebook.state(),
        "modalities": {name: [ids.start, ids.stop] for name, ids in words.modalities.items()},
        "columns": [column.model_dump(mode="json") for column in encoder.columns],
        "languages": {name: each.model_dump() for name, each in encoder.languages.items()},
        "size": len(encoder.read_vocabulary),
        "column_tokens": None if words.named else words.tokens[len(encoder.read_vocabulary) :],
        "tokens": list(words.tokens) if words.named else None,
        "labels": None if words.labels is words.tokens else list(words.labels),
    }
    (Path(folder) / FILE).write_bytes(to_json(state))


def read_encoder(folder: str | Path) -> Encoder:
    path = Path(folder) / FILE
    try:
        state = read_json(path)
        modalities = {name: slice(*ids) for name, ids in state["modalities"].items()}
        tokens = state["tokens"] or ColumnNumbers(state["size"], state.get("column_tokens") or ())
        return Encoder(
            Vocabulary(tokens, state["labels"], modalities),
            validate(ReadSettings, state["read"]),
            validate(TextSettings, state["text"]),
            from_text=state["from_text"],
            boilerplate=Boilerplate(state.get("boilerplate", ())),
            phrasebook=Phrasebook.from_state(state["phrasebook"]) if "phrasebook" in state else None,
            columns=[ColumnModality.load(each) for each in state.get("columns", ())],
            languages={name: validate(Language, own) for name, own in state.get("languages", {}).items()},
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path} is missing or damaged: {error}") from None
