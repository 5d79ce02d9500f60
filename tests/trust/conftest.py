import pytest

from tests.support.signing import Key


@pytest.fixture(autouse=True)
def _no_signer_from_outside(monkeypatch):
    for name in ("SKILLPRESS_SIGNING_KEY", "SKILLPRESS_KEY_PASSWORD", "SIGSTORE_ID_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def key():
    return Key()


@pytest.fixture
def key_file(key, tmp_path):
    return key.save(tmp_path / "acme.key")


@pytest.fixture
def checked(cli):
    """Each skill's record, by name."""

    def check(*args):
        return {it["name"]: it for it in cli("check", *args, "--format", "json").json["skills"]}

    return check
