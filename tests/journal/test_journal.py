import asyncio

import pytest
import sqlalchemy as sa

from moot.journal.journal import JUST_NOW_SECONDS, NotRecorded, Recording
from tests.journal.helpers import create, fails, giving, never, opened, sql

pytestmark = pytest.mark.anyio

KEY = "sk-ant-" + "a1B2" * 8


async def test_a_held_call_is_never_performed_again(store):
    create(store)
    async with opened(store) as journal:
        assert (store.run("run").status, store.run("run").live) == ("running", True)
        first, twin = await asyncio.gather(
            journal.effect("ask", "model", {"a": 1, "b": 2}, giving({"n": 1})),
            journal.effect("ask", "model", {"b": 2, "a": 1}, never),
        )
    assert (store.run("run").status, store.run("run").live) == ("interrupted", False)
    async with opened(store) as journal:
        assert await journal.effect("ask", "model", {"a": 1, "b": 2}, never) == first == twin
        assert journal.held("ask", {"a": 2, "b": 2}) is journal.held("elsewhere", {"a": 1, "b": 2}) is None
        assert journal.pins == {"seed": 7}


async def test_secrets_are_masked_and_a_replay_still_finds_the_call(store):
    create(store)
    request = {"prompt": f"use {KEY}"}
    async with opened(store) as journal:
        entry = await journal.effect("ask", "model", request, giving({"error": f"bad key {KEY}"}))
    assert entry.result == {"error": "bad key [REDACTED]"}
    assert KEY not in repr(sql(store, "SELECT * FROM entries"))
    recording = Recording(store.entries("run"))
    assert await recording.effect("ask", "model", request, never) == entry
    with pytest.raises(NotRecorded, match="other"):
        await recording.effect("other", "model", request, never)


async def test_failed_calls_are_tried_again_on_resume_but_not_on_replay(store):
    create(store)
    async with opened(store) as journal:
        failed = await journal.effect("ask", "model", {}, giving({"error": "500"}))
        await journal.stop("failed", {}, retry=[failed.key])
    assert Recording(store.entries("run")).held("ask", {}) == failed
    async with opened(store) as journal:
        answered = await journal.effect("ask", "model", {}, giving({"vote": "a"}))
        record = await journal.stop("done", {"z": 1, "head_hash": None, "a": 2})
        assert not store.run("run").live
    assert answered.result == {"vote": "a"}
    assert Recording(store.entries("run")).held("ask", {}) == answered
    assert list(store.record("run").items()) == list(record.items())
    assert record["head_hash"] == store.run("run").head
    async with opened(store):
        pass
    assert store.run("run").status == "done"


async def test_a_stop_and_what_joins_it_are_one_transaction(store):
    def also(connection, record):
        connection.execute(sa.text("UPDATE runs SET question = :hash"), {"hash": record["head_hash"]})
        record["winner"]

    create(store)
    async with opened(store) as journal:
        with pytest.raises(KeyError):
            await journal.stop("done", {}, also=also)
        assert (store.record("run"), store.run("run").question) == (None, "Question of run?")
        record = await journal.stop("done", {"winner": "a"}, also=also)
    assert store.run("run").question == record["head_hash"]
    assert [entry.kind for entry in store.entries("run")] == ["start", "stop"]


async def test_a_result_that_has_arrived_outlives_cancellation(store):
    async def arrive_as_cancelled():
        asyncio.current_task().cancel()
        return {"paid": True}

    async def run():
        async with opened(store) as journal:
            await journal.effect("ask", "model", {}, arrive_as_cancelled)

    create(store)
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(run())
    assert store.entries("run")[1].result == {"paid": True}
    assert store.run("run").status == "interrupted"


async def test_a_cancel_request_stops_the_next_call_once(store):
    create(store)
    async with opened(store) as journal:
        await journal.effect("one", "model", {}, giving({}))
        store.request_cancel("run")
        await journal.effect("one", "model", {}, never)
        await asyncio.sleep(JUST_NOW_SECONDS)
        with fails("cancelled"):
            await journal.effect("two", "model", {}, never)
    async with opened(store) as journal:
        assert (await journal.effect("two", "model", {}, giving({}))).seq == 2


async def test_a_fork_inherits_paid_results_only(store):
    create(store, "parent")
    create(store, "fork")
    effects = [("model", {"n": 1}), ("model", {"error": "500"}), ("clock", {"n": 1})]
    async with opened(store, "parent") as journal:
        for n, (kind, result) in enumerate(effects):
            await journal.effect(str(n), kind, {}, giving(result))
    async with opened(store, "fork", inherit_from="parent") as journal:
        for n, (kind, _) in enumerate(effects):
            await journal.effect(str(n), kind, {}, giving({"n": 2}))
    results = [entry.result for entry in store.entries("fork", after=0)]
    assert results == [{"n": 1, "inherited_from": "parent"}, {"n": 2}, {"n": 2}]
    store.delete("parent")
    async with opened(store, "fork", inherit_from="parent") as journal:
        assert journal.held("0", {}).result == results[0]


async def test_runs_that_share_commits_do_not_share_failures(store):
    async def run(run_id):
        async with opened(store, run_id) as journal:
            await asyncio.gather(*(journal.effect(str(n), "model", {}, giving({"n": n})) for n in range(5)))
            await journal.stop("done", {})
            assert journal.entries == store.entries(run_id)

    ids = [f"run{n}" for n in range(12)]
    for run_id in ids:
        create(store, run_id)
    *done, missing, twice = await asyncio.gather(*map(run, [*ids, "missing", "run0"]), return_exceptions=True)
    assert (done, missing.code, twice.code) == ([None] * 12, "not_found", "busy")
    for run_id in ids:
        store.history(run_id).verify()


async def test_another_hosts_lease_is_taken_only_once_it_expires(store):
    create(store)
    sql(store, "UPDATE runs SET lease_holder = 'far|ns|999999999|1|x', lease_expires = 1e12")
    with fails("busy", "on far"):
        async with opened(store):
            pass
    with fails("busy"):
        store.delete("run")
    sql(store, "UPDATE runs SET lease_expires = 1")
    async with opened(store) as old:
        sql(store, "UPDATE runs SET lease_expires = 1")
        async with opened(store):
            await asyncio.sleep(JUST_NOW_SECONDS)
            with fails("lease_lost"):
                await old.effect("ask", "model", {}, never)
            with fails("lease_lost"):
                await old.stop("done", {})
    assert sql(store, "SELECT epoch, length FROM runs") == [(2, 1)]


@pytest.mark.parametrize("seconds", ["soon", "0", "nan"])
async def test_a_bad_lease_length_is_named(sqlite_store, monkeypatch, seconds):
    monkeypatch.setenv("MOOT_LEASE_SECONDS", seconds)
    with fails("bad_input", seconds):
        async with opened(sqlite_store):
            pass
