"""Credentials that would be published with the skill."""

from collections.abc import Iterator

from skillpress.gates.prose.texts import text_files
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.gates.secrets import find_secrets
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill

# Made up, and joined here so that no scanner takes this file for a leak.
_MADE_UP = "_".join(("ghp", "Zk3vQ8mT1xLr7NwB5yHd" + "2JcF9sGp4VaE6uKo"))


@Rule(
    id="committed-secret",
    gate="content",
    severity="error",
    title="A credential is committed in the skill",
    why="A catalog publishes every file of a skill, so anyone could take and use the credential.",
    fix="Revoke it, since it stays in git's history, and read it from the environment instead.",
    owasp=("AST04", "AST02"),
    flagged=[Example(files={"config.env": f"GITHUB_TOKEN={_MADE_UP}\n"})],
    passing=[Example(body=f"Set `GITHUB_TOKEN=ghp_{'x' * 36}` to your own token.")],
).on_skill
def committed_secret(skill: Skill, _: Policy) -> Iterator[Hit]:
    for file in skill.analysis(text_files):
        for secret in find_secrets(file.text):
            yield Hit(f"this looks like {secret.kind}", file, secret.start, secret.end)
