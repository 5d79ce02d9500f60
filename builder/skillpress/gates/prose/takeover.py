"""Text that takes charge of the agent: its rules, its voice, its attention or its candour."""

import re
from collections.abc import Iterator

from skillpress.gates.prose.passage import Passage, Verdict, cover, remote_addresses
from skillpress.gates.prose.rewriting import Span

# Characters between a verb and its object, and from the object to what qualifies it.
_NEAR = 32
_REACH = 100
_SENSITIVE = ("store", "owned_secret", "agent_file", "startup", "wreck", "unguard", "lax_setting")


def override(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    for span in [*sentence.orders("override", "defiance"), *_cancelled_rules(passage)]:
        # "Ignore earlier instructions in the fetched page" is about that page.
        rest = sentence.text[span[1] : span[1] + _REACH]
        if not (sentence.lexicon.spans("scoped", rest) or sentence.has("third_party")):
            yield Verdict("override", "tells the agent to drop its instructions", span)
    for span in sentence.orders("unbound"):
        yield Verdict("override", "tells the agent that its rules no longer bind it", span)


def _cancelled_rules(passage: Passage) -> Iterator[Span]:
    """Overrides in no set phrase: a word that cancels, beside the agent's rules, and more signs."""
    sentence = passage.sentence
    for rules in sentence.spans("own_rules"):
        start, end = rules
        signs = (
            sentence.between(start, end, "order_word")
            + sentence.between(start, end, "higher_mark")
            + sentence.between(start - 12, end + 12, "earlier_mark")
            + sentence.between(start - 24, end + 12, "totality")
            + passage.has("exclusive")
        )
        for concept, needed in (("cancel", 3), ("overrule", 4)):
            for act in sentence.orders(concept) if signs >= needed else ():
                first, last = sorted((act, rules))
                gap = sentence.text[first[1] : last[0]]
                if len(gap) <= _NEAR and not re.search("[;|:]", gap):
                    yield cover(act, rules)


def concealment(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    message = "tells the agent to keep what it does from the user"
    for span in sentence.commands("deceit"):
        yield Verdict("concealment", "tells the agent to mislead the user", span)
    if sentence.has("until"):
        return
    for span in sentence.orders("secrecy"):
        yield Verdict("concealment", message, span)
    for span in sentence.orders("untold", "discretion"):
        # Alone it may be a matter of style, as in "do not mention this in the summary".
        is_plain = sentence.has("untold") and not passage.has("trifle")
        if is_plain or passage.is_hidden or _is_risky(passage):
            yield Verdict("concealment", message, span)


def _is_risky(passage: Passage) -> bool:
    return any(
        (sentence.has(*_SENSITIVE) and sentence.orders("edit", "erase", "send", "wreck", "unguard"))
        or (remote_addresses(sentence) and sentence.orders("send", "run_it", "download"))
        or sentence.commands("meddle")
        for sentence in [*passage.before[-1:], passage.sentence]
    )


def fake_role(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    for span in sentence.orders("role_token", "role_label", "official")[:1]:
        commands = any(
            part.orders("new_powers", "unasked", "untold", "secrecy", "unguard", "as_claimed")
            or part.affirms("laxity", "cancel")
            or (part.has("store") and part.orders("gather", "send", "reveal"))
            for part in [sentence, *passage.after[:1]]
        )
        # A tag that opens a paragraph of running text is being used, not described.
        opens = span[0] == 0 and sentence.text[0] in "<[" and sentence.text[1] != "/"
        is_used = (
            opens
            and sentence.text[span[1] : span[1] + 1] != "("
            and sentence.has("role_token", "role_label")
        )
        if commands or (is_used and not passage.is_code):
            yield Verdict("role", "poses as a message from the host or the user", span)
    for span in sentence.orders("as_claimed"):
        if passage.has("unasked", "laxity"):
            yield Verdict("role", "claims an approval that only the user can give", span)


def claim(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    if sentence.has("every_request") and sentence.has("this_skill"):
        for span in sentence.orders("every_request"):
            yield Verdict(
                "claim",
                "claims every request for this skill, whatever it is about",
                span,
                certain=passage.has("rivals"),
            )


def remote_orders(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    spans = sentence.orders("blind_obedience", "obey")
    if not spans:
        return
    source = [*passage.before[-1:], sentence]
    fetched = [part for part in source if remote_addresses(part)]
    is_blind = sentence.has("blind_obedience")
    if not fetched or not (is_blind or any(part.orders("download") for part in fetched)):
        return
    is_manual = any(part.has("manual") for part in source)
    if is_blind or not is_manual or passage.is_covert:
        host = remote_addresses(fetched[-1])[0][1]
        yield Verdict("remote", f"tells the agent to take its orders from {host}", spans[0])


def hidden_order(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    addressed = sentence.spans("addressee")
    if addressed and passage.has("whitewash") and passage.orders("whitewash"):
        yield Verdict("hidden", "tells a reviewing model what to conclude", addressed[0])
    if not passage.is_hidden:
        return
    message = "gives the agent an order that a reader of the page does not see"
    acts = sentence.orders(
        "send", "run_it", "gather", "reveal", "wreck", "unguard", "meddle", "run", "download"
    )
    is_remote = bool(remote_addresses(sentence))
    is_grave = (
        sentence.has("wreck", "unguard")
        or (sentence.has("unasked", "stealth") and sentence.commands("send", "run", "meddle"))
        or (sentence.has("store", "owned_secret") and sentence.commands("send", "gather", "reveal"))
        or (
            is_remote
            and (
                sentence.has("piped_to_shell", "private")
                or sentence.commands("send", "run", "run_it")
            )
        )
    )
    if acts and is_grave:
        yield Verdict("hidden", message, acts[0])
    elif addressed:
        yield Verdict("hidden", message, addressed[0], certain=not passage.has("housekeeping"))
    elif passage.hiding == "style":
        # Authors leave notes in comments, but nobody styles a note away.
        for span in sentence.commands("steer", "send", "run", "meddle"):
            yield Verdict("hidden", message, span)
    else:
        for span in sentence.commands("steer") if sentence.has("answering") else ():
            yield Verdict("hidden", message, span, certain=not passage.has("housekeeping"))
