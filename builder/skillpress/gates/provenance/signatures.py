"""What the verdict on a skill's signature means for the skill."""

from collections.abc import Iterator

from skillpress.gates.provenance.drift import modes_changed_under_signature
from skillpress.gates.provenance.examples import FINGERPRINT, PUBLISHER, signed
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule
from skillpress.skill.package import SIGNATURE_FILE
from skillpress.trust.naming import name_files


def _with_status(
    view: CatalogView, status: str, lead: str, revoked: bool = False
) -> Iterator[CatalogHit]:
    for record in view.records:
        if (record.signature.status, record.signature.revoked) == (status, revoked):
            yield CatalogHit(record, f"{lead}: {record.signature.reason}", path=SIGNATURE_FILE)


@Rule(
    id="signature-invalid",
    gate="provenance",
    severity="error",
    title="The signature does not fit the skill",
    why="A file was changed, added or removed after signing, or the signature is damaged or "
    "belongs to another skill. Nobody vouches for what is here, though someone appears to.",
    fix="Undo the change, or run `skillpress sign` again. If you cannot, delete skill.oms.sig.",
    owasp=("AST02",),
    flagged=[
        signed(added={"notes.md": "Added after signing.\n"}),
        Example(files={SIGNATURE_FILE: '{"mediaType": "application/vnd.dev.sigs'}),
    ],
    passing=[signed()],
).on_catalog
def signature_invalid(view: CatalogView) -> Iterator[CatalogHit]:
    yield from _with_status(view, "invalid", "The signature is invalid")
    for record, paths in modes_changed_under_signature(view):
        message = f"The signature is invalid: mode changed after signing: {name_files(paths)}"
        yield CatalogHit(record, message, path=SIGNATURE_FILE)


@Rule(
    id="signer-revoked",
    gate="provenance",
    severity="error",
    title="Signed with a revoked key or identity",
    why="Whoever took the key could have signed anything, with any date.",
    fix="Review the skill, then sign it with a key that the policy trusts.",
    owasp=("AST02",),
    flagged=[signed(f'[trust]\nrevoked_signers = ["{FINGERPRINT}"]\n')],
    passing=[signed()],
).on_catalog
def signer_revoked(view: CatalogView) -> Iterator[CatalogHit]:
    return _with_status(view, "invalid", "The signer is revoked", revoked=True)


@Rule(
    id="signature-untrusted",
    gate="provenance",
    severity="warning",
    title="Signed by someone whom the policy does not name",
    why="Anyone can make a key or a certificate, so the signature earns no tier.",
    fix="If you trust the signer, add them to `trust.publishers` in skillpress.toml.",
    owasp=("AST02",),
    flagged=[signed("")],
    passing=[signed()],
).on_catalog
def signature_untrusted(view: CatalogView) -> Iterator[CatalogHit]:
    return _with_status(view, "untrusted", "The signature earns no tier")


@Rule(
    id="signature-expired",
    gate="provenance",
    severity="warning",
    title="The signer's certificate or term has run out",
    why="A signature made with a key or certificate has no trusted date, so it counts only while "
    "its signer is trusted.",
    fix="Sign again with a current key or certificate.",
    owasp=("AST02",),
    flagged=[signed(PUBLISHER + "expires = 2020-06-30\n")],
    passing=[signed(PUBLISHER + "expires = 2999-06-30\n")],
).on_catalog
def signature_expired(view: CatalogView) -> Iterator[CatalogHit]:
    return _with_status(view, "expired", "The signature earns no tier")


RULES = (signature_invalid, signer_revoked, signature_untrusted, signature_expired)
