"""What a skill can do, with the evidence for it."""

from skillpress.formats.capabilities import Capability, Evidence
from skillpress.skill.package import Skill


def infer(skill: Skill) -> tuple[Capability, ...]:
    return tuple(
        Capability("script", path, (Evidence(path, 1),))
        for path in skill.files
        if path.endswith((".py", ".sh", ".js", ".ts", ".ps1"))
    )


def manifest_fields(skill: Skill) -> dict[str, str]:
    """The flat values of the manifest that covers what the skill does."""
    return {"execution": "true" if infer(skill) else "false"}
