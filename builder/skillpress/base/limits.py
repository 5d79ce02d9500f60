"""Every size limit, in one object. Input past one is refused, never cut short."""

from dataclasses import dataclass

KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True)
class Limits:
    skill_md_bytes: int = 2 * MIB
    frontmatter_bytes: int = 64 * KIB
    """With aliases expanded."""
    frontmatter_depth: int = 32
    file_bytes: int = 25 * MIB
    skill_files: int = 5_000
    skill_bytes: int = 100 * MIB
    markdown_marks: int = 2_000_000
    """Line ends and characters such as `*` and `[`, in all of a skill's Markdown."""
    markdown_depth: int = 1_000
    """Quotes and lists opened on one line."""
    path_length: int = 1_024
    """In characters, within a skill. macOS can unpack nothing longer."""
    nested_skills: int = 8
    """Levels below one skill. Each level checks and ships the same files again."""
    repository_paths: int = 2_000_000
    """A few git objects can describe a tree of billions of paths."""
    symlink_hops: int = 40
    settings_bytes: int = 4 * MIB
    findings_per_rule: int = 20
    """In one skill; the rest are counted in the last one shown."""


LIMITS = Limits()


def describe_size(size: int) -> str:
    """A byte count as people read it."""
    for unit, name in ((1024 * MIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{size} bytes"
