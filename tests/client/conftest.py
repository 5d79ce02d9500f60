import shutil
from types import SimpleNamespace

import pytest

from tests.client.publishing import FIRST, SECOND, Host, Publisher
from tests.support.signing import Key


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """Two signed releases, which no test may change."""
    publisher, key = Publisher(tmp_path_factory.mktemp("releases")), Key()
    first, second = (publisher.publish(files, key) for files in (FIRST, SECOND))
    return SimpleNamespace(first=first, second=second, key=key, repo=publisher.repo.path)


@pytest.fixture
def site(releases, tmp_path):
    """A copy of the first release."""
    return shutil.copytree(releases.first, tmp_path / "site")


@pytest.fixture
def host(releases):
    with Host(releases.first) as server:
        yield server


@pytest.fixture
def publisher(tmp_path):
    return Publisher(tmp_path / "publisher")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder, for a user with an empty home and cache."""
    for name in ("home", "project"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "SKILLPRESS_CATALOG", "SKILLPRESS_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "home"))
    monkeypatch.setenv("SKILLPRESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"
