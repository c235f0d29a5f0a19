import pytest

from moot.journal.store import open_store
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else str(tmp_path / "moot.db")


@pytest.fixture
def store(location):
    store = open_store(location)
    yield store
    store.database.disconnect()


@pytest.fixture
def sqlite_store(tmp_path):
    return open_store(tmp_path / "local.db")
