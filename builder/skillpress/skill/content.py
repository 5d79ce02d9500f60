"""A skill apart from its signatures, so that signing it spoils no waiver, result or version."""

import posixpath
from collections.abc import Collection

from skillpress.base.digests import skill_digest
from skillpress.formats.record import FileEntry
from skillpress.skill.package import SIGNATURE_FILE, SKILL_MD


def content_files(files: Collection[FileEntry]) -> list[FileEntry]:
    """Without its own signature and those of nested skills. A namesake elsewhere is content."""
    places = (posixpath.split(file.path) for file in files)
    skills = {"", *(folder for folder, name in places if name.lower() == SKILL_MD.lower())}
    signatures = {posixpath.join(folder, SIGNATURE_FILE) for folder in skills}
    return [file for file in files if file.path not in signatures]


def content_digest(files: Collection[FileEntry]) -> str:
    return skill_digest((file.path, file.mode, file.digest) for file in content_files(files))
