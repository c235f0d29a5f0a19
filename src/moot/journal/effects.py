"""What the engine needs of a journal, and the read-only twin that a replay runs on."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Protocol

from moot.errors import MootError
from moot.journal.chain import Entry, effect_key
from moot.journal.payload import Json

Perform = Callable[[], Awaitable[Json]]
Guard = Callable[[str], None]
"""Is given the kind of each effect that the journal does not hold, and may raise to keep it from being performed."""


class Effects(Protocol):
    @property
    def pins(self) -> Json:
        """What the first entry fixed for the whole run."""

    @property
    def entries(self) -> Sequence[Entry]:
        """Every entry so far, in order."""

    def held(self, path: str, request: Json) -> Entry | None:
        """The entry that already answers this request at this place in the protocol."""

    async def effect(self, path: str, kind: str, request: Json, perform: Perform) -> Entry:
        """The held entry, or else a new one with the result of `perform`."""

    async def confirm(self) -> None:
        """Raise if the run has been cancelled or taken over, so that nothing more is paid for."""


class NotRecorded(MootError):
    """A replay reached an effect that its journal does not hold."""

    code = "not_recorded"

    def __init__(self, path: str) -> None:
        super().__init__(f"The journal holds no entry for {path}.")
        self.path = path


class Paused(BaseException):
    """Raised by a guard. The calls in flight end and are recorded, and the run is left `queued` for a worker.

    Like a cancellation, it must pass the handlers that turn an error into a journalled result.
    """


def hold(held: dict[str, Entry], entries: Iterable[Entry]) -> dict[str, Entry]:
    """Add entries to an index by key. A stop or retry entry drops the keys that it marks for another try."""
    for entry in entries:
        if entry.kind in ("stop", "retry"):
            for key in entry.result["retry"]:
                held.pop(key, None)
        elif entry.kind != "start":
            held[entry.key] = entry
    return held


class Recording:
    """Answers from the entries alone, and performs nothing."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = list(entries)
        self.pins: Json = entries[0].request
        # The last stop's record was made from the very failures that it marks for another try.
        self._held = hold({}, entries[:-1] if entries[-1].kind == "stop" else entries)

    def held(self, path: str, request: Json) -> Entry | None:
        return self._held.get(effect_key(path, request))

    async def effect(self, path: str, kind: str, request: Json, perform: Perform) -> Entry:
        entry = self.held(path, request)
        if entry is None:
            raise NotRecorded(path)
        return entry

    async def confirm(self) -> None:
        """A recording has no lease to lose."""
