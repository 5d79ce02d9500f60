import json
import subprocess
import sys
import time

import httpx

from tests.support.skills import skill_md
from tests.support.surveys import LEXICAL_ONLY


def test_the_preview_follows_the_working_tree(repo):
    draft = skill_md("d", front="status: draft")
    repo.write({"a/SKILL.md": skill_md("a"), "d/SKILL.md": draft, "skillpress.toml": LEXICAL_ONLY})
    command = [sys.executable, "-m", "skillpress", "serve", repo.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stdout if "Serving" in line).split()[1]
            web = httpx.Client(base_url=address, trust_env=False)

            def ids():
                return [
                    it["id"] for it in json.loads(web.get("api/v1/catalog.json").text)["skills"]
                ]

            assert address.startswith("http://127.0.0.1:")
            assert ids() == ["a"]
            assert web.get("skills/d/").status_code == 200
            assert web.get("", headers={"Host": "rebound.example"}).status_code == 403
            repo.write({"b/SKILL.md": skill_md("b")})
            deadline = time.monotonic() + 120
            while ids() != ["a", "b"] and time.monotonic() < deadline:
                time.sleep(0.2)
            assert ids() == ["a", "b"]
        finally:
            server.terminate()
