import os
import sys
from pathlib import Path

import pytest

from tests.browsing import page  # noqa: F401
from tests.installation import SETUPS, Installation
from tests.needs import need

collect_ignore = [] if sys.platform == "win32" else ["windows"]
_SLOWEST = (
    "planted",
    "server/test_failures",
    "any_order",
    "test_every_page",
    "test_same_tables",
    "test_whole",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no core waits for one of them at the end."""
    items.sort(key=lambda item: not item.nodeid.removeprefix("tests/").startswith(_SLOWEST))


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("SIGSTUDY_TEST_DATA")
    need(folder, "real data: set SIGSTUDY_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def svc2004_zip(test_data):
    return test_data / "SVC2004-Task2.zip"


@pytest.fixture(params=SETUPS)
def installation(request, tmp_path):
    """Once on SQLite with message files, and once on PostgreSQL with Redis."""
    with Installation(tmp_path / "installation", request.param) as made:
        yield made
