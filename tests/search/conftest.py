import pytest

from skillpress.settings.search import DEFAULT_MODEL
from tests.support.indexes import real_model


@pytest.fixture(autouse=True)
def _no_model_folder(monkeypatch):
    monkeypatch.delenv("SKILLPRESS_MODEL", raising=False)


@pytest.fixture
def model():
    real_model()
    return DEFAULT_MODEL


@pytest.fixture(params=["lexical", "hybrid"])
def either_model(request):
    return "none" if request.param == "lexical" else request.getfixturevalue("model")
