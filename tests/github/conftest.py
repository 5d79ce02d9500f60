import pytest

from tests.support.github_api import serving


@pytest.fixture
def hub(repo):
    with serving(repo) as stand_in:
        yield stand_in
