import json
import os
import subprocess

from skillpress.formats import layout
from tests.client.publishing import FIRST, SETTINGS, Host, root_of, skill
from tests.support.tools import require

PLUGIN = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', **skill("charts", "kit/skills")}


def test_the_npm_client_installs_every_usable_skill_from_under_a_sub_path(cli, repo, project):
    program = require("skills")
    repo.commit(FIRST | PLUGIN | skill("wordy", description="Says much. " * 100))
    assert cli("build", repo.path, "--out", project.parent / "site").code == 0
    quiet = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    with Host(project.parent / "site") as host:
        command = [
            program,
            "add",
            host.url,
            "--skill",
            "*",
            "--agent",
            "claude-code",
            "--copy",
            "-y",
        ]
        subprocess.run(
            command, env=os.environ | quiet, check=True, capture_output=True, timeout=120
        )
    shelf = project / ".claude/skills"
    expected = ["charts", "notes", "reports", "slides", "tables", "weather", "wordy"]
    assert sorted(it.name for it in shelf.iterdir()) == expected
    assert (shelf / "tables/references/说明 #1.md").read_text() == "# Widths\n"
    assert (shelf / "tables/logo.png").read_bytes() == FIRST["own/tables/logo.png"]


def test_the_marketplace_pins_each_usable_skill_to_the_commit(publisher, releases):
    address = "https://git.example/anthropics/claude-official-skills"
    settings = f'{SETTINGS}[catalog]\nrepository = "{address}"\n'
    root_skill = {"SKILL.md": skill("whole")["own/whole/SKILL.md"]}
    folder = publisher.publish(FIRST | PLUGIN | root_skill | {"skillpress.toml": settings})
    marketplace = json.loads((folder / layout.MARKETPLACE).read_bytes())
    plugins = {it["name"]: it for it in marketplace["plugins"]}
    assert sorted(plugins) == ["charts", "notes", "reports", "slides", "tables", "weather"]
    assert plugins["tables"]["source"] == {
        "source": "git-subdir",
        "url": address,
        "path": "own/tables",
        "sha": root_of(folder)["commit"],
    }
    assert "version" not in plugins["tables"]
    assert not any(word in marketplace["name"] for word in ("claude", "anthropic", "official"))
    assert not (releases.first / layout.MARKETPLACE).exists()
