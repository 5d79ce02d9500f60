"""A skill's own declaration of what it needs."""

from skillpress.formats.capabilities import Manifest
from skillpress.skill.package import Skill


def manifest_of(skill: Skill) -> Manifest | None:
    """None if the skill declares nothing."""
    fields = skill.fields
    manifest = Manifest(
        fields.items("network"),
        fields.items("secrets"),
        fields.items("filesystem"),
        fields.flag("execution"),
    )
    return None if manifest == Manifest() else manifest
