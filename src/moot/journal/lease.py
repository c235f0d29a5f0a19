"""One writer for each run. Every method that takes a connection is safe to repeat after a lost commit."""

import os
from dataclasses import fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from moot.errors import InputError, MootError, RunError
from moot.journal import processes
from moot.journal.chain import Entry
from moot.journal.schema import entries, runs

DEFAULT_SECONDS = 30
_ENTRY_FIELDS = [field.name for field in fields(Entry)]


class _Now(FunctionElement[float]):
    """Seconds by the database's clock, so that workers' clocks need not agree."""

    type = sa.Double()
    inherit_cache = True


@compiles(_Now)
def _now(element: _Now, compiler: Any, **_: Any) -> str:
    if compiler.dialect.name == "postgresql":
        return "date_part('epoch', clock_timestamp())"
    return "((julianday('now') - 2440587.5) * 86400.0)"


# The holder of a lease that has not expired, else NULL.
HOLDER = sa.case((runs.c.lease_expires > _Now(), runs.c.lease_holder)).label("holder")
RELEASED = {"lease_holder": None, "lease_expires": None}

_THIS_RUN = runs.c.run_id == sa.bindparam("run")
_OUR_EPOCH = runs.c.epoch == sa.bindparam("our_epoch")
_EXPIRY = _Now() + sa.bindparam("seconds", type_=sa.Double)
_LOCK = sa.select(runs.c.epoch, runs.c.lease_holder, HOLDER).where(_THIS_RUN).with_for_update()
_TAKE = runs.update().where(_THIS_RUN).values(lease_expires=_EXPIRY, status="running")
_UPDATE_HELD = runs.update().where(_THIS_RUN, runs.c.lease_holder == sa.bindparam("holder"))
_RENEW = _UPDATE_HELD.values(lease_expires=_EXPIRY)
_ADVANCE = runs.update().where(_THIS_RUN, _OUR_EPOCH, runs.c.head == sa.bindparam("previous"))
_CANCEL_REQUESTED = sa.select(runs.c.cancel_requested).where(_THIS_RUN, _OUR_EPOCH)
_HASH_AT = sa.select(entries.c.hash).where(entries.c.run_id == sa.bindparam("run"), entries.c.seq == sa.bindparam("n"))
_INSERT = entries.insert()


def lease_seconds() -> float:
    text = os.environ.get("MOOT_LEASE_SECONDS", "").strip()
    try:
        if 0.1 <= (seconds := float(text or DEFAULT_SECONDS)) <= 86_400:
            return seconds
    except ValueError:
        pass
    raise InputError(f"MOOT_LEASE_SECONDS is {text!r}. Give a number of seconds from 0.1 to 86400.")


def is_live(holder: str | None) -> bool:
    return holder is not None and not processes.has_died(holder)


def no_such_run(run_id: str) -> InputError:
    return InputError(f"There is no run {run_id!r}. `moot runs` lists them.", code="not_found")


def busy(run_id: str, holder: str) -> RunError:
    return RunError(
        f"Run {run_id} is being written by {processes.describe(holder)}. Wait for it, or stop it with "
        f"`moot runs cancel {run_id}`.",
        code="busy",
        run_id=run_id,
    )


def insert_entry(connection: sa.Connection, run_id: str, entry: Entry) -> None:
    connection.execute(_INSERT, {"run_id": run_id, **{name: getattr(entry, name) for name in _ENTRY_FIELDS}})


class Lease:
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.seconds = lease_seconds()
        self._holder = processes.new_holder()
        self._epoch = -1
        self._cancel_seen = False

    def acquire(self, connection: sa.Connection) -> None:
        row = connection.execute(_LOCK, {"run": self.run_id}).first()
        if row is None:
            raise no_such_run(self.run_id)
        if row.lease_holder == self._holder:
            return
        if is_live(row.holder):
            raise busy(self.run_id, row.holder)
        self._epoch = row.epoch + 1
        taken = {"epoch": self._epoch, "lease_holder": self._holder, "seconds": self.seconds}
        connection.execute(_TAKE, {"run": self.run_id, **taken})

    def renew(self, connection: sa.Connection) -> None:
        connection.execute(_RENEW, {"run": self.run_id, "holder": self._holder, "seconds": self.seconds})

    def check(self, connection: sa.Connection) -> MootError | None:
        """Why no further call should be paid for, if there is a reason."""
        cancel = connection.execute(_CANCEL_REQUESTED, {"run": self.run_id, "our_epoch": self._epoch}).scalar()
        if cancel is None:
            return self._lost()
        if cancel:
            self._cancel_seen = True
            return RunError(f"Run {self.run_id} was cancelled.", code="cancelled", run_id=self.run_id)
        return None

    def is_wanted(self, connection: sa.Connection) -> bool:
        """As `check`, for a caller that will not stop the run, so that a request to cancel is not spent."""
        return connection.execute(_CANCEL_REQUESTED, {"run": self.run_id, "our_epoch": self._epoch}).scalar() is False

    def append(self, connection: sa.Connection, entry: Entry) -> bool:
        """Write the entry if the epoch is still ours. False if an earlier attempt has already committed it."""
        fence = {"run": self.run_id, "our_epoch": self._epoch}
        advance = {**fence, "previous": entry.previous, "head": entry.hash, "length": entry.seq + 1}
        if connection.execute(_ADVANCE, advance).rowcount:
            insert_entry(connection, self.run_id, entry)
            return True
        if connection.execute(_HASH_AT, {"run": self.run_id, "n": entry.seq}).scalar() == entry.hash:
            return False
        if connection.execute(_CANCEL_REQUESTED, fence).scalar() is None:
            raise self._lost()
        raise RunError(
            f"Entry {entry.seq} of run {self.run_id} was not written, because the one before it was not.",
            code="out_of_step",
            run_id=self.run_id,
        )

    def stop(self, connection: sa.Connection, status: str) -> None:
        """Follows `append` in its transaction, which has checked the epoch."""
        connection.execute(runs.update().where(_THIS_RUN), self._parting(status))

    def release(self, connection: sa.Connection, status: str) -> None:
        connection.execute(_UPDATE_HELD, {"holder": self._holder, **self._parting(status)})

    def _parting(self, status: str) -> dict[str, Any]:
        # A request to cancel is spent once it has stopped a writer, so that the run can be resumed.
        spent = {"cancel_requested": False} if self._cancel_seen else {}
        return {"run": self.run_id, "status": status, **RELEASED, **spent}

    def _lost(self) -> RunError:
        return RunError(
            f"This process lost its lease on run {self.run_id}: another has taken the run over, or deleted it. "
            "Nothing more was written.",
            code="lease_lost",
            run_id=self.run_id,
        )
