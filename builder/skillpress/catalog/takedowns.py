"""What a takedown covers: its content under every signature that it has had, or none."""

from collections.abc import Iterable
from dataclasses import dataclass

from skillpress.catalog.lineage import Revision, locate_at
from skillpress.settings.policy import Policy
from skillpress.skill.content import content_digest
from skillpress.source.repository import Repository


@dataclass(frozen=True)
class Fallen:
    revision: Revision
    digest: str
    content: str
    reason: str


def fallen_versions(
    repository: Repository | None, policy: Policy, skill_id: str, revisions: Iterable[Revision]
) -> list[Fallen]:
    takedowns = policy.settings.release.takedowns
    reasons = {it.digest: it.reason for it in takedowns if it.skill == skill_id}
    if repository is None or not reasons:
        return []
    versions = []
    for revision in revisions:
        if found := locate_at(repository, revision.commit.id, revision.path, policy):
            skill = found[1].load(found[0])
            content = content_digest([file.entry for file in skill.files.values()])
            versions.append((revision, skill.digest, content))
    reasons |= {content: reasons[digest] for _, digest, content in versions if digest in reasons}
    return [Fallen(*it, reasons[it[2]]) for it in versions if it[2] in reasons]


def reasons_by_digest(policy: Policy, fallen: Iterable[Fallen]) -> dict[str, str]:
    found = {digest: it.reason for it in fallen for digest in (it.digest, it.content)}
    return found | {it.digest: it.reason for it in policy.settings.release.takedowns}
