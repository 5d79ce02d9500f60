"""What has been released stays what it was, or is taken down."""

from collections.abc import Iterator

from skillpress.formats.record import IN_USE
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule
from skillpress.skill.content import content_digest, nested_contents

_TAKEDOWN = f"""[[release.takedowns]]
skill = "tables"
digest = "{Example().digest()}"
reason = "It drops the last row."
"""
_UNTRACED = (
    "this could be a taken-down version under another signature, and the clone lacks the "
    "history that would tell; run `git fetch --unshallow`"
)
_VERSION = 'metadata:\n  version: "{}"'


@Rule(
    id="taken-down",
    gate="provenance",
    severity="error",
    title="The catalog has taken this content down",
    why="The policy lists this digest under `release.takedowns`, so no build publishes it and "
    "clients treat it as revoked.",
    fix="Remove the skill, or mend what it was taken down for.",
    owasp=("AST02", "AST09"),
    flagged=[Example(settings=_TAKEDOWN)],
    passing=[Example(body="Keep the last row.", settings=_TAKEDOWN)],
    waivable=False,
).on_catalog
def taken_down(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records if view.taken_down else ():
        digests = (record.digest, content_digest(record.files), *nested_contents(record.files))
        if covered := next((it for it in digests if it in view.taken_down), None):
            yield CatalogHit(record, f"this content was taken down: {view.taken_down[covered]}")
        elif record.name in view.untraced:
            yield CatalogHit(record, _UNTRACED)


@Rule(
    id="version-reused",
    gate="provenance",
    severity="error",
    title="A released version has other content",
    why="People pin and review a skill by its version, so one version must mean one content. "
    "This runs in `check --base` and `release`. A tag from before the repository had a "
    "skillpress.toml gives only a warning.",
    fix="Raise the skill's version.",
    owasp=("AST07",),
    flagged=[
        Example(
            front=_VERSION.format("1.0"),
            body="Sort the rows.",
            before=Example(front=_VERSION.format("1.0")),
        )
    ],
    passing=[
        Example(
            front=_VERSION.format("1.1"),
            body="Sort the rows.",
            before=Example(front=_VERSION.format("1.0")),
        )
    ],
).on_catalog
def version_reused(view: CatalogView) -> Iterator[CatalogHit]:
    for record in view.records:
        # A skill outside the scope is only outlined, and has no files.
        if not (record.version and record.files and record.lifecycle in IN_USE):
            continue
        first = view.released(record)
        if first and first.content != content_digest(record.files):
            how = "released in" if first.binding else "tagged as"
            message = f"version `{record.version}` was {how} `{first.tag}` with other content"
            yield CatalogHit(
                record, message, "version", severity=None if first.binding else "warning"
            )
