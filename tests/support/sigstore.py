"""A Sigstore instance on loopback, and identity tokens like those of GitHub Actions."""

import base64
import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from skillpress.settings.trust import GITHUB_ISSUER
from tests.support.tools import missing, require

WORKFLOW = "https://github.com/acme/skills/.github/workflows/release.yml"
IDENTITY = f"{WORKFLOW}@refs/tags/v1.0.0"


@dataclass
class LocalSigstore:
    trust_config: Path
    """For --trust-config."""
    trust_root: Path

    def job_environment(self, **claims):
        """What GitHub Actions sets for a job that has `id-token: write`."""
        url = json.loads(self.trust_root.read_text())["tlogs"][0]["baseUrl"]
        return {
            "GITHUB_ACTIONS": "true",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{url}/token/{github_token(**claims)}",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "unchecked",
        }


@contextmanager
def local_sigstore(folder):
    command = [require("node"), Path(__file__).with_name("sigstore_server.cjs")]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:
        configuration = server.stdout.readline()
        if not configuration:
            error = server.stderr.read()
            assert "MODULE_NOT_FOUND" in error, error
            missing("@sigstore/mock is not on NODE_PATH; `make tools` installs it")
        instance = LocalSigstore(folder / "trust_config.json", folder / "trusted_root.json")
        instance.trust_config.write_text(configuration)
        instance.trust_root.write_text(json.dumps(json.loads(configuration)["trustedRoot"]))
        yield instance


def github_token(
    repository="acme/skills", ref="refs/tags/v1.0.0", called=None, issuer=GITHUB_ISSUER
):
    """For $SIGSTORE_ID_TOKEN. `called` is a reusable workflow that does the signing."""
    workflow = f"{repository}/.github/workflows/release.yml@{ref}"
    now = int(time.time())
    claims = {
        "iss": issuer,
        "aud": "sigstore",
        "sub": f"repo:{repository}:ref:{ref}",
        "iat": now - 5,
        "exp": now + 600,
        "repository": repository,
        "ref": ref,
        "workflow_ref": workflow,
        "job_workflow_ref": called or workflow,
        "certified_name": f"https://github.com/{called or workflow}",
    }
    parts = (b'{"alg":"RS256","typ":"JWT"}', json.dumps(claims).encode(), b"unchecked")
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
