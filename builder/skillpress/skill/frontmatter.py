"""Parsing the YAML that opens SKILL.md. Only events are read, so no tag can build an object."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from skillpress.base.limits import LIMITS, describe_size
from skillpress.skill.file import File
from skillpress.skill.nodes import Entry, Mapping, Node, Scalar, Sequence

ProblemKind = Literal["encoding", "missing", "syntax", "unquoted", "duplicate", "tag", "limit"]

_CORE_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")
}
# `key: value` lines whose value YAML cannot take as plain text.
_ONE_LINE_ENTRY = re.compile(r"^[ \t]*(?:- +)?([\w.-]+):[ \t]+(\S[^\r\n]*)", re.M)
_NO_FIELDS = Mapping(0, 0, {}, flow=False)


class FrontmatterError(Exception):
    def __init__(self, kind: ProblemKind, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.kind, self.message, self.start, self.end = kind, message, start, max(start, end)


@dataclass(frozen=True)
class Frontmatter:
    root: Mapping = field(default_factory=lambda: _NO_FIELDS)
    problem: FrontmatterError | None = None
    """Why it could not be read; `root` is then empty."""


def parse_frontmatter(file: File) -> Frontmatter:
    try:
        return Frontmatter(_parse(file))
    except FrontmatterError as problem:
        return Frontmatter(problem=problem)


def _parse(file: File) -> Mapping:
    _require_utf8(file)
    if file.frontmatter_span is None:
        raise FrontmatterError("missing", _why_missing(file.text))
    start, end = file.frontmatter_span
    source = file.text[start:end]
    if len(source.encode()) > LIMITS.frontmatter_bytes:
        raise _too_large(start)
    try:
        root = _Composer(start).compose(source)
    except yaml.YAMLError as error:
        raise _syntax_problem(error, source, start) from error
    if root is None:
        raise FrontmatterError("missing", "the frontmatter is empty")
    if not isinstance(root, Mapping):
        message = "the frontmatter must be `key: value` lines, with a space after each colon"
        raise FrontmatterError("syntax", message, root.start, root.end)
    return root


def _require_utf8(file: File) -> None:
    try:
        file.data.decode()
    except UnicodeDecodeError as error:
        offset = len(file.data[: error.start].decode("utf-8-sig"))
        message = f"the file is not UTF-8 text (byte 0x{file.data[error.start]:02X})"
        raise FrontmatterError("encoding", message, offset, offset + 1) from error
    if file.is_binary:
        raise FrontmatterError("encoding", "the file is not UTF-8 text (it holds NUL bytes)")


def _why_missing(text: str) -> str:
    if not text.strip():
        return "the file is empty; it needs frontmatter with a name and a description"
    if re.match(r"---[ \t]*\r(?!\n)", text):
        return "lines end in a bare carriage return, so hosts cannot find the frontmatter"
    if re.match(r"---[ \t]*\r?\n", text):
        return "the frontmatter is never closed by a `---` line"
    if text.lstrip().startswith("---"):
        return "the frontmatter must open with `---` alone on the very first line"
    return "the file does not start with frontmatter (a `---` line, then name and description)"


def _too_large(start: int) -> FrontmatterError:
    limit = describe_size(LIMITS.frontmatter_bytes)
    message = f"the frontmatter is over the limit of {limit}, with aliases expanded"
    return FrontmatterError("limit", message, start)


def _too_deep(start: int) -> FrontmatterError:
    message = f"the frontmatter nests deeper than {LIMITS.frontmatter_depth} levels"
    return FrontmatterError("limit", message, start)


def _syntax_problem(error: yaml.YAMLError, source: str, offset: int) -> FrontmatterError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return FrontmatterError("syntax", "the frontmatter holds a control character", offset)
    at = error.problem_mark.index
    if "nesting depth" in str(error.problem):  # The parser looks ahead, and has a limit too.
        return _too_deep(offset + at)
    if source[at : at + 1] == "\t":
        message = "the frontmatter is indented with a tab; YAML needs spaces"
        return FrontmatterError("syntax", message, offset + at, offset + at + 1)
    begun = error.context_mark.index if error.context_mark else at
    lines = [line for line in _ONE_LINE_ENTRY.finditer(source) if line.start() <= at]
    suspects = [line for line in lines if line.start(2) <= begun <= line.end()] + lines[-1:]
    for line in suspects:
        if not _loads(f"key: {line[2]}"):
            message = f"the value of `{line[1]}` is not valid YAML; it must be quoted"
            end = line.start(2) + len(line[2].rstrip())
            return FrontmatterError("unquoted", message, offset + line.start(2), offset + end)
    message = f"the frontmatter is not valid YAML: {error.problem}"
    if "mapping values" in message:
        message += "; check the indentation, and quote a value that holds a colon"
    return FrontmatterError("syntax", message, offset + at, offset + at + 1)


def _loads(source: str) -> bool:
    try:
        _Composer(0).compose(source)
    except (yaml.YAMLError, FrontmatterError):
        return False
    return True


class _Composer:
    """Builds nodes from parser events, counting what aliases would expand to."""

    def __init__(self, offset: int) -> None:
        self._offset = offset
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def compose(self, source: str) -> Node | None:
        self._events: Any = yaml.parse(source, Loader=yaml.CSafeLoader)
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if root is not None:
                    message = "the frontmatter holds more than one YAML document"
                    raise FrontmatterError("syntax", message, *self._span(event))
                root = self._node(event, 1)
        return root

    def _span(self, event: Any) -> tuple[int, int]:
        return self._offset + event.start_mark.index, self._offset + event.end_mark.index

    def _count(self, size: int, depth: int, start: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > LIMITS.frontmatter_bytes:
            raise _too_large(start)
        if depth > LIMITS.frontmatter_depth:
            raise _too_deep(start)

    def _node(self, event: Any, depth: int) -> Node:
        start, end = self._span(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"`*{event.anchor}` is an alias for nothing; quote a value that starts so"
                raise FrontmatterError("syntax", message, start, end)
            node, size, height = self._anchors[event.anchor]
            self._count(size, depth + height, start)
            return node
        if event.tag not in _CORE_TAGS:
            message = "a YAML tag asks the loader to build an object; quote it if it is text"
            raise FrontmatterError("tag", message, start, end)
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        if isinstance(event, yaml.ScalarEvent):
            self._count(len(event.value) + 1, depth - 1, start)
            node = Scalar(start, end, event.value, plain=not event.style and event.tag is None)
        else:
            self._count(1, depth, start)
            node = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _collection(self, opening: Any, depth: int) -> Node:
        start, children = self._span(opening)[0], []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        # A block collection's end mark lies past any comments that follow it.
        flow = bool(opening.flow_style)
        end = self._span(event)[1] if flow else max(child.end for child in children)
        if isinstance(opening, yaml.SequenceStartEvent):
            return Sequence(start, end, tuple(children), flow)
        entries: dict[str, Entry] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                message = "a key must be plain text; quote a value that starts with `{{`"
                raise FrontmatterError("syntax", message, key.start, key.end)
            if key.text in entries:
                message = f"duplicate key `{key.text}`: hosts disagree on which value counts"
                raise FrontmatterError("duplicate", message, key.start, key.end)
            entries[key.text] = Entry(key, value)
        return Mapping(start, end, entries, flow)
