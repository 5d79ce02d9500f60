"""Reading and writing published JSON."""

from typing import TypeVar

import msgspec

from skillpress.base.errors import VerificationError

SCHEMA = 1

Document = TypeVar("Document")


class _Versioned(msgspec.Struct):
    schema: int = SCHEMA


def encode(document: object) -> bytes:
    """The same bytes for the same document, however its dictionaries were filled."""
    return msgspec.json.encode(document, order="deterministic") + b"\n"


def decode(data: bytes, kind: type[Document], name: str) -> Document:
    """Parse the document called `name`. Fields that a later release added are ignored."""
    try:
        schema = msgspec.json.decode(data, type=_Versioned).schema
        if schema > SCHEMA:
            raise VerificationError(
                f"{name} is in format {schema}; this Skillpress reads up to format {SCHEMA}",
                "Upgrade Skillpress.",
            )
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise VerificationError(f"{name} is damaged: {error}") from error
