"""What a case can expect of its run, under the names that Delibera's suites use."""

from collections.abc import Callable, Iterator, Mapping

from moot.record.record import Record


def _objections(record: Record, status: str, *, blocking: bool) -> int:
    return sum(objection.blocking == blocking and objection.status == status for objection in record.objections)


MEASURES: dict[str, Callable[[Record], int]] = {
    "supported_claims_count": lambda record: sum(claim.status == "supported" for claim in record.claims),
    "weak_claims_count": lambda record: sum(claim.status == "weak" for claim in record.claims),
    "unsupported_claims_count": lambda record: sum(claim.failed for claim in record.claims),
    "key_claims_count": lambda record: len(record.deciding_claims),
    "evidence_count": lambda record: len(record.passages),
    "blocking_objections_open": lambda record: _objections(record, "open", blocking=True),
    "blocking_objections_accepted": lambda record: _objections(record, "accepted", blocking=True),
    "nonblocking_objections_open": lambda record: _objections(record, "open", blocking=False),
    "total_tool_calls": lambda record: record.usage.tool_calls,
}
BOUNDS = [f"{side}_{name}" for name in MEASURES for side in ("min", "max")]


def measures_of(record: Record) -> dict[str, int]:
    return {name: measure(record) for name, measure in MEASURES.items()}


def unmet(expected: Mapping[str, int], measures: Mapping[str, int], *, aborted: bool) -> Iterator[str]:
    """A sentence for each expectation that does not hold. Unless a case says otherwise, an abort is one."""
    if aborted != expected.get("run_aborted", False):
        yield "The run was aborted." if aborted else "The run was expected to abort, and did not."
    for bound in BOUNDS:
        side, _, name = bound.partition("_")
        if bound not in expected:
            continue
        if side == "min" and measures[name] < expected[bound]:
            yield f"{name} is {measures[name]}, expected at least {expected[bound]}."
        if side == "max" and measures[name] > expected[bound]:
            yield f"{name} is {measures[name]}, expected at most {expected[bound]}."
