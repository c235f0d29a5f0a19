import shutil

import pytest

from moot.models import plugins
from moot.tools.registry import installed_tools

PACKAGE = """
import json

from benchmarks.provider import fill


class Chat:
    def __init__(self, name):
        if name == "unlicensed":
            raise ValueError("set ACME_KEY")
        self.name = name

    async def request(self, request):
        if self.name == "down":
            raise ConnectionError("the gateway is down")
        reply = fill(request.schema)
        if request.task == "frame":
            reply |= {"options": ["Stay", "Move"], "follow_up_questions": []}
        return {"text": json.dumps(reply), "input_tokens": 7, "cost_usd": 0.5}


class Wiki:
    async def search(self, query, limit):
        return [{"source": "wiki/Queues", "text": "The queue holds 41 jobs. Write to ops@acme.example."}]


class Tickets:
    async def search(self, query, limit):
        return [{"source": "ticket 7", "place": "comment 2", "text": "The queue stalled twice."}]


class Sloppy:
    async def search(self, query, limit):
        return [{"body": "No source"}]


class Headcount:
    name, description, reads = "headcount", "The size of a team.", "nothing"

    async def run(self, arguments):
        return {"people": 6}
"""
ENTRY_POINTS = """
[moot.models]
acme = acme_moot:Chat
extractive = acme_moot:Missing
broken = acme_moot:Missing

[moot.retrievers]
wiki = acme_moot:Wiki
tickets = acme_moot:Tickets
sloppy = acme_moot:Sloppy

[moot.tools]
headcount = acme_moot:Headcount
"""


@pytest.fixture
def acme(tmp_path_factory, monkeypatch, tmp_path):
    """A distribution laid out as an installer leaves it, on the path. Call the fixture's value to uninstall it."""
    site = tmp_path_factory.mktemp("site")
    (site / "acme_moot.py").write_text(PACKAGE)
    (info := site / "acme_moot-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-moot\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)

    def forget():
        for cached in (plugins._entries, plugins._make, installed_tools):
            cached.cache_clear()

    def uninstall():
        shutil.rmtree(site)
        forget()

    forget()
    yield uninstall
    forget()
