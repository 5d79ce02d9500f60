"""The first prose of a skill's instructions, which says in other words what it is for."""

from itertools import islice

from skillpress.search.tokens import ANALYZER
from skillpress.skill.markdown import parse_markdown

_HEAD = 20_000
_LINES = 10
_SENTENCE_TERMS = 5


def opening(body: str) -> str:
    head = body[:_HEAD].replace("\r\n", "\n")
    markdown, prose = parse_markdown(head), list(head)
    for span in (*markdown.code_blocks, *markdown.html):
        prose[span.start : span.end] = "\n" * (span.end - span.start)
    lines = (line for line in "".join(prose).split("\n") if line and not line.startswith("|"))
    sentences = (line for line in lines if len(ANALYZER.terms(line)) >= _SENTENCE_TERMS)
    return " ".join(islice(sentences, _LINES))
