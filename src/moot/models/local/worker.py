"""Running blocking work off the event loop, one job at a time in the whole process."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_turn = threading.Lock()


async def in_turn(job: Callable[[threading.Event], T]) -> T:
    """The job is given an event that is set once nobody waits for it, and should then stop.

    Its thread is a daemon, unlike an executor's, so that Ctrl-C need not wait for a download or a load.
    """
    outcome: Future[T] = Future()
    abandoned = threading.Event()

    def work() -> None:
        with _turn:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(job(abandoned))
                except BaseException as error:
                    outcome.set_exception(error)

    threading.Thread(target=work, name="moot-local-model", daemon=True).start()
    try:
        return await asyncio.wrap_future(outcome)
    finally:
        abandoned.set()
