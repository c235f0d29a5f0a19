"""Other processes, full disks, damaged files and servers that go away."""

import asyncio
import os
import signal
import socket
import sqlite3
import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from moot.errors import MootError
from moot.journal import database, engines
from moot.journal.store import open_store
from tests.journal.helpers import answer, create, fails, giving, never, opened, sql, tell, writer_process
from tests.support.postgres import PrivatePostgres


def begin(*processes):
    assert [answer(process) for process in processes] == ["ready"] * len(processes)
    for process in processes:
        tell(process, "go")


def test_two_first_opens_at_once(location):
    with writer_process(location, "open-only") as one, writer_process(location, "open-only") as other:
        begin(one, other)
        assert sorted([answer(one), answer(other)]) == ["done", "done with alembic"]


def test_of_two_processes_racing_for_a_run_one_wins(store, location):
    create(store)
    with writer_process(location) as one, writer_process(location) as other:
        begin(one, other)
        by_answer = {answer(one): one, answer(other): other}
        assert set(by_answer) == {"calling", "busy"}
        tell(by_answer["calling"], "first\nsecond")
        assert by_answer["calling"].stdout.read().split() == ["calling", "done"]
    assert (store.run("run").status, store.run("run").length) == ("done", 4)
    store.history("run").verify()


@pytest.mark.anyio
async def test_a_killed_holder_is_replaced_at_once(store, location, monkeypatch):
    monkeypatch.setenv("MOOT_LEASE_SECONDS", "3600")
    create(store)
    with writer_process(location) as process:
        begin(process)
        tell(process, "paid for")
        assert [answer(process), answer(process)] == ["calling", "calling"]
        assert store.run("run").live
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its parent has not even reaped it.
        assert not store.run("run").live
        async with opened(store) as journal:
            assert (await journal.effect("call/1", "model", {}, never)).result == {"text": "paid for"}


@pytest.mark.anyio
async def test_a_frozen_holder_wakes_and_writes_nothing(store, location, monkeypatch):
    def wait_for_heartbeat():
        before = sql(store, "SELECT lease_expires FROM runs")
        for _ in range(2000):
            if sql(store, "SELECT lease_expires FROM runs") != before:
                return
            time.sleep(0.02)
        pytest.fail("The lease was not renewed while the event loop was blocked.")

    monkeypatch.setenv("MOOT_LEASE_SECONDS", "0.5")
    create(store)
    with writer_process(location) as process:
        begin(process)
        assert answer(process) == "calling"
        wait_for_heartbeat()
        with store.transaction() as connection:  # So that it does not freeze with the lock in hand.
            connection.execute(sa.text("UPDATE runs SET status = status"))
            process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        while store.run("run").live:
            await asyncio.sleep(0.05)
        monkeypatch.delenv("MOOT_LEASE_SECONDS")
        async with opened(store) as journal:
            process.send_signal(signal.SIGCONT)
            tell(process, "too late")
            assert answer(process) == "lease_lost"
            assert (store.run("run").status, store.run("run").live, store.run("run").length) == ("running", True, 1)
            await journal.stop("done", {"by": "successor"})
    store.history("run").verify()


@pytest.mark.anyio
async def test_a_full_disk_is_named_and_the_run_resumes(sqlite_store):
    create(sqlite_store)
    with writer_process(sqlite_store.name, "fill-disk") as process:
        begin(process)
        assert answer(process) == "store_full"
    assert sql(sqlite_store, "PRAGMA integrity_check") == [("ok",)]
    async with opened(sqlite_store) as journal:
        assert journal.held("0/0", {})
        await journal.stop("done", {})


def test_a_locked_store_is_named_and_can_still_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.05)
    store = open_store(tmp_path / "moot.db")
    with closing(sqlite3.connect(store.name)) as other:
        other.execute("BEGIN IMMEDIATE")
        with fails("store_locked"):
            create(store)
        assert store.runs() == []
    create(store)


def test_files_that_are_not_our_store_are_left_untouched(tmp_path):
    (tmp_path / "notes.db").write_text("not a database\n" * 100)
    with closing(sqlite3.connect(tmp_path / "newer.db")) as newer:
        newer.executescript("CREATE TABLE moot_format (version_num); INSERT INTO moot_format VALUES ('0099')")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, code in [("notes.db", "store_corrupt"), ("newer.db", "store_newer"), ("notes.db/x.db", "store_failed")]:
        with fails(code, name):
            open_store(tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "url",
    [
        "postgres://me:hunter2@127.0.0.1:{port}/moot",
        "postgresql://me@127.0.0.1:{port}/moot?password=hunter2",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/moot",
        "postgresql://127.0.0.1:hunter2",
        "mysql://me:hunter2@127.0.0.1:{port}/moot",
    ],
)
def test_no_error_shows_a_password(url, monkeypatch):
    monkeypatch.setattr(database, "FIRST_CONNECT_SECONDS", 0)
    with socket.socket() as unanswering, pytest.raises(MootError) as caught:
        unanswering.bind(("127.0.0.1", 0))
        open_store(url.format(port=unanswering.getsockname()[1]))
    assert caught.value.code in ("store_unreachable", "bad_input", "missing_dependency")
    assert "hunter2" not in caught.value.message


@pytest.mark.anyio
@pytest.mark.parametrize("committed", [True, False])
async def test_a_commit_whose_answer_is_lost_is_not_doubled(postgres_url, monkeypatch, committed):
    import psycopg

    store = open_store(postgres_url)
    real_commit, commits = psycopg.Connection.commit, []

    def every_other_answer_lost(connection):
        commits.append(connection)
        if len(commits) % 2 == 0 or committed:
            real_commit(connection)
        if len(commits) % 2:
            raise psycopg.OperationalError("server closed the connection unexpectedly")

    def also(connection, record):
        connection.execute(sa.text("INSERT INTO decision_notes (at, kind, body) VALUES ('now', 'once', '{}')"))

    with monkeypatch.context() as patch:
        patch.setattr(psycopg.Connection, "commit", every_other_answer_lost)
        create(store, evidence=["text"])
        async with opened(store) as journal:
            await journal.effect("ask", "model", {}, giving({}))
            await journal.stop("done", {}, also=also)
    assert len(commits) >= 8
    assert [entry.kind for entry in store.entries("run")] == ["start", "model", "stop"]
    assert sql(store, "SELECT epoch, kind FROM runs, decision_notes") == [(1, "once")]


@pytest.mark.anyio
async def test_a_server_crash_is_ridden_out_but_not_for_ever(monkeypatch):
    async def run(run_id, restart):
        calls = []

        async def perform():
            calls.append(None)
            await asyncio.sleep(0.01)
            return {}

        async with opened(store, run_id) as journal:
            while not restart.done():
                await journal.effect(str(len(calls)), "model", {}, perform)
            await journal.effect("last", "model", {}, perform)
            await journal.stop("done", {})
        assert len(store.entries(run_id)) == len(calls) + 2
        store.history(run_id).verify()

    with PrivatePostgres() as server:
        store = open_store(server.url)
        for run_id in "abc":
            create(store, run_id)
        restart = asyncio.create_task(asyncio.to_thread(server.restart))
        await asyncio.gather(restart, *(run(run_id, restart) for run_id in "abc"))
    monkeypatch.setattr(database, "RECONNECT_SECONDS", 0.1)
    with fails("store_unreachable"):
        store.runs()
