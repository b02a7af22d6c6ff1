import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def need():
    """need(found, what) skips the test where something is missing, and fails it in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def data(need):
    need(DATA.is_dir(), "the real frames in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def command():
    """command("scan", ..., status=0) runs capsight as a user does, and checks how it ends."""

    def run(*arguments, status=0, **options):
        call = [sys.executable, "-m", "capsight", *map(str, arguments)]
        result = subprocess.run(call, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run
