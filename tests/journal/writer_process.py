"""A second process for tests. It opens the store and the run when told, and waits for orders in mid-call."""

import asyncio
import resource
import sys

from moot.errors import MootError
from moot.journal.journal import Journal
from moot.journal.redaction import Redactor
from moot.journal.store import open_store


def wait(state):
    print(state, flush=True)
    return input()  # This blocks the event loop, which the heartbeat must survive.


async def call():
    return {"text": wait("calling")}


async def bulky_call():
    return {"text": "word " * 4000}


async def write(store):
    async with Journal.open(store, "run", Redactor()) as journal:
        if "fill-disk" in sys.argv:
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
            for wave in range(100):
                await asyncio.gather(*(journal.effect(f"{wave}/{n}", "model", {}, bulky_call) for n in range(3)))
        for n in (1, 2):
            await journal.effect(f"call/{n}", "model", {}, call)
        await journal.stop("done", {"by": "child"})


try:
    wait("ready")
    store = open_store(sys.argv[1])
    if "open-only" not in sys.argv:
        asyncio.run(write(store))
    print("done", "with alembic" if "alembic" in sys.modules else "")
except MootError as error:
    print(error.code)
