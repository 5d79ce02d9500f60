"""What a takedown covers: its content under every signature that it has had, or none."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skillpress.catalog.lineage import Lineage, Revision, locate_at
from skillpress.settings.policy import Policy
from skillpress.skill.content import content_digest
from skillpress.skill.location import Location
from skillpress.skill.package import SKILL_MD
from skillpress.source.history import History
from skillpress.source.source import Source
from skillpress.source.tree import ancestors


@dataclass(frozen=True)
class Fallen:
    revision: Revision
    digest: str
    content: str
    reason: str


def fallen_versions(
    source: Source, policy: Policy, present: Iterable[tuple[str, Location]]
) -> list[Fallen]:
    """`present` has the source's skills, with their names."""
    takedowns = policy.settings.release.takedowns
    if not takedowns or source.history is None:
        return []
    # By name, since a plugin's manifest changes an id and leaves the content as it is.
    names = {it.skill.rpartition("/")[2] for it in takedowns}
    lineage = Lineage(source)
    revisions = {it for name, place in present if name in names for it in lineage.revisions(place)}
    for edit in _edits_of(names, source.history):
        if edit not in revisions and (
            found := locate_at(source.history.repository, f"{edit.commit.id}^", edit.path, policy)
        ):
            revisions.update(lineage.revisions(found[1], before=edit.position))
    versions = []
    for revision in sorted(revisions, key=lambda it: (it.position, it.path)):
        if found := locate_at(source.history.repository, revision.commit.id, revision.path, policy):
            skill = found[1].load(found[0])
            content = content_digest([file.entry for file in skill.files.values()])
            versions.append((revision, skill.digest, content))
    reasons = {it.digest: it.reason for it in takedowns}
    reasons |= {content: reasons[digest] for _, digest, content in versions if digest in reasons}
    return [Fallen(*it, reasons[it[2]]) for it in versions if it[2] in reasons]


def _edits_of(names: set[str], history: History) -> Iterator[Revision]:
    """Each change to a SKILL.md that had one of the names: it may have removed or renamed it."""
    # Parsing every SKILL.md there has been would be slow, and the digests weed out a wrong guess.
    spellings = "|".join("[-/:]".join(map(re.escape, name.split("-"))) for name in names)
    declared = re.compile(rf"\bname\W+({spellings})(?![\w-])".encode())
    for position, step in enumerate(history.steps):
        for path, change in step.changes.items():
            if change.before and posixpath.basename(path) == SKILL_MD:
                folder = next(ancestors(path))
                if posixpath.basename(folder) in names or declared.search(
                    history.repository.read(change.before) or b""
                ):
                    yield Revision(step.commit, folder, position)


def reasons_by_digest(policy: Policy, fallen: Iterable[Fallen]) -> dict[str, str]:
    found = {digest: it.reason for it in fallen for digest in (it.digest, it.content)}
    return found | {it.digest: it.reason for it in policy.settings.release.takedowns}
