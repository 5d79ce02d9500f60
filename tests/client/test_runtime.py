import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillpress import RefusedError, UsageError, open_catalog, run_script
from skillpress.skill.file import File
from skillpress.skill.package import SIGNATURE_FILE, Skill
from tests.client.publishing import SETTINGS, Publisher, skill
from tests.support.signing import PUBLISHER, Key

NEEDS = {"network": "api.a.example", "secrets": "A_TOKEN", "filesystem": "./out"}


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    key = Key()
    files = {"skillpress.toml": f"{SETTINGS}{PUBLISHER}tier = 2\n", "keys/acme.pub": key.public_pem}
    for folder, name in (("own", "ours"), ("other", "verified"), ("other", "anyone")):
        files |= skill(name, folder, **NEEDS) | {f"{folder}/{name}/run.sh": "echo hello\n"}
    files |= skill("silent") | skill("prose", execution="false")
    signed = {it: File(it, files[f"other/verified/{it}"].encode()) for it in ("SKILL.md", "run.sh")}
    signature = key.sign(Skill("other/verified", signed)).files[SIGNATURE_FILE]
    files[f"other/verified/{SIGNATURE_FILE}"] = signature.data
    with open_catalog(Publisher(tmp_path_factory.mktemp("runtime")).publish(files)) as opened:
        yield opened


def test_the_sandbox_gets_a_verified_copy_that_is_gone_afterwards(catalog):
    job, text = run_script(
        catalog, "ours", "run.sh", lambda job: (job, job.script.read_text()), arguments=["-v"]
    )
    assert (text, job.arguments, job.folder.exists()) == ("echo hello\n", ("-v",), False)


@pytest.mark.parametrize(
    ("name", "network", "granted"),
    [
        ("ours", False, ((), ("A_TOKEN",), ("./out",))),
        ("ours", True, (("api.a.example",), ("A_TOKEN",), ("./out",))),
        ("verified", True, ((), (), ())),
        ("silent", True, ((), (), ())),
    ],
)
def test_it_gets_only_what_tier_manifest_and_caller_all_allow(catalog, name, network, granted):
    job = run_script(catalog, name, "SKILL.md", lambda job: job, network=network)
    assert (job.hosts, job.secrets, job.writable) == granted


@pytest.mark.parametrize(
    ("name", "script", "sandbox", "error", "message"),
    [
        ("ours", "run.sh", None, RefusedError, "no sandbox"),
        ("prose", "SKILL.md", pytest.fail, RefusedError, "execution: false"),
        ("anyone", "run.sh", pytest.fail, RefusedError, "has tier 1"),
        ("ours", "../anyone/run.sh", pytest.fail, UsageError, "has no file"),
    ],
)
def test_refusals(catalog, name, script, sandbox, error, message):
    with pytest.raises(error, match=message):
        run_script(catalog, name, script, sandbox)


def test_at_most_four_run_at_once(catalog):
    running, together = [], threading.Barrier(4, timeout=30)

    def sandbox(job):
        running.append(job)
        together.wait()
        time.sleep(0.05)
        count = len(running)
        together.wait()
        running.remove(job)
        return count

    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda _: run_script(catalog, "ours", "run.sh", sandbox), range(8))
        assert max(counts) == 4
