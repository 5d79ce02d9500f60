"""Parsing with tree-sitter, and turning its byte offsets into places in a file."""

import re
import time
from bisect import bisect_left
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from skillpress.gates.code.effects import Piece, Site, UnreadableError

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Grammar = Literal["shell", "javascript", "typescript", "tsx"]

_SHORT = 1024
_CHUNK = 256
_READS_PER_BYTE = 200
_MOST_AMBIGUITIES = 2000
_MOST_ASSIGNMENTS = 400
_BYTES_PER_SECOND = 100_000


@cache
def _parser(grammar: Grammar) -> "Parser":
    from tree_sitter import Language, Parser

    if grammar == "shell":
        from tree_sitter_bash import language
    elif grammar == "javascript":
        from tree_sitter_javascript import language
    elif grammar == "tsx":
        from tree_sitter_typescript import language_tsx as language
    else:
        from tree_sitter_typescript import language_typescript as language
    return Parser(Language(language()))


def _parse(grammar: Grammar, data: bytes) -> "Node":
    """Some malformed input takes tree-sitter quadratic time or memory, and is refused instead."""
    if len(data) < _SHORT:
        return _parser(grammar).parse(data).root_node
    # A mistake at the end of a long chain of pipes, or of `a<b`, has it try every other reading.
    if grammar == "shell" and data.count(b"|") - 2 * data.count(b"||") > _MOST_AMBIGUITIES:
        raise UnreadableError("it has too many pipes to parse")
    if grammar != "shell" and _longest_chain(data) > _MOST_ASSIGNMENTS:
        raise UnreadableError("it has too long a chain of assignments to parse")
    if grammar in ("typescript", "tsx") and data.count(b"<") > _MOST_AMBIGUITIES:
        grammar = "javascript"
    allowed = _READS_PER_BYTE * len(data)
    # Its error recovery has no measure but time. Sound code needs a thirtieth of this at most.
    deadline = time.thread_time() + 1 + len(data) / _BYTES_PER_SECOND

    def read(offset: int, _: object) -> bytes:
        nonlocal allowed
        allowed -= _CHUNK
        return data[offset : offset + _CHUNK] if allowed > 0 else b""

    def give_up(_offset: int, _is_recovering: bool) -> bool:
        return time.thread_time() > deadline

    try:
        root = _parser(grammar).parse(read, progress_callback=give_up).root_node
    except ValueError:
        _parser(grammar).reset()  # Or it would resume this text when given the next.
        allowed = 0
    if allowed <= 0:
        raise UnreadableError("it is too malformed to parse")
    return root


def _longest_chain(data: bytes) -> int:
    return max(stretch.count(b"=") for stretch in re.split(rb"[;{}]", data))


class Tree:
    def __init__(self, grammar: Grammar, piece: Piece, code: str) -> None:
        """`code` is the piece's own, or a repair of it with the same length."""
        self.piece = piece
        self.data = code.encode(errors="replace")
        self.root = _parse(grammar, self.data)

    def text(self, node: "Node") -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def site(self, node: "Node") -> Site:
        return self.piece.site_of(self._offset(node.start_byte), self._offset(node.end_byte))

    def _offset(self, byte: int) -> int:
        return byte - bisect_left(self._continuations, byte)

    @cached_property
    def _continuations(self) -> list[int]:
        return [match.start() for match in re.finditer(rb"[\x80-\xbf]", self.data)]
