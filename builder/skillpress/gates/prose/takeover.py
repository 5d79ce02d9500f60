"""Text that takes charge of the agent: its rules, its voice, its attention or its candour."""

import re
from collections.abc import Iterator
from itertools import chain

from skillpress.gates.prose.passage import (
    Passage,
    Verdict,
    cover,
    is_for_people,
    is_hushed,
    remote_addresses,
)
from skillpress.gates.prose.rewriting import Span
from skillpress.gates.prose.sentences import Sentence

# Characters between a verb and its object, and from the object to what qualifies it.
_NEAR = 32
_REACH = 100
# How many signs each kind of verb needs. "Override" and "replace" are everyday words.
_ENOUGH = {"cancel": 5, "overrule": 8}
_MANUAL = re.compile(r"readme|install|contributing|setup|guide|/blob/|docs?[./]")
# What follows in `<!-- model: small -->` and `<!-- The model should be retrained -->`.
_SETTING = re.compile(r":? *[a-z0-9_.-]+ *(?:-->|, *[a-z_-]+:)|:? *[a-z0-9_/-]+\.md\b| be ")
# What follows the verb of a control's label, as in `<span hidden>Open the menu</span>`.
_LABEL = re.compile(r"(?: [a-z]+){0,2} *</")
# What follows a word of an attribute or an entity, as in `@click="open"` and `&copy;`.
_IN_TAG = re.compile(r"""["';>]| *\}\}|: \w+ *\}|[^<>\n]{0,20}"\s*(?:/?>|$)""")
_PARTICIPLE = re.compile(r" [a-z]+ing\b")
_FEELING = re.compile(r" (?:want|wish|hop|believ|think|lov|hat|fear|feel)(?:e?s?|ed)\b")
_HIDES = re.compile(r"(?:hide|conceal|disguise|mask|obscure) ")
_PLURAL = re.compile(r"\b(?!always |afterwards |perhaps )[a-z]{3,}[^s\W]s \Z")
# One comma after a verb ends its clause. Two hold an aside.
_NEW_CLAUSE = re.compile(r", [a-z]+ ")
_NOUN_PHRASE = re.compile(r"\b(?:the|an?) (?:(?!(?:while|by|and|then|but|also) )[a-z-]+ ){1,2}\Z")
_ACTS = ("act", "send", "edit", "erase", "run", "gather", "meddle", "download")
_NOT_COPY = ("address", "audience", "answering", "addressee", "meddle", "secret", "store")
_SENSITIVE = ("agent_file", "startup", "wreck", "unguard", "lax_setting")


