"""What a change does to a skill's version and signature. These rules need `--base`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillpress.formats.record import SkillRecord
from skillpress.formats.trust import Signature
from skillpress.gates.provenance.examples import signed
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule
from skillpress.skill.content import content_files
from skillpress.skill.package import SIGNATURE_FILE
from skillpress.trust.naming import name_files

_VERSION = 'metadata:\n  version: "1.0.0"'


def _changes(view: CatalogView) -> Iterator[tuple[SkillRecord, SkillRecord]]:
    """Each changed skill, as it was and as it is."""
    for record in view.records:
        before = view.base.get(record.id) if view.base else None
        if before and before.digest != record.digest:
            yield before, record


def modes_changed_under_signature(view: CatalogView) -> Iterator[tuple[SkillRecord, set[str]]]:
    """Other signers' statements hold no modes, so only the base can show this."""
    for before, record in _changes(view):
        old, new = ({file.path: file for file in it.files} for it in (before, record))
        if record.signature.status in ("unsigned", "invalid") or SIGNATURE_FILE not in old:
            continue
        if old[SIGNATURE_FILE].digest == new[SIGNATURE_FILE].digest:
            kept = (old.keys() & new.keys()) - {SIGNATURE_FILE}
            if paths := {path for path in kept if old[path].mode != new[path].mode}:
                yield record, paths


@Rule(
    id="version-unchanged",
    gate="provenance",
    severity="warning",
    title="The content changed and the version did not",
    why="Whoever reviewed or depends on this version would get other content under its name.",
    fix="Raise the version.",
    owasp=("AST07",),
    flagged=[Example(front=_VERSION, body="Round every number.", before=Example(front=_VERSION))],
    passing=[
        Example(
            front=_VERSION.replace("1.0.0", "1.1.0"),
            body="Round every number.",
            before=Example(front=_VERSION),
        ),
        Example(body="Round every number.", before=Example()),
    ],
).on_catalog
def version_unchanged(view: CatalogView) -> Iterator[CatalogHit]:
    for before, record in _changes(view):
        old, new = (set(content_files(it.files)) for it in (before, record))
        content = {file.path for file in old ^ new}
        if content and record.version and record.version == before.version:
            message = f"The version is still {record.version}, but {name_files(content)} changed"
            yield CatalogHit(record, message, field="version")


@Rule(
    id="signature-removed",
    gate="provenance",
    severity="warning",
    title="The skill was signed, and no longer is",
    why="Removing the signature is how a contributor edits a skill that they cannot sign. It is "
    "also how a change gets past the signature, so a reviewer should see it.",
    fix="Have the publisher sign it again. To forbid this, set `signature` in `trust.require`.",
    owasp=("AST02", "AST07"),
    flagged=[Example(before=signed(""))],
    passing=[replace(signed(""), before=Example())],
).on_catalog
def signature_removed(view: CatalogView) -> Iterator[CatalogHit]:
    for before, record in _changes(view):
        if before.signature.status != "unsigned" and record.signature.status == "unsigned":
            by = f" by {_who(before.signature)}" if before.signature.signer else ""
            yield CatalogHit(record, f"The signature{by} was removed")


@Rule(
    id="signer-changed",
    gate="provenance",
    severity="warning",
    title="The skill is signed by someone else now",
    why="A new signer may be a new owner. A trusted publisher's new key gets only a note.",
    fix="Confirm the handover with the former signer.",
    owasp=("AST02", "AST07"),
    flagged=[replace(signed(""), before=signed("", key="sha256:" + "0" * 64))],
    passing=[replace(signed(""), before=Example())],
).on_catalog
def signer_changed(view: CatalogView) -> Iterator[CatalogHit]:
    for before, record in _changes(view):
        old, new = before.signature, record.signature
        if old.signer and new.signer and _identity(old) != _identity(new):
            rotated = new.tier == 3 and old.publisher == new.publisher
            yield CatalogHit(
                record,
                f"The signer changed from {_who(old)} to {_who(new)}",
                path=SIGNATURE_FILE,
                severity="note" if rotated else None,
            )


def _identity(signature: Signature) -> str:
    """A workflow is the same signer at every tag."""
    return signature.key or re.sub(r"@refs/tags/\S+", "", signature.signer or "")


def _who(signature: Signature) -> str:
    signer = signature.signer or "someone"
    return f"{signature.publisher} ({signer})" if signature.publisher else signer


RULES = (version_unchanged, signature_removed, signer_changed)
