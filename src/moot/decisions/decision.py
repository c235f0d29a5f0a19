"""A decision as it is stored and exported, whether a run made it or another tool did."""

from typing import Any, Literal, Self

from moot.record.base import Data
from moot.record.record import Record
from moot.record.voices import Dissent

DECISION_FORMAT = 1
RESOLUTION = "resolution"

Fate = Literal["upheld", "reversed", "superseded"]
WITHDRAWN = ("reversed", "superseded", "deprecated", "rejected", "withdrawn", "obsolete")


class Decision(Data):
    format_version: int = DECISION_FORMAT
    id: str
    origin: Literal["run", "deliberators", "adr"]
    title: str
    """The question, or an ADR's title."""
    status: str
    """A run's status, or an ADR's in one lower-case word (`unknown` if it has none)."""
    date: str | None = None
    """ISO 8601: a time in UTC, or a day."""
    outcome: str = ""
    """What was chosen; empty if nothing was."""
    summary: str = ""
    positions: dict[str, str] = {}
    dissent: list[Dissent] = []
    follow_up_of: str | None = None
    review_date: str | None = None
    source: str = ""
    """The file that an ADR was read from."""
    original: dict[str, Any] = {}
    """All that its origin held: a run's record, Deliberators' object, or an ADR's `text` and full `status`."""

    @classmethod
    def of_run(cls, original: dict[str, Any]) -> Self:
        record = Record.model_validate(original)
        chosen = record.recommendation
        summary = (chosen and chosen.summary) or (record.synthesis and record.synthesis.summary) or record.verdict
        ballots = sorted(record.ballots, key=lambda ballot: ballot.round)
        return cls(
            id=record.run_id,
            origin="run",
            title=record.question,
            status=record.status,
            date=record.timings.finished_at or record.timings.started_at,
            outcome=record.title_of(chosen.option) if chosen else "",
            summary=summary,
            positions={ballot.member: ballot.reason for ballot in ballots},
            dissent=record.dissent,
            follow_up_of=record.follow_up_of,
            review_date=record.review_date,
            original=original,
        )

    def record(self) -> Record | None:
        return Record.model_validate(self.original) if self.origin == "run" else None


class Note(Data):
    """Something added later, to a decision or to none. Notes are never changed."""

    decision_id: str | None
    at: str
    kind: str
    body: dict[str, Any]


class Resolution(Data):
    """What happened. It carries the votes, so that track records are read without opening any decision."""

    outcome: Fate
    option: str | None = None
    """The id of the option that proved right, where that is known."""
    text: str = ""
    votes: dict[str, str] = {}
    options: int = 0


class Listing(Data):
    """A decision's line in a list."""

    id: str
    title: str
    status: str
    date: str | None
    outcome: str
    review_date: str | None
    resolution: Fate | None
    forked_from: str | None = None
    """A fork asks "what if", so it is not taken for what the team decided."""

    @property
    def stands(self) -> bool:
        return (self.resolution or self.status) not in WITHDRAWN
