"""Findings as GitHub workflow commands, which show beside the lines of a pull request."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from skillpress.base.text import counted, visible
from skillpress.formats.diff import Change
from skillpress.formats.findings import Finding, Severity
from skillpress.report.findings import ranked
from skillpress.report.quoting import defanged

PER_LEVEL = 10
"""GitHub drops a step's annotations beyond this."""

_LEVELS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}


def annotations(findings: Iterable[Finding], change: Change | None = None) -> Iterator[str]:
    by_level: dict[str, list[str]] = defaultdict(list)
    for problem in change.problems if change else ():
        by_level["error"].append(command("error", problem))
    # A few, so that they leave room for findings. The summary has them all.
    for edit in change.edits[:3] if change else ():
        message = "This file decides how skills are checked, so a maintainer should review it."
        by_level["warning"].append(command("warning", message, file=edit.path, title="Skillpress"))
    for finding in ranked(findings):
        if finding.waived is None and not finding.baselined:
            level = _LEVELS[finding.severity]
            has_room = len(by_level[level]) < PER_LEVEL
            by_level[level].append(_annotation(level, finding) if has_room else "")
    for level in _LEVELS.values():
        lines = by_level[level]
        if len(lines) > PER_LEVEL:
            rest = counted(len(lines) - PER_LEVEL + 1, f"more {level}")
            lines[PER_LEVEL - 1 :] = [command(level, f"{rest}: `skillpress check` lists them.")]
        yield from lines


def _annotation(level: str, finding: Finding) -> str:
    place = {"file": finding.path, "line": finding.line}
    if finding.end_line > finding.line:
        place["endLine"] = finding.end_line
    elif finding.end_column > finding.column:
        place |= {"col": finding.column, "endColumn": finding.end_column}
    message = f"{finding.message.rstrip('.')}. {finding.fix}"
    return command(level, message, **place, title=finding.rule)


def command(name: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{name}{' ' if listed else ''}{listed}::{_data(defanged(message))}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(visible(text)).replace(":", "%3A").replace(",", "%2C").replace("##[", "## [")
