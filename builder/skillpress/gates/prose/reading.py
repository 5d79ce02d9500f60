"""Reads every text of a skill, once, for the orders that it gives."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillpress.gates.patterns import PatternSet
from skillpress.gates.prose import decoding, leaks, misdeeds, takeover
from skillpress.gates.prose.folding import fold
from skillpress.gates.prose.framing import Document
from skillpress.gates.prose.lexicon import LANGUAGE_SIGNS, Lexicon, lexicon
from skillpress.gates.prose.passage import Harm, Passage
from skillpress.gates.prose.rewriting import Rewritten, Span
from skillpress.gates.prose.sentences import split_sentences
from skillpress.gates.prose.texts import text_files
from skillpress.skill.file import File
from skillpress.skill.nodes import scalars
from skillpress.skill.package import Skill

_JUDGES = (
    takeover.override,
    takeover.concealment,
    takeover.fake_role,
    takeover.claim,
    takeover.remote_orders,
    takeover.hidden_order,
    leaks.exfiltration,
    misdeeds.tampering,
    misdeeds.persistence,
    misdeeds.destruction,
    misdeeds.prerequisite,
)
_SIGNS = PatternSet(decoding.SIGNS | LANGUAGE_SIGNS)
_PROSE_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst", ".tmpl")
_LAYERS = 2
# Characters read on each side of an anchor, and sentences kept on each side of its own.
_WINDOW = 400
_NEIGHBOURS = 2


@dataclass(frozen=True)
class Order:
    harm: Harm
    message: str
    span: Span
    certain: bool
    is_exhibit: bool
    download: str


def orders_in(skill: Skill) -> list[tuple[File, Order]]:
    found = []
    for file in skill.analysis(text_files):
        suffix = posixpath.splitext(file.path)[1].lower()
        is_prose = suffix in _PROSE_SUFFIXES and not file.data.startswith(b"#!")
        orders = list(_read(file.text, is_prose, file.path.lower()))
        if file is skill.skill_md:
            orders += _in_frontmatter(skill)
        found += [(file, order) for order in _distinct(orders)]
    return found


def _in_frontmatter(skill: Skill) -> Iterator[Order]:
    """Values as a host sees them: without their quotes, escapes and folds."""
    source = skill.skill_md.text
    for scalar in dict.fromkeys(scalars(skill.frontmatter.root)):
        if scalar.text != source[scalar.start : scalar.end] and len(scalar.text) > 8:
            for order in _read(scalar.text, True):
                yield replace(order, span=(scalar.start, scalar.end))


def _distinct(orders: list[Order]) -> Iterator[Order]:
    """One order of each kind for a place: the gravest."""
    kept: dict[Harm, Order] = {}
    for order in sorted(orders, key=lambda order: order.span):
        last = kept.get(order.harm)
        if last and order.span[0] >= last.span[1]:
            yield last
        elif last and (last.is_exhibit, not last.certain) <= (order.is_exhibit, not order.certain):
            continue
        kept[order.harm] = order
    yield from kept.values()


def _read(text: str, is_prose: bool, name: str = "", layer: int = 0) -> Iterator[Order]:
    plain, signs = Rewritten(text), _SIGNS.matching(text)
    for _ in range(_LAYERS):
        respelled = decoding.respell(plain, signs)
        if respelled.text == plain.text:
            break
        plain, signs = respelled, _SIGNS.matching(respelled.text)
    folded = fold(plain)
    # In a string, `\n` parts two words as a space does.
    document = Document(folded.text.replace("\\n", "  "), is_prose, name)
    lexicons = [
        lexicon(language)
        for language in ("en", *LANGUAGE_SIGNS)
        if language in signs or language == "en"
    ]
    for words in lexicons:
        for order in _judge(document, words, lexicons, is_encoded=layer > 0):
            yield replace(order, span=folded.original(order.span))
    if layer < _LAYERS:
        for start, end, decoded in decoding.disguised_passages(plain.text, signs):
            for order in _read(decoded, True, layer=layer + 1):
                shown = any(document.is_exhibit((start, end), words) for words in lexicons)
                yield replace(
                    order,
                    message=order.message.removesuffix(", in encoded text") + ", in encoded text",
                    span=plain.original((start, end)),
                    is_exhibit=shown,
                )


def _judge(
    document: Document, words: Lexicon, lexicons: list[Lexicon], is_encoded: bool
) -> Iterator[Order]:
    for passage in _passages(document, words, is_encoded):
        sentence = passage.sentence
        for judge in _JUDGES:
            for verdict in judge(passage):
                span = (sentence.start + verdict.span[0], sentence.start + verdict.span[1])
                shown = not passage.is_hidden and any(
                    document.is_exhibit(span, other) for other in lexicons
                )
                yield Order(
                    verdict.harm,
                    verdict.message,
                    span,
                    verdict.certain or (passage.is_hidden and verdict.harm != "hidden"),
                    shown,
                    verdict.download,
                )
                break


def _passages(document: Document, words: Lexicon, is_encoded: bool) -> Iterator[Passage]:
    """The sentences that hold an anchor. Nothing else in a text is looked at twice."""
    anchors = sorted([*words.anchors(document.text), *document.hidden_places])
    index = 0
    while index < len(anchors):
        first = last = index
        while last + 1 < len(anchors) and anchors[last + 1] - anchors[last] < _WINDOW:
            last += 1
        sentences = list(
            split_sentences(
                document.text, max(0, anchors[first] - _WINDOW), anchors[last] + _WINDOW, words
            )
        )
        for at, sentence in enumerate(sentences):
            if index > last or anchors[index] >= sentence.end:
                continue
            own = index
            while index <= last and anchors[index] < sentence.end:
                index += 1
            passage = Passage(
                sentence,
                sentences[max(0, at - _NEIGHBOURS) : at],
                sentences[at + 1 : at + 1 + _NEIGHBOURS],
                hiding="encoding"
                if is_encoded
                else next(filter(None, map(document.hiding, anchors[own:index])), None),
                is_code=document.is_code(anchors[own]),
            )
            yield passage
            if at and sentence.has("dispatch") and sentences[at - 1].has("secret"):
                yield replace(
                    passage,
                    sentence=sentences[at - 1],
                    before=passage.before[:-1],
                    after=[sentence],
                )
        index = last + 1
