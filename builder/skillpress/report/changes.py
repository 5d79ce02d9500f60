"""What a change to a skill does, in words. The terminal and Markdown share them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from typer import style

from skillpress.base.text import counted, one_line
from skillpress.formats.capabilities import Capability, CapabilityKind, Manifest
from skillpress.formats.diff import ChangeKind, SkillChange, State
from skillpress.formats.record import IN_USE
from skillpress.formats.trust import Signature
from skillpress.report.quoting import Quote, plain
from skillpress.skill.package import SKILL_MD

# In the order in which a reviewer should hear of them.
_VERBS: dict[CapabilityKind, str] = {
    "on-load": "runs unasked",
    "secret": "reads",
    "host": "contacts",
    "write": "writes to",
    "tool": "is pre-approved for",
    "package": "installs",
    "script": "ships",
    "program": "runs",
}
_COLOURS: dict[ChangeKind, str] = {
    "added": "green",
    "changed": "yellow",
    "renamed": "cyan",
    "removed": "red",
    "affected": "magenta",
}
_NAMED = 3


def gains(change: SkillChange, quote: Quote, most: int | None = _NAMED) -> list[str]:
    """Such as "now contacts x.example"."""
    now = "now " if change.before else ""
    return [now + clause for clause in _abilities(change.gained, quote, most)]


def facts(change: SkillChange, quote: Quote, most: int | None = _NAMED) -> list[str]:
    """Everything else that a reviewer should know, the gravest first."""
    old, new = change.before, change.after
    if new is None:
        return ["was withheld"] if old and old.status == "withheld" else []
    if old is None:
        return list(_introduction(change, new, quote))
    return [
        *_standing(old, new, quote),
        *_identity(old, new, quote),
        *_declared(old.manifest or Manifest(), new.manifest or Manifest(), quote, most),
        *_content(change, quote, most),
        *(f"no longer {clause}" for clause in _abilities(change.lost, quote, most)),
        *_cost(old, new),
    ]


def _abilities(found: Sequence[Capability], quote: Quote, most: int | None) -> Iterator[str]:
    for kind, verb in _VERBS.items():
        values = [it.value for it in found if it.kind == kind]
        if kind == "host" and "*" in values:
            yield "contacts hosts chosen at run time"
            values.remove("*")
        if values:
            yield f"{verb} {_some(values, quote, most)}"


def _some(values: Sequence[str], quote: Quote, most: int | None) -> str:
    if most is None or len(values) <= most + 1:
        return ", ".join(map(quote, values))
    return f"{', '.join(map(quote, values[:most]))} and {len(values) - most:,} more"


def _introduction(change: SkillChange, new: State, quote: Quote) -> Iterator[str]:
    if new.status == "withheld":
        yield "withheld"
    if new.lifecycle != "active":
        yield new.lifecycle
    if new.version:
        yield f"version {quote(new.version)}"
    yield f"tier {new.tier}, {_signed(new.signature, quote)}"
    cost = f"{new.tokens.card + new.tokens.instructions:,} tokens"
    yield f"{counted(len(change.files_added), 'file')}, {cost}"


def _standing(old: State, new: State, quote: Quote) -> Iterator[str]:
    if old.status != new.status:
        yield "now withheld" if new.status == "withheld" else "no longer withheld"
    elif new.status == "withheld":
        yield "still withheld"
    if old.lifecycle != new.lifecycle:
        yield f"{old.lifecycle} → {new.lifecycle}"
    if old.tier != new.tier:
        yield f"tier {old.tier} → {new.tier}"
    if (was := _signed(old.signature, quote)) != (now := _signed(new.signature, quote)):
        yield f"{was} → {now}"
    elif old.signature.key != new.signature.key:
        yield "signed with another key"


def _signed(signature: Signature, quote: Quote) -> str:
    if signature.status == "unsigned":
        return "unsigned"
    who = signature.publisher or signature.signer
    if signature.status == "verified":
        return f"signed by {quote(who or '')}"
    return f"{signature.status} signature" + (f" of {quote(who)}" if who else "")


def _identity(old: State, new: State, quote: Quote) -> Iterator[str]:
    if old.id != new.id:
        yield f"was {quote(old.id)}"
    if old.path != new.path:
        yield f"moved from {quote(old.path)} to {quote(new.path)}"
    if old.version != new.version:
        was, now = (quote(it.version) if it.version else "none" for it in (old, new))
        yield f"version {was} → {now}"


def _declared(old: Manifest, new: Manifest, quote: Quote, most: int | None) -> Iterator[str]:
    for name in ("network", "secrets", "filesystem"):
        had = set(getattr(old, name) or ())
        if more := [value for value in getattr(new, name) or () if value not in had]:
            yield f"now declares {name} {_some(more, quote, most)}"


def _content(change: SkillChange, quote: Quote, most: int | None) -> Iterator[str]:
    told = ("name", "version", "metadata.version", "metadata.skillpress.version")
    if fields := [name for name in change.fields if name not in told]:
        yield f"changes its {_some(fields, quote, most)}"
    scripts = {it.value for it in (*change.gained, *change.lost) if it.kind == "script"}
    for verb, paths in (
        ("edits", change.files_changed),
        ("adds", [path for path in change.files_added if path not in scripts]),
        ("removes", [path for path in change.files_removed if path not in scripts]),
    ):
        if paths:  # An edited script must not be the one that the cut leaves out.
            yield f"{verb} {_some(sorted(paths, key=_is_reading_matter), quote, most)}"


def _is_reading_matter(path: str) -> bool:
    return path != SKILL_MD and path.lower().endswith((".md", ".txt", ".json", ".png", ".svg"))


def _cost(old: State, new: State) -> Iterator[str]:
    was, now = (it.tokens.card + it.tokens.instructions for it in (old, new))
    if was != now:
        yield _more_tokens(now - was)


def _more_tokens(count: int) -> str:
    return f"{counted(abs(count), 'token')} {'more' if count > 0 else 'less'}"


def by_interest(changes: Sequence[SkillChange]) -> list[SkillChange]:
    """What needs a reviewer's eye comes first, so that a long list can be cut."""
    rank = {kind: number for number, kind in enumerate(_VERBS)}

    def interest(change: SkillChange) -> tuple[object, ...]:
        old, new = change.before, change.after
        withheld = new is not None and new.status == "withheld"
        restood = old and new and any(_standing(old, new, plain))
        gravest = min((rank[it.kind] for it in change.gained), default=len(rank))
        return not withheld, not restood, gravest, change.kind == "changed", change.id

    return sorted(changes, key=interest)


