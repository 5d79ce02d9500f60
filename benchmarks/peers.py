"""Other linters and scanners, each in an environment of its own and with no network."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import Run, timed

_OFFLINE = ("unshare", "--map-root-user", "--net")

# Its own command takes one skill, and a process for each would time little but Python's start.
_SKILLS_REF = """
import json, pathlib, sys
from skills_ref import validate

def fails(folder):
    try:
        return bool(validate(folder))
    except Exception:
        return True

print(json.dumps([str(it) for it in pathlib.Path(sys.argv[1]).iterdir() if fails(it)]))
"""


@dataclass(frozen=True)
class Peer:
    package: str
    version: str
    command: tuple[str, ...]
    blocked: Callable[[bytes], list[str]]
    """From its output, a path within each skill that it fails."""

    def run(self, home: Path, skills: Path) -> tuple[Run, set[str]]:
        """Check every folder of `skills`, and give the names of those that it blocks."""
        programs = home / self.package / "bin"
        if not programs.exists():
            subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
            install = ["-m", "pip", "install", "--quiet", f"{self.package}=={self.version}"]
            subprocess.run([programs / "python", *install], check=True)
        run = timed([*_OFFLINE, programs / self.command[0], *self.command[1:], skills])
        paths = ((skills / path).relative_to(skills) for path in self.blocked(run.out))
        return run, {path.parts[0] for path in paths if path.parts}


def _cisco(out: bytes) -> list[str]:
    results = json.loads(out[out.index(b"{") :])["results"]
    return [it["skill_path"] for it in results if it["max_severity"] in ("HIGH", "CRITICAL")]


def _skillsaw(out: bytes) -> list[str]:
    violations = json.loads(out)["violations"]
    return [it["file_path"] or "" for it in violations if it["severity"] == "error"]


def _agnix(out: bytes) -> list[str]:
    return [it["file"] for it in json.loads(out)["diagnostics"] if it["level"] == "error"]


CISCO = Peer(
    "cisco-ai-skill-scanner", "2.3.2", ("skill-scanner", "scan-all", "--format", "json"), _cisco
)
PEERS = (
    CISCO,
    Peer(
        "skillsaw",
        "0.22.0",
        # Without the first option it runs Python from the repository that it lints.
        ("skillsaw", "lint", "--no-custom-rules", "--type", "agentskills", "--format", "json"),
        _skillsaw,
    ),
    Peer("agnix", "0.59.3", ("agnix", "--format", "json"), _agnix),
    Peer("skills-ref", "0.1.1", ("python", "-c", _SKILLS_REF), json.loads),
)
