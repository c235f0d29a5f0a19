"""Real PostgreSQL for tests. Import both `postgres_server` and `postgres_url` where a test needs a database."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import pytest
from sqlalchemy import make_url


def binaries():
    """The folder that holds initdb and pg_ctl, or None."""
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(installed, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def unavailable(reason):
    """CI must not pass by skipping."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_driver():
    try:
        import psycopg
    except ImportError:
        unavailable("psycopg is not installed: install the `postgres` extra")
    return psycopg


class PrivatePostgres:
    """A throwaway server on loopback: `with PrivatePostgres() as server`, then `server.url`."""

    def __init__(self):
        self._binaries = binaries()
        if self._binaries is None:
            unavailable("PostgreSQL's initdb was not found")
        require_driver()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="moot-postgres-"))
        self._account = _unprivileged_account()
        if self._account:
            os.chown(self._folder, self._account["user"], self._account["group"])
        self.port = free_port()
        self.url = f"postgresql://moot@127.0.0.1:{self.port}/postgres"
        self._running = False
        try:
            self._run("initdb", "--username=moot", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self._running:
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        # Without fsync a commit still outlives a crash of the server, which is all that tests do to it.
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)
        self._running = True

    def stop(self, mode="immediate"):
        """The default is a crash: no checkpoint, and no goodbye to clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)
        self._running = False

    def restart(self, mode="immediate"):
        self.stop(mode)
        self.start()

    def _run(self, program, *arguments):
        command = [self._binaries / program, "-D", self._folder / "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, timeout=120, **self._account)
        if done.returncode:
            log = self._folder / "log"
            raise RuntimeError(f"{program} failed: {done.stderr}{log.read_text() if log.exists() else ''}")


def _unprivileged_account():
    """PostgreSQL does not run as root."""
    if not hasattr(os, "geteuid") or os.geteuid():
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


_shared = []


@pytest.fixture(scope="session")
def postgres_server(request):
    """The URL in MOOT_TEST_POSTGRES_URL, or else a private server's."""
    if url := os.environ.get("MOOT_TEST_POSTGRES_URL"):
        return url
    # Pytest makes a new fixture of each import of this one. They share one server.
    if not _shared:
        server = PrivatePostgres().__enter__()
        request.config.add_cleanup(server.__exit__)
        _shared.append(server)
    return _shared[0].url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    server = make_url(postgres_server).set(drivername="postgresql")
    name = f"moot_test_{uuid4().hex}"

    def execute(statement):
        with require_driver().connect(server.render_as_string(hide_password=False), autocommit=True) as connection:
            connection.execute(statement)

    execute(f"CREATE DATABASE {name}")
    yield server.set(database=name).render_as_string(hide_password=False)
    execute(f"DROP DATABASE {name} WITH (FORCE)")
