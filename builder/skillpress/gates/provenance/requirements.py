"""What the policy demands: signatures and tiers by path, and pinned digests."""

from collections.abc import Iterator

from skillpress.base.globs import matches
from skillpress.gates.provenance.examples import PUBLISHER, signed
from skillpress.gates.rule import CatalogHit, CatalogView, Example, Rule
from skillpress.skill.content import content_digest

_SIGNATURE = '[[trust.require]]\npaths = ["skills/"]\nsignature = true\n'
_TIER = '[[trust.require]]\npaths = ["skills/"]\ntier = 3\n'
_PIN = f'[trust.pins]\ntables = "{Example().digest()}"\n'


@Rule(
    id="signature-required",
    gate="provenance",
    severity="error",
    title="The policy requires a signature here",
    why="`trust.require` admits a skill on this path only if a listed publisher has signed it.",
    fix="Have a publisher in `trust.publishers` run `skillpress sign` on it.",
    owasp=("AST02", "AST09"),
    flagged=[Example(settings=_SIGNATURE), signed(_SIGNATURE)],
    passing=[signed(_SIGNATURE + PUBLISHER)],
).on_catalog
def signature_required(view: CatalogView) -> Iterator[CatalogHit]:
    demands = [it for it in view.policy.settings.trust.require if it.signature]
    for record in view.records:
        status = record.signature.status
        if status != "verified" and any(matches(it.paths, record.path) for it in demands):
            found = "it has none" if status == "unsigned" else f"its own is {status}"
            yield CatalogHit(record, f"The policy requires a verified signature, and {found}")


@Rule(
    id="tier-required",
    gate="provenance",
    severity="error",
    title="The skill's tier is below what the policy requires",
    why="`trust.require` sets the least tier for skills on this path.",
    fix="The skill's `standing` in `skillpress check --format json` says what the next tier needs.",
    owasp=("AST09",),
    flagged=[Example(settings=_TIER), signed(_TIER + PUBLISHER + "tier = 2\n")],
    passing=[
        signed(_TIER + PUBLISHER),
        Example(front="metadata:\n  skillpress.status: draft", settings=_TIER),
    ],
).on_verdicts
def tier_required(view: CatalogView) -> Iterator[CatalogHit]:
    demands = view.policy.settings.trust.require
    for record in view.records:
        least = max((it.tier for it in demands if matches(it.paths, record.path)), default=1)
        # A draft is held at tier 1 whoever signs it, and is not published.
        if record.tier < least and record.lifecycle != "draft":
            message = f"The policy requires tier {least}, and it has tier {record.tier}"
            yield CatalogHit(record, f"{message}. {record.standing.why}", fix=record.standing.next)


@Rule(
    id="pin-mismatch",
    gate="provenance",
    severity="error",
    title="The skill differs from its pinned digest",
    why="`trust.pins` names the content that was reviewed, and this is other content.",
    fix="Review the change, then put the new digest in `trust.pins`.",
    owasp=("AST07",),
    flagged=[Example(body="Round every number.", settings=_PIN)],
    passing=[Example(settings=_PIN)],
).on_catalog
def pin_mismatch(view: CatalogView) -> Iterator[CatalogHit]:
    pins = view.policy.settings.trust.pins
    for record in view.records:
        pin = pins.get(record.id)
        if pin and pin not in (record.digest, content_digest(record.files)):
            yield CatalogHit(record, f"Its digest is {record.digest}, but the policy pins {pin}")


RULES = (signature_required, tier_required, pin_mismatch)
