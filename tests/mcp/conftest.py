import json

import pytest

from tests.support.agent import in_process
from tests.support.panel import MODELS


@pytest.fixture
def project(panel, home, monkeypatch):
    """The current folder, holding `evidence`, with the scripted panel as the user's configured models."""
    (home / "moot.yaml").write_text(json.dumps({"model": MODELS, "checker": "extractive"}))
    folder = panel.evidence.parent
    (folder / ".git").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
async def agent(project):
    async with in_process(project) as connected:
        yield connected
