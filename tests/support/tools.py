"""Outside programs that some tests drive."""

import os
import shutil

import pytest


def require(program):
    """The program's path. Without it the test is skipped, or fails where no skip is allowed."""
    path = shutil.which(program)
    if path is None:
        missing(f"{program} is not on PATH; `make tools` installs it")
    return path


def missing(reason):
    if os.environ.get("SKILLPRESS_TEST_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)
