"""Markdown that costs a renderer or a browser the square of its size. No real document has it."""

import re
from itertools import accumulate

_MOST_REPEATS = 100
_LONG_WORD = 2000
_SPARE_CELLS = 50_000
_MANY_TAGS = 4000
_TABLE_RULE = re.compile(r"^[ \t\v\f>|:-]{20,}$", re.M)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def is_tangled(text: str) -> bool:
    """comrak rescans runs of `>` and long addresses, and pads every row of a table."""
    return (
        ">" * _MOST_REPEATS in text
        or any(_is_tangled_address(word) for word in text.split() if len(word) > _LONG_WORD)
        or _wide_table_cells(re.sub("\r\n?", "\n", text)) > len(text) + _SPARE_CELLS
    )


def _is_tangled_address(word: str) -> bool:
    starts = word.count("www.") + word.count("://") + word.count("@")
    return starts > _MOST_REPEATS or (starts > 0 and word.count(")") > _LONG_WORD)


def _wide_table_cells(text: str) -> int:
    cells = 0
    for block in _BLANK_LINE.split(text):
        columns = max((rule.count("|") for rule in _TABLE_RULE.findall(block)), default=0)
        cells += columns * block.count("\n")
    return cells


def is_too_deep(html: str) -> bool:
    """HTML parsers, ours and the browser's, take time by the square of the depth."""
    if html.count("<") < _MANY_TAGS:
        return False
    closings = re.findall(r"<(/?)(?:blockquote|div|ul|ol|em|strong|del)\b", html)
    depths = accumulate(-1 if closing else 1 for closing in closings)
    return max(depths, default=0) > _MOST_REPEATS
