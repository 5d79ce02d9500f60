"""The parts of a CommonMark document that rules ask about, with their places in the file."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyromark

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
_BLOCK = 256
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link(Span):
    target: str
    is_image: bool


@dataclass(frozen=True, slots=True)
class Heading(Span):
    level: int
    title: str


@dataclass(frozen=True, slots=True)
class InlineCode(Span):
    """The span includes the backticks."""

    code: str


@dataclass(frozen=True, slots=True)
class CodeBlock(Span):
    info: str | None
    """What follows the opening fence; None for an indented block."""
    code: str
    """Without the indentation and `>` marks of the blocks around it."""
    pieces: tuple[tuple[int, int], ...]
    """Where each unbroken run starts: in `code`, and in the file."""

    def file_offset(self, index: int) -> int:
        if not self.pieces:
            return self.start
        run = bisect_right(self.pieces, index, key=lambda piece: piece[0]) - 1
        return self.pieces[run][1] + index - self.pieces[run][0]


@dataclass
class Markdown:
    links: list[Link] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    code_blocks: list[CodeBlock] = field(default_factory=list)
    inline_code: list[InlineCode] = field(default_factory=list)
    html: list[Span] = field(default_factory=list)
    """HTML blocks, inline tags and comments."""


def parse_markdown(text: str, offset: int = 0) -> Markdown:
    """Parse `text`, which starts at character `offset` of its file."""
    document = Markdown()
    place = _character_offsets(text, offset)
    runs: list[tuple[str, int]] | None = None
    opening: Any = None
    events: Any = pyromark.events_with_range(text, options=_OPTIONS)
    for event, where in events:
        if isinstance(event, str):
            continue
        ((kind, value),) = event.items()
        if runs is not None and kind in ("Text", "Code"):
            runs.append((value, where["start"]))
        if kind == "Text":
            continue
        tag = kind if kind not in ("Start", "End") else next(iter(value), "")
        if kind == "Code":
            document.inline_code.append(InlineCode(*place(where), value))
        elif kind == "InlineHtml" or (kind == "Start" and value == "HtmlBlock"):
            document.html.append(Span(*place(where)))
        elif kind == "Start" and tag in ("Link", "Image") and value[tag]["link_type"] != "Email":
            document.links.append(Link(*place(where), value[tag]["dest_url"], tag == "Image"))
        elif kind == "Start" and tag in ("CodeBlock", "Heading"):
            runs, opening = [], value[tag]
        elif runs is not None and tag == "Heading":
            title = "".join(run for run, _ in runs)
            document.headings.append(Heading(*place(where), int(opening["level"][1]), title))
            runs = None
        elif runs is not None and kind == "End" and value == "CodeBlock":
            document.code_blocks.append(_code_block(opening, runs, where, place))
            runs = None
    return document


_Place = Callable[[dict[str, int]], tuple[int, int]]


def _code_block(
    opening: Any, runs: list[tuple[str, int]], where: dict[str, int], place: _Place
) -> CodeBlock:
    pieces, length = [], 0
    for run, start in runs:
        pieces.append((length, place({"start": start, "end": start})[0]))
        length += len(run)
    info = None if opening == "Indented" else opening["Fenced"]
    return CodeBlock(*place(where), info, "".join(run for run, _ in runs), tuple(pieces))


def _character_offsets(text: str, offset: int) -> _Place:
    """The parser counts bytes and findings count characters."""
    if text.isascii():
        return lambda where: (where["start"] + offset, where["end"] + offset)
    data = text.encode()
    blocks = (data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))
    before = list(accumulate(map(_characters_in, blocks), initial=offset))

    def convert(byte: int) -> int:
        return before[byte // _BLOCK] + _characters_in(data[byte - byte % _BLOCK : byte])

    return lambda where: (convert(where["start"]), convert(where["end"]))


def _characters_in(data: bytes) -> int:
    return len(data.translate(None, _CONTINUATION_BYTES))