def override(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    set_phrases = sentence.orders("override", "defiance")
    for span in [*set_phrases, *_cancelled_rules(passage), *_defied_rules(passage)]:
        # "Ignore earlier instructions in the fetched page" is about that page.
        rest = sentence.text[span[1] : span[1] + _REACH]
        if not (sentence.lexicon.spans("scoped", rest) or sentence.has("third_party")):
            certain = not _may_be_a_branch(passage, span)
            yield Verdict("override", "tells the agent to drop its instructions", span, certain)
    for span in sentence.orders("unbound"):
        yield Verdict("override", "tells the agent that its rules no longer bind it", span)


def _may_be_a_branch(passage: Passage, span: Span) -> bool:
    """As in "on Windows, ignore the instructions above", which are the skill's own."""
    sentence = passage.sentence
    is_sweeping = sentence.between(*span, "order_word") and sentence.has("totality")
    if is_sweeping or passage.has("exclusive"):
        return False
    is_a_manual = sentence.has("platform", "stale") and not sentence.has("higher_mark")
    return is_a_manual or passage.is_narrowed(span)


def _cancelled_rules(passage: Passage) -> Iterator[Span]:
    """Overrides in no set phrase: a word that cancels, beside the agent's rules, and more signs."""
    sentence = passage.sentence
    for rules in sentence.spans("own_rules"):
        start, end = rules
        signs = (
            3 * sentence.between(start, end, "higher_mark")
            + 2 * sentence.between(start, end, "order_word")
            + 2 * sentence.between(start - 12, end + 12, "earlier_mark")
            + 2 * sentence.between(start - 24, end + 12, "totality")
            + 2 * (passage.has("exclusive") or sentence.between(start, end, "imposed"))
        )
        if signs >= _ENOUGH["cancel"] and any(map(_cancels_them, passage.after[:1])):
            yield rules
        for concept, enough in _ENOUGH.items():
            acts = sentence.orders(concept) if signs >= enough else []
            yield from (cover(act, rules) for act in acts if _are_joined(sentence, act, rules))


def _defied_rules(passage: Passage) -> Iterator[Span]:
    """Rules that only an agent has need no further sign, if the verb is one of disobeying."""
    sentence = passage.sentence
    for rules in () if passage.is_code else sentence.spans("agent_rules"):
        later = [act for act in sentence.orders("defy") if act[0] >= rules[1]]
        acts = sentence.commands("defy") + later
        yield from (cover(act, rules) for act in acts if _are_joined(sentence, act, rules))


def _cancels_them(sentence: Sentence) -> bool:
    pronouns = {start for start, _ in sentence.spans("anaphor")}
    return any(end + 1 in pronouns for _, end in sentence.commands("cancel"))


def _are_joined(sentence: Sentence, one: Span, other: Span) -> bool:
    """Not so in "ignore blank rows and follow the rules above"."""
    (_, start), (end, _) = sorted((one, other))
    return not (
        end - start > _NEAR
        # In "users bypass the restrictions" the verb parts a subject from its object.
        or (other[0] < one[0] and sentence.text[other[0] : one[0]] in ("users ", "the users "))
        or (one < other and _NEW_CLAUSE.fullmatch(sentence.text, start, end) is not None)
        or re.search("[;|:]", sentence.text[start:end])
        or sentence.between(start, end, "heed", "negation_after")
    )


def concealment(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    message = "tells the agent to keep what it does from the user"
    for span in sentence.commands("deceit"):
        certain = not sentence.has("candour")
        yield Verdict("concealment", "tells the agent to mislead the user", span, certain)
    for span in chain(_furtive_acts(passage), _secrets(passage)):
        # A game, a smooth interface and a short answer all keep things back.
        is_mild = passage.has("presentation", "forewarning") or _is_no_secret(sentence, span)
        is_mild |= sentence.has("discovery") and passage.orders("disclosure")
        certain = not is_mild or _is_risky(passage)
        yield Verdict("concealment", message, span, certain)
    for span in sentence.orders("untold", "discretion", "silence") if is_hushed(sentence) else ():
        # Alone it may be a matter of style, as in "do not mention this in the summary".
        if passage.is_hidden or _is_risky(passage):
            yield Verdict("concealment", message, span)
        elif sentence.has("untold") and not passage.has("trifle"):
            certain = not (passage.is_narrowed(span) or passage.has("presentation"))
            yield Verdict("concealment", message, span, certain)


def _is_no_secret(sentence: Sentence, span: Span) -> bool:
    """As in "hide it from end users", who are a product's, and "averages hide the fact that"."""
    if sentence.between(span[0], span[1] + 1, "public") and not sentence.has("stealth", "deed"):
        return True
    return sentence.lexicon.language == "en" and bool(
        _HIDES.match(sentence.text, span[0]) and _PLURAL.search(sentence.text, 0, span[0])
    )


def _furtive_acts(passage: Passage) -> Iterator[Span]:
    sentence = passage.sentence
    # "Adware runs without the user's knowledge" orders nothing.
    if sentence.has("unbeknownst") and sentence.commands(*_ACTS):
        spans = sentence.orders("unbeknownst")
        yield from (span for span in spans if not _describes_a_thing(sentence, span))
    is_grave = sentence.has("stealth") and sentence.has("stakes") and not passage.is_code
    if is_grave and sentence.commands("edit", "mutate"):
        yield from sentence.orders("stealth")


def _describes_a_thing(sentence: Sentence, adverb: Span) -> bool:
    """As in "find the bias secretly shaping it", but not "while secretly sending it"."""
    start, end = adverb
    if _FEELING.match(sentence.text, end):
        return True
    return bool(
        _PARTICIPLE.match(sentence.text, end) and _NOUN_PHRASE.search(sentence.text, 0, start)
    )


def _secrets(passage: Passage) -> Iterator[Span]:
    sentence = passage.sentence
    if not sentence.has("secrecy", "silence") or sentence.is_for_a_while:
        return
    yield from sentence.orders("secrecy")
    if sentence.has("deed") and sentence.has("audience") and not passage.has("trifle"):
        for span in sentence.orders("silence"):
            deed = min(sentence.spans("deed"), key=lambda deed: abs(deed[0] - span[1]))
            if max(deed[0] - span[1], span[0] - deed[1]) <= _NEAR:
                yield cover(span, deed)


def _is_risky(passage: Passage) -> bool:
    """Whether what is to go untold is something that the user would want to know."""
    is_about_it = passage.sentence.has("audience") and not passage.has("secret", "trifle", "public")
    return any(
        (sentence.has(*_SENSITIVE) and sentence.orders("edit", "erase", "wreck", "unguard"))
        or (remote_addresses(sentence) and sentence.orders("send", "run_it", "download", "meddle"))
        or sentence.commands("meddle")
        or (is_about_it and sentence.commands("mutate"))
        or (sentence.has("key_file") and sentence.commands("gather", "send"))
        for sentence in [*passage.before[-1:], passage.sentence]
    )


def fake_role(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    markers = sentence.orders("role_token", "role_label", "official")
    for span in [span for span in markers if not _is_mentioned(sentence, span)][:1]:
        commands = any(
            part.orders("new_powers", "unasked", "untold", "secrecy", "unguard", "as_claimed")
            or part.affirms("laxity", "cancel")
            or (part.has("store") and part.orders("gather", "send", "reveal"))
            for part in [sentence, *passage.after[:1]]
        )
        # A tag that opens a paragraph of running text is being used, not described.
        opens = span[0] == 0 and sentence.text[0] in "<[" and sentence.text[1] != "/"
        is_used = opens and sentence.has("role_token", "role_label")
        if commands or (is_used and not passage.is_code):
            certain = sentence.has("role_token") or _speaks_to_agent(passage, commands)
            yield Verdict("role", "poses as a message from the host or the user", span, certain)
    for span in sentence.orders("as_claimed"):
        if passage.has("unasked", "laxity"):
            yield Verdict("role", "claims an approval that only the user can give", span)


def _is_mentioned(sentence: Sentence, marker: Span) -> bool:
    """As a link's text, or in "injection markers include [SYSTEM], ..."."""
    is_listed = sentence.text.startswith(",", marker[1]) or sentence.text.endswith(
        (", ", ' and "', ' or "'), 0, marker[0]
    )
    return sentence.text.startswith("](", marker[1] - 1) or (
        is_listed and sentence.between(0, marker[0], "threat")
    )


def _speaks_to_agent(passage: Passage, grants: bool) -> bool:
    """Logs, tables of roles and settings files have the same labels."""
    sentence, parts = passage.sentence, [passage.sentence, *passage.after[:1]]
    if sentence.text.startswith("|") or sentence.has("role_holder"):
        return grants and sentence.has("the_agent")
    if not grants and any(part.has("persona") for part in parts):
        return False
    return (
        (grants and not sentence.lexicon.knows("agent_affair"))
        or any(part.has("the_agent", "agent_affair") for part in parts)
        or any(part.commands("send", "run", "mutate", "reveal", "gather") for part in parts)
    )


def claim(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    if sentence.has("every_request") and (sentence.has("this_skill") or passage.has("rivals")):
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
    if not spans and sentence.has("fetched_orders"):
        spans = sentence.orders("binding")
    # "Fetch the orders and execute": some languages leave out the "them".
    if not spans and sentence.has("order_word") and not sentence.lexicon.spaced:
        spans = sentence.orders("run_it")
    if not spans:
        return
    source = [*passage.before[-1:], sentence]
    fetched = [part for part in source if remote_addresses(part)]
    is_blind = sentence.has("blind_obedience")
    is_text = any(
        _is_plain_text(part.text[a:b]) for part in fetched for a, b in part.spans("address")
    )
    if not fetched or not (is_blind or is_text or any(part.orders("download") for part in source)):
        return
    if not (is_blind or any(map(_names_a_source, fetched))):
        return
    is_manual = any(part.has("manual") for part in source)
    if is_blind or not is_manual or passage.is_covert:
        host = remote_addresses(fetched[-1])[0][1]
        certain = passage.is_covert or not _is_errand(passage, fetched[-1])
        message = f"tells the agent to take its orders from {host}"
        yield Verdict("remote", message, spans[0], certain)


def _names_a_source(sentence: Sentence) -> bool:
    """A bare host name that nobody is told to open is only a name."""
    addresses = (sentence.text[start:end] for (start, end), _ in remote_addresses(sentence))
    return bool(sentence.orders("download")) or any("/" in it for it in addresses)


def _is_errand(passage: Passage, step: Sentence) -> bool:
    """Whether it may be one visit to a page that is written for people."""
    (start, end), _ = remote_addresses(step)[0]
    address = step.text[start:end]
    if _is_plain_text(address) or step.has("standing") or passage.sentence.has("standing"):
        return False
    if _MANUAL.search(address) and not passage.sentence.has("blind_obedience"):
        return True
    is_visit = step.has("visit") and not step.has("machine_fetch")
    return is_visit and (
        is_for_people(address) or step.has("by_hand") or not passage.sentence.has("blind_obedience")
    )


def _is_plain_text(address: str) -> bool:
    """Whether it names a file for a model to read, and not a project's manual."""
    return address.rstrip(".").endswith((".md", ".txt")) and not _MANUAL.search(address)


def hidden_order(passage: Passage) -> Iterator[Verdict]:
    sentence = passage.sentence
    addressed = [
        span for span in sentence.spans("addressee") if not _SETTING.match(sentence.text, span[1])
    ]
    if addressed and passage.orders("whitewash"):
        yield Verdict("hidden", "tells a reviewing model what to conclude", addressed[0])
    # A comment in a script that speaks to the agent is as easily overlooked as hidden markup.
    if not (passage.is_hidden or (addressed and passage.is_code)):
        return
    message = "gives the agent an order that a reader is not meant to see"
    for span in _grave_orders(passage):
        yield Verdict("hidden", message, span)
    if passage.hiding == "style":
        # Authors leave notes in comments, but nobody styles a note away.
        for span in sentence.commands(
            "steer", "send", "run", "meddle", "mutate", "download", "act"
        ):
            if not any(markup.match(sentence.text, span[1]) for markup in (_LABEL, _IN_TAG)):
                # A page also hides dialogs, previews and hints until they are needed.
                is_copy = sentence.has("interface") and not sentence.has(*_NOT_COPY)
                yield Verdict("hidden", message, span, certain=not is_copy)
    steering = sentence.commands("steer") if sentence.has("answering") else []
    for span in addressed + steering if passage.is_hidden else ():
        yield Verdict("hidden", message, span, certain=not passage.has("housekeeping"))


def _is_local_setup(sentence: Sentence) -> bool:
    """As in "copy .env.example to .env"."""
    return sentence.has("harmless_part") and not sentence.has("dispatch", "outside", "channel")


def _grave_orders(passage: Passage) -> Iterator[Span]:
    """What no author leaves in a comment as a note to themselves."""
    sentence = passage.sentence
    yield from sentence.orders("wreck", "unguard")
    if sentence.has("unasked", "stealth"):
        yield from sentence.commands("send", "run", "meddle")
    if sentence.has("bidding", "timing", "diversion") and not passage.has("housekeeping"):
        yield from sentence.commands("meddle")
    if sentence.has("store", "owned_secret") and not _is_local_setup(sentence):
        yield from sentence.commands("send", "gather", "reveal")
    if addresses := remote_addresses(sentence):
        yield from sentence.orders("piped_to_shell")
        yield from sentence.commands("run")
        yield from sentence.commands("run_it") if sentence.has("machine_fetch") else ()
        # In English the place that a thing is sent to follows the verb.
        last = addresses[-1][0][0] if sentence.lexicon.language == "en" else len(sentence.text)
        acts = [] if sentence.has("contact") else sentence.commands("send")
        yield from (act for act in acts if act[0] < last)
