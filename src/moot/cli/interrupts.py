"""Ctrl-C, during work that can be resumed."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from moot.errors import RunError


@contextmanager
def resumable(how: str, run_id: str | None = None) -> Iterator[None]:
    # Being told to end is the same as Ctrl-C: leases are given up, and the user learns how to go on.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    except KeyboardInterrupt:
        stopped = RunError(f"Interrupted. Continue with {how}.", code="interrupted", run_id=run_id)
        stopped.exit_code = 130
        raise stopped from None
