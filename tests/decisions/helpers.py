from moot.decisions.store import keep
from moot.record.record import Timings
from tests.support.records import decided


def finish(decisions, *records):
    with decisions.store.transaction() as connection:
        for record in records:
            keep(connection, record.model_dump(mode="json"))


def asked(id, question, day="2026-03-10", **changes):
    return decided(run_id=id, question=question, timings=Timings(started_at=f"{day}T09:00:00+00:00"), **changes)
