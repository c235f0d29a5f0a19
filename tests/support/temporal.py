"""A real Temporal server and real workers. Import `temporal_server`, `temporal` and `workers` together."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.postgres import free_port, unavailable


def until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return value


@contextmanager
def private_temporal():
    """The address of a throwaway server on loopback."""
    # The second is where .ci/services installs it.
    program = shutil.which("temporal") or shutil.which("/opt/moot-temporal/bin/temporal")
    if program is None:
        unavailable("the `temporal` program was not found")
    port = free_port()
    start = [program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    probe = [program, "operator", "namespace", "describe", "-n", "default", "--address", f"127.0.0.1:{port}"]

    def answers():
        with socket.socket() as client:
            listening = client.connect_ex(("127.0.0.1", port)) == 0
        return listening and subprocess.run(probe, capture_output=True).returncode == 0

    with subprocess.Popen(start, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(answers)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


class WorkerProcess(subprocess.Popen):
    """`moot worker`, with a MOOT_HOME of its own if the store is in PostgreSQL."""

    def __init__(self, *flags, **variables):
        self._folder = tempfile.TemporaryDirectory(prefix="moot-worker-")
        self._log = Path(self._folder.name, "log")
        own_home = {"MOOT_HOME": self._folder.name} if os.environ.get("MOOT_DATABASE_URL") else {}
        with self._log.open("w") as log:
            super().__init__(
                [sys.executable, "-m", "moot", "worker", *flags],
                env=os.environ | own_home | variables,
                cwd=self._folder.name,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    def __exit__(self, *_):
        self.kill()
        self.wait()
        self._folder.cleanup()


@pytest.fixture(scope="session")
def temporal_server():
    """The address in MOOT_TEST_TEMPORAL_ADDRESS, or else a private server's."""
    if find_spec("temporalio") is None:
        unavailable("temporalio is not installed: install the `temporal` extra")
    if address := os.environ.get("MOOT_TEST_TEMPORAL_ADDRESS"):
        yield address
    else:
        with private_temporal() as address:
            yield address


@pytest.fixture
def temporal(home, temporal_server, monkeypatch):
    """Points Moot at the server, with a queue for this test alone."""
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MOOT_TEMPORAL_ADDRESS", temporal_server)
    monkeypatch.setenv("MOOT_TEMPORAL_QUEUE", f"test-{uuid4().hex}")
    return temporal_server


@pytest.fixture
def workers(temporal):
    """`workers(count, *flags, **variables)` starts that many, in the environment as it then is, and lists them."""
    with ExitStack() as started:
        yield lambda count=1, *flags, **variables: [
            started.enter_context(WorkerProcess(*flags, **variables)) for _ in range(count)
        ]
