"""Which catalog a command reads, and hosts and checkouts as they really are."""

import shutil

import pytest

from skillpress.formats import layout
from tests.client.publishing import FIRST, Host, sign
from tests.support.signing import Key

pytestmark = pytest.mark.usefixtures("project")
READERS = [("search", "tables"), ("route", "tables"), ("plan", "tables"), ("verify",)]


@pytest.mark.parametrize("command", READERS)
def test_a_project_reads_the_catalog_that_it_pins_and_holds_it_to_the_pin(cli, site, command):
    assert cli(*command).code == 2
    cli("install", "notes", "--catalog", site)
    assert cli(*command, "--format", "json").json["schema"] == 1
    sign(site, Key())
    refused = cli(*command)
    assert (refused.code, refused.out) == (1, "")


def test_a_catalog_that_was_built_here_comes_before_the_pinned_one(cli, releases, project):
    cli("install", "notes", "--catalog", releases.first)
    shutil.copytree(releases.second, project / "_catalog")
    assert "tables 1.1.0" in cli("plan", "tables").out
    assert ": v1 " in cli("verify", releases.first).out


def test_the_variable_is_for_new_skills_only(cli, releases, publisher, monkeypatch):
    cli("install", "notes", "--catalog", releases.first)
    other = publisher.publish({**FIRST, "README.md": "Another history.\n"})
    monkeypatch.setenv("SKILLPRESS_CATALOG", str(other))
    assert [cli("install", *it).code for it in ([], ["--status"], ["--update"])] == [0, 0, 0]
    assert "is not signed" in cli("install", "tables").err


@pytest.mark.parametrize("answer", [(403, b"<Error/>"), (200, b"\n<!doctype html>")])
def test_a_host_that_never_says_404(cli, site, answer):
    with Host(site) as host:
        host.faults[layout.ROOT_SIGNATURE] = lambda request: request.answer(*answer)
        key = ("--key", site / "signer.pub")
        assert "has no signature" in cli("install", "notes", "--catalog", host.url, *key).err
        outcome = cli("install", "notes", "--catalog", host.url)
        assert (outcome.code, "is not signed" in outcome.err) == (0, True)


def test_line_ends_that_git_converted_are_no_edit(cli, releases, host, project):
    cli("install", "tables", "--catalog", host.url)
    file = project / ".agents/skills/tables/SKILL.md"
    converted = file.read_bytes().replace(b"\n", b"\r\n")
    file.write_bytes(converted + b"Mine.\r\n")
    assert cli("install", "--status").code == 1
    file.write_bytes(converted)
    assert cli("install", "--status").code == 0
    host.folder = releases.second
    assert cli("install", "--update").out.endswith("1 updated.\n")


def test_a_script_is_shown_what_needs_consent(cli, releases):
    refused = cli("install", "weather", "--catalog", releases.first, "--format", "json")
    assert (refused.code, refused.json["applied"]) == (1, False)
    assert "host: api.weather.example" in refused.json["changes"][0]["beyond_tier"]
