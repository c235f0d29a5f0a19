"""Small runs to test the store with."""

import asyncio
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from moot.errors import MootError
from moot.journal.chain import snapshot_digest
from moot.journal.journal import Journal
from moot.journal.redaction import Redactor


def create(store, run_id="run", evidence=()):
    texts = {snapshot_digest(text): text for text in evidence}
    store.create(run_id, f"Question of {run_id}?", {"seed": 7}, texts, texts.__getitem__)


def opened(store, run_id="run", **options):
    return Journal.open(store, run_id, Redactor(), **options)


def giving(result):
    async def perform():
        return result

    return perform


async def never():
    raise AssertionError("This effect must not be performed.")


def finish(store, run_id="run", evidence=()):
    """A start, three calls and a stop."""

    async def run():
        async with opened(store, run_id) as journal:
            for n in (1, 2, 3):
                await journal.effect(f"ballot/{n}", "model", {"n": n}, giving({"vote": "a", "why": "café"}))
            return await journal.stop("done", {"winner": "a", "share": 0.1})

    create(store, run_id, evidence)
    return asyncio.run(run())


def sql(store, *statements):
    with store.transaction() as connection:
        for statement in statements:
            result = connection.execute(sa.text(statement))
        return [tuple(row) for row in result] if result.returns_rows else None


@contextmanager
def fails(code, match=None):
    with pytest.raises(MootError, match=match) as caught:
        yield caught
    assert caught.value.code == code


@contextmanager
def writer_process(location, *arguments):
    command = [sys.executable, Path(__file__).with_name("writer_process.py"), str(location), *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        try:
            yield process
        finally:
            process.kill()


def tell(process, order):
    process.stdin.write(f"{order}\n")


def answer(process):
    return process.stdout.readline().strip()
