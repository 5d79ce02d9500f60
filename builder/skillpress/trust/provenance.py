"""Build provenance: an in-toto statement with a SLSA v1 predicate about a root document."""

from datetime import UTC
from typing import Any

from skillpress.base.digests import hex_of, sha256_hex
from skillpress.formats.document import encode
from skillpress.formats.layout import ROOT_DOCUMENT
from skillpress.formats.root import Root
from skillpress.trust.bundle import STATEMENT_TYPE

PREDICATE_TYPE = "https://slsa.dev/provenance/v1"
BUILD_TYPE = "urn:skillpress:build:v1"
BUILDER = "urn:skillpress:builder"


def statement_for(document: bytes, root: Root) -> bytes:
    """`document` is `root` as published. Nothing here depends on the machine or its clock."""
    inputs = root.inputs
    parameters = {
        "repository": root.repository,
        "commit": inputs.commit,
        "ref": f"refs/tags/{root.release.tag}" if root.release else None,
        "path": None if inputs.scope == "." else inputs.scope,
        "policy": inputs.policy,
        "model": inputs.model,
        "asOf": inputs.as_of.astimezone(UTC),
    }
    definition = {
        "buildType": BUILD_TYPE,
        "externalParameters": {key: value for key, value in parameters.items() if value},
        "internalParameters": {"historyComplete": inputs.history_complete},
        "resolvedDependencies": _dependencies(root),
    }
    builder = {"id": BUILDER, "version": {"skillpress": inputs.tool}}
    return encode(
        {
            "_type": STATEMENT_TYPE,
            "subject": [{"name": ROOT_DOCUMENT, "digest": {"sha256": sha256_hex(document)}}],
            "predicateType": PREDICATE_TYPE,
            "predicate": {"buildDefinition": definition, "runDetails": {"builder": builder}},
        }
    )


def _dependencies(root: Root) -> list[dict[str, Any]]:
    inputs = root.inputs
    found: list[dict[str, Any]] = []
    if inputs.commit:
        address = {"uri": f"git+{root.repository}"} if root.repository else {}
        found.append({"name": "source", "digest": {"gitCommit": inputs.commit}} | address)
    found.append({"name": "policy", "digest": {"sha256": hex_of(inputs.policy)}})
    if inputs.model:
        # A model from a folder has no owner, and its digest for a revision.
        kind = "huggingface" if "/" in inputs.model else "generic"
        found.append({"name": "model", "uri": f"pkg:{kind}/{inputs.model}"})
    return found
