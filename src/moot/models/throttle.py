"""Sharing one key's capacity among all runs of a process, whichever thread and event loop they are on."""

import asyncio
import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from moot.models.ports import ChatModel, ChatReply, ChatRequest

FORGET_AFTER_SECONDS = 60.0
_SLOWEST_GROWTH, _FASTEST_GROWTH = 1 / 16, 4.0


class Window:
    """How many calls may be in flight: any number, until a 429 cuts it to those that the provider still holds.

    Each answer then widens it by `growth`. A call above the level of the last cut is a probe: growth doubles when a
    probe is answered and halves when one is refused. At a real limit all probes are refused, so they become rare.
    When 429s come at random most probes are answered, so the window reopens faster than it is cut.
    """

    def __init__(self) -> None:
        self.size = math.inf
        self.last_cut = 0
        self._growth = _FASTEST_GROWTH
        self._credit = 0.0
        self._refused_at = -math.inf

    def refused(self, *, probe: bool, still_in_flight: int) -> None:
        self.size = self.last_cut = int(max(1, min(self.size, still_in_flight)))
        self._refused_at = time.monotonic()
        if probe:
            self._growth = max(_SLOWEST_GROWTH, self._growth / 2)

    def answered(self, *, probe: bool) -> None:
        if probe:
            self._growth = min(_FASTEST_GROWTH, self._growth * 2)
        whole, self._credit = divmod(self._credit + self._growth, 1)
        self.size += whole

    def forget_if_calm(self) -> None:
        if time.monotonic() - self._refused_at > FORGET_AFTER_SECONDS:
            self.size, self.last_cut, self._growth = math.inf, 0, _FASTEST_GROWTH


@dataclass(eq=False)
class Slot:
    turn: asyncio.Future[None]
    granted: bool = False
    probe: bool = False
    refused: bool = False
    """Set by the holder on a 429."""


class Throttle:
    """Admits calls while the window has room. Runs with calls waiting take turns."""

    def __init__(self, most: float = math.inf) -> None:
        self._most = most
        self._window = Window()
        self._in_flight = 0
        self._waiting: OrderedDict[str, deque[Slot]] = OrderedDict()
        self._lock = threading.RLock()

    @asynccontextmanager
    async def slot(self, run_id: str) -> AsyncIterator[Slot]:
        slot = Slot(asyncio.get_running_loop().create_future())
        with self._lock:
            if not self._in_flight:
                self._window.forget_if_calm()
            if not self._waiting and self._has_room():
                self._grant(slot)
                slot.turn.set_result(None)
            else:
                self._waiting.setdefault(run_id, deque()).append(slot)
        try:
            await slot.turn
            yield slot
        finally:
            self._leave(slot, run_id)

    def hold_if_alone(self) -> bool:
        """For a slot's holder: if no other call is in flight, admit none until this slot is left."""
        with self._lock:
            if self._in_flight == 1:
                self._window.refused(probe=False, still_in_flight=0)
            return self._in_flight == 1

    def _has_room(self) -> bool:
        return self._in_flight < min(self._window.size, self._most)

    def _grant(self, slot: Slot) -> None:
        self._in_flight += 1
        slot.granted, slot.probe = True, self._in_flight > self._window.last_cut

    def _leave(self, slot: Slot, run_id: str) -> None:
        with self._lock:
            if not slot.granted:
                self._waiting[run_id].remove(slot)
                if not self._waiting[run_id]:
                    del self._waiting[run_id]
                return
            self._in_flight -= 1
            if slot.refused:
                self._window.refused(probe=slot.probe, still_in_flight=self._in_flight)
            else:
                self._window.answered(probe=slot.probe)
            self._admit_waiting()

    def _admit_waiting(self) -> None:
        while self._waiting and self._has_room():
            run_id, queue = self._waiting.popitem(last=False)
            slot = queue.popleft()
            if queue:
                self._waiting[run_id] = queue
            self._grant(slot)
            slot.turn.get_loop().call_soon_threadsafe(_wake, slot.turn)


def _wake(turn: asyncio.Future[None]) -> None:
    if not turn.cancelled():
        turn.set_result(None)


_throttles: dict[Hashable, Throttle] = {}


def throttle_for(account: Hashable, most: float = math.inf) -> Throttle:
    """The process's one throttle for an address and key."""
    return _throttles.setdefault(account, Throttle(most))


_run_caps: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()


class CappedChat:
    """At most `most` calls of one run at a time, counted over all the models that the run uses."""

    def __init__(self, model: ChatModel, most: int) -> None:
        self._model = model
        self._most = most

    async def request(self, request: ChatRequest) -> ChatReply:
        run = (asyncio.get_running_loop(), request.run_id or id(self), self._most)
        async with _run_caps.setdefault(run, asyncio.Semaphore(self._most)):
            return await self._model.request(request)
