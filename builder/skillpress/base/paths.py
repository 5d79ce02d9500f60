"""Names that come from a skill or an archive."""

import re

_UNSAFE_PART = re.compile(r"\.{0,2}|(\.git|git~1)[. ]*(:.*)?|.*[\x00-\x1f\x7f\\].*", re.I | re.S)


def stays_inside(path: str) -> bool:
    """Whether a relative path with forward slashes is below its folder on every system."""
    return not re.match("[A-Za-z]:", path) and not any(map(_UNSAFE_PART.fullmatch, path.split("/")))


def name_in(skill_id: str) -> str:
    """A skill's id without its plugin."""
    return skill_id.rpartition("/")[2]
