"""Whether a skill's files can all be read, shipped and unpacked."""

import re
from collections.abc import Iterator

from skillpress.base.limits import LIMITS, MIB, describe_size
from skillpress.base.paths import stays_inside
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.structure.frontmatter import problem_hits
from skillpress.gates.structure.portability import portability
from skillpress.settings.policy import Policy
from skillpress.skill.package import Gap, GapKind, Skill
from skillpress.skill.references import folded
from skillpress.source.tree import ancestors

_INSTALLER_FILES = 1000
_INSTALLER_BYTES = 50 * MIB
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\..*)?", re.I)


def _gaps(skill: Skill, kind: GapKind) -> Iterator[Gap]:
    return (gap for gap in skill.gaps if gap.kind == kind)


@Rule(
    id="symlink-escapes",
    gate="structure",
    severity="error",
    title="A symlink leaves the repository",
    why="On a user's machine it would show the agent a file of theirs, such as a key.",
    fix="Replace the link with the file, or point it at a file in the repository.",
    owasp=("AST01", "AST06"),
    flagged=[Example(links={"notes.txt": "/etc/motd"})],
    passing=[Example(links={"notes.txt": "../notes.txt"}, files={"../notes.txt": "Notes.\n"})],
    unread=True,
).on_skill
def symlink_escapes(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for gap in _gaps(skill, "escaping-link"):
        yield Hit(f"{gap.path} is a symlink to {gap.detail}, outside the repository", gap.path)


@Rule(
    id="symlink-dangling",
    gate="structure",
    severity="warning",
    title="A symlink leads to nothing",
    why="There is no file to ship, so the published skill lacks it.",
    fix="Correct or remove the link.",
    owasp=("AST10",),
    flagged=[Example(links={"notes.txt": "gone.txt"})],
    passing=[Example(links={"notes.txt": "SKILL.md"})],
).on_skill
def symlink_dangling(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for gap in _gaps(skill, "dangling-link"):
        yield Hit(f"{gap.path} is a symlink to {gap.detail}", gap.path)


@Rule(
    id="content-elsewhere",
    gate="structure",
    severity="warning",
    title="Part of the skill is a submodule or in Git LFS",
    why="The repository holds only a pointer, so that content is neither scanned nor shipped.",
    fix="Commit the files themselves.",
    owasp=("AST02", "AST08"),
    flagged=[Example(files={"logo.png": _LFS_POINTER + b"\noid sha256:00\nsize 9\n"})],
    passing=[Example()],
    unread=True,
).on_skill
def content_elsewhere(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for gap in _gaps(skill, "submodule"):
        yield Hit(f"{gap.path} is a submodule; its files are not in this repository", gap.path)
    for file in skill.files.values():
        if file.data.startswith(_LFS_POINTER) and len(file.data) < 1024:
            yield Hit(f"{file.path} is a Git LFS pointer, not the file itself", file)


@Rule(
    id="object-missing",
    gate="structure",
    severity="error",
    title="The clone lacks one of the skill's files",
    why="A partial or damaged clone names the file but does not hold it. Skillpress never "
    "fetches, and what it could not check has not passed.",
    fix="Use a full clone, or run `git fetch --refetch --no-filter`.",
    owasp=("AST08",),
    unread=True,
    waivable=False,
).on_skill
def object_missing(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for gap in _gaps(skill, "missing-object"):
        yield Hit(f"the git object for {gap.path} is missing from this clone", gap.path)


@Rule(
    id="over-limit",
    gate="structure",
    severity="error",
    title="The skill is too large to check",
    why=f"The limits are {describe_size(LIMITS.skill_md_bytes)} for SKILL.md; "
    f"{describe_size(LIMITS.frontmatter_bytes)} and {LIMITS.frontmatter_depth} levels for its "
    f"frontmatter; {describe_size(LIMITS.file_bytes)} for any other file; and "
    f"{LIMITS.skill_files:,} files, {describe_size(LIMITS.skill_bytes)}, paths of "
    f"{LIMITS.path_length:,} characters, {LIMITS.markdown_marks:,} lines and marks of Markdown, "
    f"{LIMITS.markdown_depth:,} quotes or lists opened on one line, "
    f"and {LIMITS.nested_skills} levels of skills in a skill.",
    fix="Make it smaller. For a skill at the root, `catalog.exclude` leaves paths out.",
    owasp=("AST08",),
    flagged=[Example(front="metadata: " + "[" * 33 + "]" * 33)],
    passing=[Example()],
    unread=True,
    waivable=False,
).on_skill
def over_limit(skill: Skill, policy: Policy) -> Iterator[Hit]:
    yield from problem_hits(skill, "limit")
    for gap in _gaps(skill, "over-limit"):
        yield Hit(f"the skill is over a limit: {gap.detail}", gap.path)


@Rule(
    id="installer-limit",
    gate="structure",
    severity="warning",
    title="The skill is too large for the common installer",
    why="The `skills` installer silently drops a skill of more than 1,000 files or 50 MiB.",
    fix="Split the skill, or leave out files that an agent does not need.",
    owasp=("AST10",),
).on_skill
def installer_limit(skill: Skill, policy: Policy) -> Iterator[Hit]:
    count, size = len(skill.files), sum(len(file.data) for file in skill.files.values())
    if count > _INSTALLER_FILES or size > _INSTALLER_BYTES:
        message = f"with {count:,} files and {describe_size(size)}, `skills add` would drop it"
        yield Hit(message, severity=portability(policy))


@Rule(
    id="path-unsafe",
    gate="structure",
    severity="error",
    title="A file's name cannot go into an archive",
    why="A backslash, `..` or `.git` can place a file outside the skill when it is unpacked. "
    "A name with control characters, or not in UTF-8, cannot be shown or verified.",
    fix="Rename the file.",
    owasp=("AST06", "AST10"),
    flagged=[Example(files={"..\\notes.txt": "Notes.\n"})],
    passing=[Example(files={"使用 说明.md": "# 说明\n"})],
    waivable=False,
).on_skill
def path_unsafe(skill: Skill, policy: Policy) -> Iterator[Hit]:
    for path in skill.files:
        if re.search("[\ud800-\udfff]", skill.repository_path(path)):
            yield Hit("the file's path is not UTF-8", path)
        elif not stays_inside(path):
            yield Hit(f"{path} is not a safe name to unpack", path)


@Rule(
    id="path-not-portable",
    gate="structure",
    severity="warning",
    title="A file's name does not work on Windows or macOS",
    why="Those systems treat names that differ only in case or accents' encoding as one file. "
    "Windows also refuses some characters and device names.",
    fix="Rename the file.",
    owasp=("AST10",),
    flagged=[
        Example(files={"Forms.md": "# A\n", "forms.md": "# B\n"}),
        Example(files={"aux.md": ""}),
    ],
    passing=[Example(files={"auxiliary.md": "# Notes\n"})],
).on_skill
def path_not_portable(skill: Skill, policy: Policy) -> Iterator[Hit]:
    seen: dict[str, str] = {}
    folders = {folder for path in skill.files for folder in ancestors(path)} - {"."}
    for path in sorted(folders | skill.files.keys()):
        name = path.rpartition("/")[2]
        if (other := seen.setdefault(folded(path), path)) != path:
            fault = f"collides with {other} on Windows and macOS"
        elif illegal := re.search(r'[<>:"|?*]', name):
            fault = f"has the character {illegal[0]}, which Windows forbids"
        elif name.endswith((".", " ")):
            fault = "ends in a dot or a space, which Windows drops"
        elif _WINDOWS_DEVICE.fullmatch(name):
            fault = "is a reserved device name on Windows"
        else:
            continue
        yield Hit(f"{path} {fault}", path, severity=portability(policy))


RULES = (
    symlink_escapes,
    symlink_dangling,
    content_elsewhere,
    object_missing,
    over_limit,
    installer_limit,
    path_unsafe,
    path_not_portable,
)
