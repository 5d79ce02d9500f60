"""Labelled queries: those that skills ship, and JSON Lines files of them."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from skillpress.base.errors import UsageError
from skillpress.skill.package import Skill

_QUERY_KEYS = ("query", "prompt", "question")
_LIST_KEYS = ("evals", "cases", "tests", "queries")
_TEST_FOLDERS = {"evals", "eval"}
_TEST_NAME = re.compile(r"(?<![a-z])(?:eval|trigger)s?(?![a-z])")


class TriggerTest(msgspec.Struct, frozen=True):
    query: str
    expected: tuple[str, ...] = ()
    """Names or ids, any of which is right. If there are none, this is a negative test."""
    owner: str | None = None
    """The id of the skill that ships it. A negative test keeps that skill away, or else all."""


def is_test_file(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    is_named_so = "/" not in folder and _TEST_NAME.search(name) is not None
    return name.endswith((".json", ".jsonl")) and (folder in _TEST_FOLDERS or is_named_so)


def trigger_tests(
    skill: Skill, unreadable: Callable[[str], object] = lambda _: None
) -> list[TriggerTest]:
    """`unreadable` is given the path of each test file that is not JSON."""
    tests: dict[str, TriggerTest] = {}
    for file in (skill.files[path] for path in skill.files if is_test_file(path)):
        texts = file.text.split("\n") if file.path.endswith("l") else [file.text]
        try:
            documents = [msgspec.json.decode(text) for text in texts if text.strip()]
        except (msgspec.DecodeError, RecursionError):
            unreadable(skill.repository_path(file.path))
            continue
        for case in (case for document in documents for case in cases_in(document)):
            if test := _shipped(case, skill):
                tests.setdefault(test.query, test)
    return list(tests.values())


def cases_in(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict):
        lists = (document[key] for key in _LIST_KEYS if isinstance(document.get(key), list))
        document = next(lists, [document])
    return [case for case in document if isinstance(case, dict)] if type(document) is list else []


def query_of(case: dict[str, Any]) -> str | None:
    return next((case[key] for key in _QUERY_KEYS if isinstance(case.get(key), str)), None)


def _names(value: object) -> tuple[str, ...]:
    return tuple(v for v in (value if isinstance(value, list) else [value]) if v and type(v) is str)


def _shipped(case: dict[str, Any], skill: Skill) -> TriggerTest | None:
    if not (query := query_of(case)):
        return None
    named = _names(case.get("expected_skill", skill.name))
    expected = tuple(skill.id if n in (skill.name, skill.folder_name) else n for n in named)
    if case.get("should_trigger") is False:
        expected = tuple(name for name in expected if name != skill.id)
    elif case.get("should_trigger") is True:
        expected = expected or (skill.id,)
    also = _names(case.get("acceptable_skills")) if expected else ()
    return TriggerTest(query, (*expected, *also), skill.id)


def json_lines(data: bytes, name: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each line's query, its other fields and its place. Blank lines are passed over."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{name} is not UTF-8 text", "Save it as UTF-8.") from error
    hint = 'Write one object a line, such as {"query": "merge two PDFs"}.'
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = msgspec.json.decode(line, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise UsageError(f"{name}, line {number}: {error}", hint) from error
        if (query := query_of(case)) is None:
            raise UsageError(f'{name}, line {number}: there is no "query" string', hint)
        yield query, case, f"{name}, line {number}"


def read_labelled(path: Path) -> list[TriggerTest]:
    return [test for line in json_lines(path.read_bytes(), str(path)) for test in labelled(*line)]


def labelled(query: str, case: dict[str, Any], place: str) -> list[TriggerTest]:
    label = case.get("expected", case.get("expected_skill", False))
    expected = _names(label)
    if label not in (None, "", list(expected), *expected):
        raise UsageError(
            f'{place}: "expected" must be a skill, a list of skills, or null',
            "null or [] means that no skill should be invoked.",
        )
    if case.get("should_trigger") is False and expected:
        return [TriggerTest(query, (), name) for name in expected]
    return [TriggerTest(query, expected)]
