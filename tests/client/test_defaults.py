"""Which catalog a command reads, and hosts and checkouts as they really are."""

import json
import os
import shutil

import pytest

from skillpress.formats import layout
from tests.client.publishing import FIRST, SETTINGS, Host, sign, skill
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


def test_an_installed_skill_names_its_own_catalog(cli, releases, publisher, project, monkeypatch):
    other = publisher.publish({"skillpress.toml": SETTINGS, **skill("maps"), **skill("charts")})
    cli("install", "notes", "--catalog", releases.first)
    cli("install", "maps", "--catalog", other)
    assert "name a catalog" in cli("install", "charts").err
    with monkeypatch.context() as patch:
        patch.setenv("SKILLPRESS_CATALOG", str(other))
        assert cli("install", "notes", "--agent", "cursor").code == 0
    cli("install", "--remove", "notes")
    assert cli("install", "charts").code == 0


def test_a_catalog_beside_the_project_is_found_in_a_teammates_clones(
    cli, site, project, tmp_path, monkeypatch
):
    cli("install", "notes", "--catalog", "../site")
    cli("install", "notes", "--repin")
    theirs = shutil.copytree(project, tmp_path / "teammate/project")
    site.rename(tmp_path / "teammate/site")
    monkeypatch.chdir(theirs)
    assert cli("install", "--status").out == "notes: current\n"


def test_a_skill_that_a_teammate_removed_is_pointed_out(cli, releases, project):
    cli("install", "notes", "--catalog", releases.first)
    without = (project / "skillpress.lock").read_bytes()
    cli("install", "tables")
    (project / "skillpress.lock").write_bytes(without)
    shutil.copytree(project / ".agents/skills/notes", project / ".agents/skills/mine")
    said = "note: .agents/skills/tables is no longer in the lock. Delete it if it is unwanted.\n"
    assert (cli("install").err, cli("install", "--status").err) == (said, said)


def test_a_cache_that_cannot_be_written_names_its_setting(cli, releases, tmp_path):
    (tmp_path / "cache").write_text("")
    assert "Set SKILLPRESS_CACHE" in cli("install", "notes", "--catalog", releases.first).err


@pytest.fixture
def plugins(publisher):
    files = {"skillpress.toml": SETTINGS}
    for plugin, names in (("office", "brief slides"), ("legal", "brief")):
        files[f"{plugin}/.claude-plugin/plugin.json"] = json.dumps({"name": plugin})
        for name in names.split():
            files |= skill(name, f"{plugin}/skills", f"For {plugin} work.\n", network="a.example")
    return publisher.publish(files)


def test_an_id_may_be_a_pattern(cli, plugins):
    outcome = cli("install", "office/*", "--catalog", plugins, "--allow", "office/*")
    assert outcome.out.endswith("2 installed.\n")
    assert cli("install", "--remove", "*").out.endswith("2 removed.\n")


@pytest.mark.parametrize(
    ("wanted", "says"),
    [("*/brief", "would both go in the folder brief"), ("slid", "Did you mean slides?")],
)
def test_a_mistaken_choice_is_explained(cli, plugins, wanted, says):
    outcome = cli("install", wanted, "--catalog", plugins)
    assert (outcome.code, says in outcome.err) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_a_lost_mode_is_named_since_git_may_show_no_change(cli, releases, project):
    cli("install", "tables", "--catalog", releases.first)
    (project / ".agents/skills/tables/scripts/align.sh").chmod(0o644)
    assert "scripts/align.sh no longer executable" in cli("install", "--status").out
