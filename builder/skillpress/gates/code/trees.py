"""Parsing with tree-sitter, and turning its byte offsets into places in a file."""

import re
from bisect import bisect_left
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from skillpress.gates.code.effects import Piece, Site

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Grammar = Literal["shell", "javascript", "typescript"]


@cache
def _parser(grammar: Grammar) -> "Parser":
    from tree_sitter import Language, Parser

    if grammar == "shell":
        from tree_sitter_bash import language
    elif grammar == "javascript":
        from tree_sitter_javascript import language
    else:
        from tree_sitter_typescript import language_typescript as language
    return Parser(Language(language()))


class Tree:
    def __init__(self, grammar: Grammar, piece: Piece, code: str) -> None:
        """`code` is the piece's own, or a repair of it with the same length."""
        self.piece = piece
        self.data = code.encode(errors="replace")
        self.root = _parser(grammar).parse(self.data).root_node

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
