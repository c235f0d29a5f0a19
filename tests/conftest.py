import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from tests.support.panel import scripted_panel

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

PROVIDER_VARIABLES = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "OLLAMA_", "OPENROUTER_", "SEARXNG_", "CLAUDE")
CLOUD_VARIABLES = ("AZURE_", "AWS_", "CLOUD_ML_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own store, and none can see the developer's keys or configuration."""
    for name in list(os.environ):
        if name.startswith((*PROVIDER_VARIABLES, *CLOUD_VARIABLES, "MOOT_")) and not name.startswith("MOOT_TEST_"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MOOT_HOME", str(folder))
    return folder


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def moot(tmp_path):
    """Run the real command, in an empty folder unless told otherwise."""

    def run(*arguments, stdin="", cwd=tmp_path, env=None):
        return subprocess.run(
            [sys.executable, "-m", "moot", *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


@pytest.fixture
def panel(home, tmp_path_factory, monkeypatch):
    with scripted_panel(tmp_path_factory.mktemp("panel"), monkeypatch) as scripted:
        yield scripted