def tally(changes: Sequence[SkillChange]) -> str:
    """Such as "2 skills added, 1 changed"."""
    counts = Counter(change.kind for change in changes)
    kinds = [kind for kind in _COLOURS if counts[kind]]
    if not kinds:
        return "no skill changed"
    first = f"{counted(counts[kinds[0]], 'skill')} {kinds[0]}"
    return ", ".join([first, *(f"{counts[kind]:,} {kind}" for kind in kinds[1:])])


def listing_cost(changes: Sequence[SkillChange]) -> str:
    """A sentence on the cost of names and descriptions, or nothing if that stays the same."""

    def card(state: State | None) -> int:
        listed = state and state.status == "published"
        in_use = state and state.lifecycle in IN_USE
        return state.tokens.card if state and listed and in_use else 0

    cost = sum(card(change.after) - card(change.before) for change in changes)
    return f"Listing every skill costs an agent {_more_tokens(cost)}." if cost else ""


def totals(changes: Sequence[SkillChange]) -> str:
    return f"{tally(changes).capitalize()}. {listing_cost(changes)}".rstrip()


def changes_report(changes: Sequence[SkillChange], most: int | None = None) -> Iterator[str]:
    """For a terminal."""
    for change in by_interest(changes):
        kind = style(f"{change.kind:<8}", _COLOURS[change.kind])
        yield f"{kind} {style(plain(change.id), bold=True)}"
        yield from change_lines(change, most)


def change_lines(change: SkillChange, most: int | None = None) -> Iterator[str]:
    yield from (f"  {style('+', 'yellow', bold=True)} {it}" for it in gains(change, plain, most))
    yield from (f"  · {fact}" for fact in facts(change, plain, most or _NAMED))
    yield from (f"  · {one_line(sentence, 300)}" for sentence in change.routing)
