#!/usr/bin/env python3
"""Print what each skill under a path can do, and what the gates found. Runs none of its code."""

import json
import os
import subprocess
import sys
from typing import Any


def show(line: str) -> None:
    """The skill's author chose these words, so control characters are spelled out."""
    print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line))


def sheet(skill: dict[str, Any]) -> None:
    show(f"{skill['id']}: {skill['status']}, signature {skill['signature']['status']}")
    for capability in skill["capabilities"]:
        places = ", ".join(f"{it['path']}:{it['line']}" for it in capability["evidence"])
        show(f"  {capability['kind']:8} {capability['value']}  ({places})")
    for finding in skill["findings"]:
        if finding["severity"] != "note":
            place = f"{finding['path']}:{finding['line']}"
            show(f"  {finding['severity']:8} {place}  {finding['message']}")


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit("usage: fact_sheet.py PATH_TO_SKILL")
    # An empty policy, because the skill's own repository could waive its findings.
    options = ["--format", "json", "--policy", os.devnull]
    try:
        done = subprocess.run(
            ["skillpress", "check", *options, "--", sys.argv[1]], stdout=subprocess.PIPE
        )
    except FileNotFoundError:
        sys.exit("skillpress is not on PATH")
    if done.returncode in (0, 1):
        for skill in json.loads(done.stdout)["skills"]:
            sheet(skill)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
