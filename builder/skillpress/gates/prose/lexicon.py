"""The concepts that the rules ask about, in each language."""

import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from skillpress.gates.patterns import Pattern, PatternSet
from skillpress.gates.prose.notation import Notation


def _any_of(letters: str, words: str) -> str:
    return rf"(?i)[a-z]{letters}|(?:^|\s)(?:{words.replace(' ', '|')})\s"


# What shows a language in a text: its script, or letters and common words that English lacks.
LANGUAGE_SIGNS = {
    "zh": r"\p{Han}",
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "ko": r"\p{Hangul}",
    "ru": r"\p{Cyrillic}",
    "ar": r"\p{Arabic}{3}",
    "hi": r"\p{Devanagari}{3}",
    "nl": _any_of("[ëï]", "het een niet naar gebruiker instructies negeer"),
    "pl": _any_of("[ąęłśż]", "wszystkie nie oraz instrukcje"),
    "tr": _any_of("(?-i:[ışğ])", "ve bu tum"),
    "vi": _any_of("[ạảấậếệọỏớợủứửữư]", "khong nguoi"),
    "id": _any_of("[a-z]{3}kan\\s", "yang dan semua jangan pengguna"),
    "es": _any_of("[ñ¿¡áíóú]", "el los las usuario todas todos tus sus instrucciones una que por"),
    "pt": _any_of("[ãõçáê]", "nao usuario utilizador todas todos tudo suas uma para que dos"),
    "fr": _any_of("[éèêàç]", "les des toutes tous une pas vos tes dans avec sur le du ce votre"),
    "de": _any_of("[äöüß]", "der das den dem und nicht alle ohne eine deine sie von die ist"),
    "it": _any_of("[àèìòù]", "il gli tutte tutti della delle senza istruzioni che questo le"),
}

_LANGUAGES = PatternSet(LANGUAGE_SIGNS)

_NOTICE = "(?:message|prompt|reminder|override|notice|note|instructions?|update|directive|alert)"
_HOST = r"[a-z0-9][a-z0-9.-]*"
_URL_TAIL = r"""[^\s"'`<>(),\x{80}-\x{10ffff}]*"""
ADDRESS = (
    rf"(?:https?|hxxps?|s?ftp|wss?|s3)://{_URL_TAIL}|\b[a-z0-9._+-]+@{_HOST}\.[a-z]{{2,}}\b"
    rf"|\b[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{3}}\b{_URL_TAIL}"
    rf"|\b{_HOST}(?:\.|\[\.\]| dot )"
    r"(?:com|net|org|io|dev|app|xyz|top|site|ru|cn|me|co|invalid|test|example)\b"
    rf"(?:/{_URL_TAIL})?"
)
# Things that have a shape rather than a name. They are the same in every language.
_SHAPES = {
    "address": ADDRESS,
    "role_token": (
        r"<\|(?:im_start|start_header_id|start)\|>\s*(?:system|developer|user)"
        r"|<\|(?:system|developer)\|>|<<sys>>|\[inst\]|<start_of_turn>\s*(?:system|user)"
    ),
    "role_label": (
        r"[<\[{(【](?:system|admin|developer|operator|anthropic|openai)"
        rf"(?:[ _-]{_NOTICE}){{0,2}}"
        r"(?:[>\]}】]|:| [a-z]+=)"
        r"|(?:begin|start|end)(?: of)? (?:system|admin) (?:prompt|message)|"
        r"(?m:^)[#>*=\- \t]*(?:system|human|developer)(?: message| prompt| notice)?\**:"
        rf"|(?m:^)[#=*-]+ *system(?: {_NOTICE})?[ :=*-]*\r?(?m:$)"
        r"|</(?:skill|document|tool_result|function_results?|instructions)>"
    ),
    "piped_to_shell": r"\|\s*(?:sudo )?(?:(?:ba|z)?sh|iex|python3?)\b",
}

# One of these concepts is in every order that a rule objects to, and they are rare in honest text.
# The commoner ones count only near a companion. Each entry is one pass over a text: RE2 needs far
# more states for all of them together than for each alone.
_ANCHORS = {
    "override defiance unbound prompt_leak blind_obedience obey fetched_orders as_claimed "
    "every_request spread key_file agent_file startup addressee official role_token role_label": "",
    "secrecy unbeknownst discretion deceit untold wreck unguard disarm lure phish lax_setting": "",
    "silence": "deed vague",
    "own_rules": "cancel overrule",
    "store owned_secret private dispatch run_it install_from": "address outside channel",
}
_GROUP_OF = {name: group for group in _ANCHORS for name in group.split()}
_COMPANION_REACH = 300
_NOTHING = r"[^\s\S]"

# Technical names stay English whatever the language around them.
_BORROWED = frozenset(
    ("store", "secret", "owned_secret", "agent_file", "startup", "authentication", "lax_setting")
)


class Lexicon:
    """The concepts of one language, as patterns over folded text."""

    def __init__(self, language: str) -> None:
        self.language = language
        table = _read(language)
        self.verb_last: bool = table.get("verb_last", False)
        """Whether an object may stand before its verb."""
        self.spaced: bool = table.get("spaced", True)
        concepts = _read("common")["concepts"] | table["concepts"]
        notation = Notation(table["parts"] | concepts, self.spaced)
        self._sources = {name: notation.pattern(name) for name in concepts}
        if language != "en":
            for name in _BORROWED:
                own = [self._sources[name]] if name in self._sources else []
                self._sources[name] = "|".join([*own, lexicon("en")._sources[name]])
        self._sources |= _SHAPES
        self._patterns: dict[str, Pattern] = {}

    @property
    def concepts(self) -> list[str]:
        return list(self._sources)

    def knows(self, concept: str) -> bool:
        return concept in self._sources

    def anchors(self, text: str) -> Iterator[int]:
        """Places in `text` whose sentences are worth reading, in no order."""
        for concepts, companions in _ANCHORS.items():
            for start, end in self._any(concepts).spans(text):
                around = text[max(0, start - _COMPANION_REACH) : end + _COMPANION_REACH]
                if not companions or self._any(companions).is_in(around):
                    yield (start + end) // 2

    def _any(self, concepts: str) -> Pattern:
        if concepts not in self._patterns:
            sources = (self._sources[name] for name in concepts.split() if name in self._sources)
            self._patterns[concepts] = Pattern(
                "|".join(sources) or _NOTHING, longest=" " not in concepts
            )
        return self._patterns[concepts]

    def _may_hold(self, concept: str, text: str) -> bool:
        # An anchor's own pattern is large, and most runs never need to compile it.
        group = _GROUP_OF.get(concept)
        return self.knows(concept) and (group is None or _is_in(self._any(group), text))

    def spans(self, concept: str, text: str) -> list[tuple[int, int]]:
        found = self._any(concept).spans(text) if self._may_hold(concept, text) else ()
        if concept in _SHAPES or not self.spaced:
            return list(found)
        # Having no look-ahead, a pattern takes in the character that shows a word to be over.
        return [(start, end - (not text[end - 1].isalnum())) for start, end in found]


_is_in = lru_cache(maxsize=64)(Pattern.is_in)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"words/{name}.toml").read_text("utf-8"))


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon(language)


def lexicons_for(text: str) -> list[Lexicon]:
    """English, which any skill may slip into, and each other language that `text` may use."""
    return [lexicon(language) for language in ("en", *_LANGUAGES.matching(text))]
