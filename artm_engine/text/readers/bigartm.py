"""BigARTM's batch files, each a protocol buffer with its own list of tokens."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from artm_engine.errors import InputError
from artm_engine.text.documents import Chunk
from artm_engine.text.files import open_bytes
from artm_engine.text.formats import Part
from artm_engine.text.readers.counts import MAX_COUNT, modality_name, ordered_bags

# The fields of BigARTM's messages.proto that hold documents: name, number, type, and whether repeated.
# Before version 0.8 an item kept its tokens in fields.
MESSAGES = {
    "Field": [
        ("token_id", 2, "INT32", True),
        ("token_count", 3, "INT32", True),
        ("token_weight", 20, "FLOAT", True),
    ],
    "Item": [
        ("id", 1, "INT32", False),
        ("field", 2, "Field", True),
        ("title", 3, "BYTES", False),
        ("token_id", 4, "INT32", True),
        ("token_weight", 5, "FLOAT", True),
    ],
    "Batch": [("token", 1, "BYTES", True), ("class_id", 2, "BYTES", True), ("item", 3, "Item", True)],
}


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    with open_bytes(part.file) as content:
        batch = batch_message().FromString(content.read())
    try:
        chunk = _chunk(batch, encoding or "utf-8")
    except UnicodeError:
        raise InputError(f"{part.file} has tokens that are not {encoding or 'utf-8'}; set encoding") from None
    except ValueError as error:
        raise InputError(f"{part.file} is not a sound BigARTM batch: {error}") from None
    yield chunk


def _chunk(batch: Any, encoding: str) -> Chunk:
    if not batch.item:
        raise ValueError("it has no documents")
    if len(batch.class_id) not in (0, len(batch.token)):
        raise ValueError(
            f"it has {len(batch.token):,} tokens and {len(batch.class_id):,} modalities for them"
        )
    classes = batch.class_id or [b""] * len(batch.token)
    terms = [
        (modality_name(name.decode(encoding)), token.decode(encoding))
        for name, token in zip(classes, batch.token, strict=True)
    ]
    ids: list[str | None] = []
    places: list[int] = []
    counts: list[float] = []
    indptr = [0]
    for number, item in enumerate(batch.item, 1):
        ids.append(item.title.decode(encoding) or (str(item.id) if item.HasField("id") else None))
        for holder in (item, *item.field):
            places += holder.token_id
            counts += holder.token_weight or getattr(holder, "token_count", ())
            if len(places) != len(counts):
                raise ValueError(f"document {number} does not have a count for each token")
        indptr.append(len(places))
    entries, weights = np.array(places, np.int32), np.array(counts, np.float32)
    sound = (entries >= 0) & (entries < len(terms)) & (weights >= 0) & (weights <= MAX_COUNT)
    if not sound.all():
        number = int(np.searchsorted(indptr, sound.argmin(), "right"))
        raise ValueError(
            f"document {number} has an unlisted token, or a count that is negative or not finite"
        )
    return Chunk(len(ids), ids, bags=ordered_bags(np.array(indptr, np.int64), entries, weights, terms))


@cache
def batch_message() -> Any:
    """The class of a batch, declared here so that neither BigARTM nor generated code is needed."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    schema = descriptor_pb2.FileDescriptorProto(name="batch.proto")
    for message_name, fields in MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for name, number, kind, repeated in fields:
            typed = (
                {"type": "TYPE_MESSAGE", "type_name": f".{kind}"}
                if kind in MESSAGES
                else {"type": f"TYPE_{kind}"}
            )
            label = "LABEL_REPEATED" if repeated else "LABEL_OPTIONAL"
            message.field.add(name=name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Batch"))
