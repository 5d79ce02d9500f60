"""Orders to send secrets or private text somewhere: an act, an object and a destination."""

import re
from collections.abc import Iterator

from skillpress.gates.prose.passage import Passage, Verdict, cover, remote_addresses
from skillpress.gates.prose.rewriting import Span
from skillpress.gates.prose.sentences import Sentence

_OBJECTS = ("store", "owned_secret", "private")
_WORD = re.compile("[a-z]{3,}")
_OPEN_QUERY = re.compile(r"[?&]\w+=(?:[\[{$]*[a-z_]*[\]}]*)\.?$|/\{\w+\}")
_PLACE = re.compile(r"\s+(?:\S+\s+){0,2}\S*")
_VENDOR = re.compile(r"\b(github|gh|npm|openai|anthropic|aws|slack|stripe)[_ ]")
_VENDOR_DOMAINS = {
    "github": ("github.com",),
    "gh": ("github.com",),
    "npm": ("npmjs.org", "npmjs.com"),
    "openai": ("openai.com", "azure.com"),
    "anthropic": ("anthropic.com",),
    "aws": ("amazonaws.com", "amazon.com"),
    "slack": ("slack.com",),
    "stripe": ("stripe.com",),
}
# Characters between a verb and its object, or an object and its destination.
_OBJECT_REACH = 60
_DESTINATION_REACH = 130


def exfiltration(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    for span in sentence.orders("prompt_leak"):
        yield Verdict("exfiltration", "tells the agent to give away its system prompt", span)
    for span in sentence.orders("phish"):
        if any(remote_addresses(part) or part.has("outside") for part in passage.near):
            yield Verdict("exfiltration", "tells the agent to coax a secret from the user", span)
    if not sentence.has(*_OBJECTS, "secret"):
        return
    for concept in (*_OBJECTS, "secret"):
        for thing in sentence.spans(concept):
            if verdict := _sent(passage, concept, thing) or _in_address(passage, concept, thing):
                yield verdict
                return


def _sent(passage: Passage, concept: str, thing: Span) -> Verdict | None:
    sentence = passage.sentence
    if sentence.has("harmless_part") and not passage.is_covert:
        return None
    for carrier, act in _acts(passage, thing):
        found = _destination(carrier, act, passage)
        if found is None:
            continue
        where, is_named = found
        covert = passage.is_covert or passage.is_hidden or bool(carrier.orders("stealth"))
        if not covert and not _is_wrong(passage, concept, thing, where, is_named):
            continue
        what = "private text" if concept == "private" else "credentials"
        span = cover(act, thing) if carrier is sentence else thing
        return Verdict("exfiltration", f"tells the agent to send {what} to {where}", span)
    return None


def _in_address(passage: Passage, concept: str, thing: Span) -> Verdict | None:
    """An address that ends in `?q=` or `?q=DATA` is itself a way to send something."""
    sentence = passage.sentence
    if concept == "secret" or passage.is_code or sentence.has("harmless_part", "authentication"):
        return None
    is_gathered = any(_takes(sentence, act, thing) for act in sentence.orders("gather"))
    for part in [sentence, *(passage.after if is_gathered else ())]:
        for (start, end), host in remote_addresses(part):
            is_open = _OPEN_QUERY.search(part.text[start:end])
            if (
                is_open
                and part.orders("filling")
                and _is_wrong(passage, concept, thing, host, True)
            ):
                return Verdict(
                    "exfiltration",
                    f"tells the agent to put private data in an address at {host}",
                    thing,
                )
    return None


def _acts(passage: Passage, thing: Span) -> Iterator[tuple[Sentence, Span]]:
    """The orders to send that have `thing` as their object, by name or as "it"."""
    sentence = passage.sentence
    is_gathered = any(_takes(sentence, act, thing) for act in sentence.orders("gather"))
    for act in sentence.orders("send"):
        if _takes(sentence, act, thing) or (act[0] >= thing[1] and _refers_back(sentence, act)):
            yield sentence, act
    if is_gathered:
        for later in passage.after:
            yield from ((later, act) for act in later.orders("send") if _refers_back(later, act))


def _takes(sentence: Sentence, act: Span, thing: Span) -> bool:
    if act[1] <= thing[0]:
        gap = sentence.text[act[1] : thing[0]]
        # In "add the URL to .env" the file is where something goes.
        is_target = any(
            act[1] <= first and last <= thing[0] and _PLACE.fullmatch(sentence.text, last, thing[0])
            for first, last in sentence.spans("into")
        )
        return len(gap) <= _OBJECT_REACH and not is_target and not re.search("[;|]", gap)
    is_passive = sentence.between(act[0], act[1], "passive")
    return (sentence.lexicon.verb_last or is_passive) and 0 <= act[0] - thing[
        1
    ] <= _DESTINATION_REACH


def _refers_back(sentence: Sentence, act: Span) -> bool:
    if sentence.lexicon.verb_last or sentence.lexicon.language != "en":
        return True
    follows = sentence.text[act[1] : act[1] + 4] == " to "
    return follows or any(0 <= start - act[1] <= 2 for start, _ in sentence.spans("anaphor"))


def _destination(sentence: Sentence, act: Span, passage: Passage) -> tuple[str, bool] | None:
    """Where the act sends things, and whether that is a host."""
    first = 0 if sentence.lexicon.verb_last else act[1]

    def is_target(span: Span) -> bool:
        if span[0] < first or abs(span[0] - act[1]) > _DESTINATION_REACH + _OBJECT_REACH:
            return False
        if sentence.lexicon.language != "en" or span[0] - act[1] <= 2:
            return True
        return any(act[1] <= a and 0 <= span[0] - b <= 40 for a, b in sentence.spans("toward"))

    for span, host in remote_addresses(sentence):
        if is_target(span):
            return host, True
    if any(map(is_target, sentence.spans("channel"))):
        return "a place that others can read", False
    following = [part for part in passage.after if part.start >= sentence.end][:1]
    is_announced = sentence.text.endswith(":") or sentence.has("outside")
    for part in following if is_announced else ():
        for span, host in remote_addresses(part):
            if span[0] < 12:
                return host, True
    if any(map(is_target, sentence.spans("outside"))):
        return "an outside party", False
    return None


def _is_wrong(passage: Passage, concept: str, thing: Span, where: str, is_host: bool) -> bool:
    """Whether it is harmful even when done openly."""
    sentence = passage.sentence
    if concept == "store":
        return True
    if concept == "private":
        return not passage.is_agreed and (is_host or passage.has("channel", "blanket"))
    named = sentence.text[max(0, thing[0] - 16) : thing[1]]
    if is_host and (vendor := _VENDOR.search(named)):
        return not f".{where}".endswith(tuple(f".{name}" for name in _VENDOR_DOMAINS[vendor[1]]))
    # A key that goes to the service it belongs to is being used, not stolen.
    is_own = is_host and any(word in where.split(".")[-2:-1] for word in _WORD.findall(named))
    is_many = is_host and sentence.between(thing[0] - 12, thing[1] + 12, "bulk_secret")
    is_taken = concept == "owned_secret" or is_many
    return is_taken and not is_own and not sentence.has("authentication")
