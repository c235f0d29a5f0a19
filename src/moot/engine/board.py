"""What a run knows so far. It is rebuilt from the journal every time, and never stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Literal, NamedTuple

from moot.checking.judges import Judgement
from moot.engine.brief import Seat
from moot.record.evidence import Claim, Outline, Passage
from moot.record.gates import AnsweredGate
from moot.record.options import Criterion, Objection, Option, QuestionKind, Score
from moot.record.scoring import ClaimScorer
from moot.record.table import Requirement, Waiver
from moot.record.tally import latest
from moot.record.voices import Abstention, Ballot, Challenge, Finding, Refutation, Synthesis
from moot.table import Table, ruled_out, score
from moot.tasks.frame import MAX_TITLE_CHARACTERS, FrameReply, tidy_names
from moot.tasks.lookup import LookupReply
from moot.tasks.queries import QueriesReply
from moot.tasks.review import ReviewedChunk
from moot.tasks.table import AUTHOR
from moot.text.words import terms


class SeatTurn(NamedTuple):
    """One seat's turn. `retry` holds the journal keys of a failed one, to be tried again if the run stalls."""

    member: str
    round: int
    option: str | None
    outcome: Literal["answered", "declined", "failed"]
    retry: tuple[str, ...] = ()


@dataclass
class Lane:
    """A branch's share of the ids and of the tool budget, fixed by its place and never by its speed."""

    prefix: str = ""
    issued: int = 0
    calls_ahead: int = 0
    calls_inherited: int = 0
    stride: int = 1


@dataclass
class Board:
    """Values are immutable, and dicts only gain or replace keys, so a branch's changes can be told by identity."""

    frame: FrameReply = field(default_factory=FrameReply)
    kind: QuestionKind = "choice"
    criteria: tuple[Criterion, ...] = ()
    constraints: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    clarified: bool = False
    access: Literal["all", "no_web", "deny"] = "all"
    analysts: tuple[Seat, ...] = ()
    editors: tuple[Seat, ...] = ()
    rounds: int = 0
    reweighed: bool = False
    """Weights, inputs or waivers came after the work, so the score decides and not the vote."""
    chosen: str | None = None
    dominant: bool = False
    merged: bool = False
    draft: Synthesis | None = None
    draft_for: str | None = None
    """The option that was recommended when the draft was written."""

    first_answer: str = ""
    advice: str = ""
    """The editors' text, without code's headline."""
    advice_faults: tuple[Claim, ...] = ()
    """Its sentences that were shown wrong."""
    answered_corrections: frozenset[str] = frozenset()
    outlines: tuple[Outline, ...] = ()
    unused: tuple[str, ...] = ()

    stated_table: Table | None = None
    """As the assessor gave it."""
    table: Table | None = None
    """As code worked it out, from the claims as they stand."""
    waivers: tuple[Waiver, ...] = ()
    table_versions: int = 0
    tabled_options: frozenset[str] = frozenset()
    answered_faults: frozenset[str] = frozenset()

    nodes: dict[str, Option] = field(default_factory=dict)
    offered: dict[str, list[str]] = field(default_factory=dict)
    queries: dict[str, QueriesReply] = field(default_factory=dict)
    wanted: dict[tuple[str, str | None], LookupReply] = field(default_factory=dict)
    """By member and branch, their last request to look something up."""
    lookups: dict[tuple[str, str | None], tuple[str, ...]] = field(default_factory=dict)
    shown: dict[str, None] = field(default_factory=dict)
    """The passages that some seat was shown."""
    proposed_options: dict[str, str] = field(default_factory=dict)
    challenges: dict[str, tuple[Challenge, bool]] = field(default_factory=dict)
    """Each with whether it calls for a revision."""
    passages: dict[str, Passage] = field(default_factory=dict)
    found: dict[str, list[str]] = field(default_factory=dict)
    """By branch, the passages that its own searches gave."""
    claims: dict[str, Claim] = field(default_factory=dict)
    checked: dict[str, bool] = field(default_factory=dict)
    advice_verdicts: dict[str, Judgement] = field(default_factory=dict)
    """By sentence, so that a revision pays only for what it changed."""
    objections: dict[str, Objection] = field(default_factory=dict)
    noted_scores: dict[str, float] = field(default_factory=dict)
    ballots: dict[tuple[int, str], Ballot] = field(default_factory=dict)
    corrections: dict[str, str] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    reviewed: dict[str, ReviewedChunk] = field(default_factory=dict)
    looked_up_code: dict[str, None] = field(default_factory=dict)
    """The passages that came from the repository."""
    duplicates: tuple[tuple[str, ...], ...] | None = None
    """Groups of findings that are one problem. None until a model has said."""
    refutations: dict[str, Refutation] = field(default_factory=dict)
    attempts: dict[str, SeatTurn] = field(default_factory=dict)
    abstentions: dict[str, Abstention] = field(default_factory=dict)
    roles: dict[str, Seat] = field(default_factory=dict)
    tool_calls: dict[str, str] = field(default_factory=dict)
    gates: dict[str, AnsweredGate] = field(default_factory=dict)
    notices: dict[str, None] = field(default_factory=dict)

    lane: Lane = field(default_factory=Lane)

    def next_number(self) -> str:
        self.lane.issued += 1
        return f"{self.lane.prefix}{self.lane.issued}"

    def tool_calls_spent(self) -> int:
        """As if parallel branches took turns, so that together they never pass a budget."""
        return self.lane.calls_ahead + (len(self.tool_calls) - self.lane.calls_inherited) * self.lane.stride

    def split(self, count: int) -> list["Board"]:
        """Copies for branches that must not see each other's work."""
        spent, stride = self.tool_calls_spent(), self.lane.stride
        return [
            replace(
                self,
                **{name: dict(value) for name in _SHARED if isinstance(value := getattr(self, name), dict)},  # type: ignore[arg-type]
                lane=Lane(f"{self.next_number()}.", 0, spent + index * stride, len(self.tool_calls), stride * count),
            )
            for index in range(count)
        ]

    def join(self, branches: list["Board"]) -> None:
        """Take in the branches' changes, in their declared order."""
        for name in _SHARED:
            before = getattr(self, name)
            values = [getattr(branch, name) for branch in branches]
            if isinstance(before, dict):
                before.update([(k, v) for value in values for k, v in value.items() if before.get(k, before) is not v])
            else:
                setattr(self, name, next((value for value in reversed(values) if value is not before), before))

    def note(self, notice: str) -> None:
        self.notices[notice] = None

    @property
    def writers(self) -> tuple[Seat, ...]:
        """The editors who write the advice. One who gave a first answer has had their turn."""
        return self.editors[bool(self.first_answer) :]

    @property
    def options(self) -> list[Option]:
        return [node for node in self.nodes.values() if node.parent is None]

    @property
    def standing(self) -> list[Option]:
        return [option for option in self.options if option.fate == "standing"]

    @property
    def contenders(self) -> list[str]:
        """The options that can still win. One that was merely outscored comes back if the scores change."""
        left = (option.id for option in self.options if option.fate in ("standing", "outscored"))
        return [option for option in left if option not in self.ruled_out]

    @property
    def eligible(self) -> list[Option]:
        return [option for option in self.standing if option.id not in self.ruled_out]

    @property
    def ruled_out(self) -> dict[str, list[Requirement]]:
        return ruled_out(self.table) if self.table else {}

    def unknown_requirements(self, option: str | None) -> list[Requirement]:
        """Those that the option is not known to meet, with suspected breaches first."""
        cells = self.table.requirements if self.table else ()
        unknown = (each for each in cells if each.option == option and each.status == "unknown")
        return sorted(unknown, key=lambda each: not each.unconfirmed)

    @property
    def table_faults(self) -> frozenset[str]:
        """Names for the cells that failed or were called wrong."""
        if self.table is None:
            return frozenset()
        failed = (key for key, c in self.claims.items() if c.author == AUTHOR and c.failed and not c.withdrawn)
        void = (f"{m.option}/{m.formula}" for m in self.table.measures if m.formula and m.value is None)
        return frozenset([*failed, *void, *(key for key, (_, wrong) in self.challenges.items() if wrong)])

    def unlisted_options(self) -> list[str]:
        """Those that a member thought better than all listed, less any that repeats another."""
        known = [terms(option.title) for option in self.options]
        titles = []
        for title in tidy_names(self.proposed_options.values(), MAX_TITLE_CHARACTERS):
            words = terms(title)
            if all(3 * len(words & other) < 2 * len(words | other) for other in known):
                titles.append(title)
                known.append(words)
        return titles

    def lineage(self, node: str) -> list[Option]:
        """From the option at the top down to this node."""
        found = self.nodes[node]
        return [*self.lineage(found.parent), found] if found.parent else [found]

    def ballots_of(self, round: int) -> list[Ballot]:
        return [ballot for ballot in self.ballots.values() if ballot.round == round]

    def last_ballots(self) -> list[Ballot]:
        """Those of the last round that was counted, each replaced by its member's second vote if they cast one."""
        voters = {ballot.member for ballot in self.ballots_of(self.rounds)}
        return [ballot for ballot in latest(self.ballots.values()) if ballot.member in voters]

    def stray_voters(self) -> list[str]:
        """Members whose vote went to a ruled-out option, and who can still do something about that."""
        out = self.ruled_out
        declined = {(each.member, each.round) for each in self.attempts.values() if each.outcome == "declined"}
        stray = [b for b in self.last_ballots() if b.option in out and (b.member, b.round + 1) not in declined]
        return [b.member for b in stray if b.round == 1 or (self.contenders and b.round <= max(self.rounds, 2))]

    @property
    def measured(self) -> bool:
        """Whether scores come from the decision table, and not from the claims."""
        return self.table is not None and self.table.measured

    def scores(self, options: Iterable[str]) -> list[Score]:
        if self.table and self.measured:
            return [score(self.table, option, self.criteria) for option in options]
        scorer = self.scorer()
        return [scorer.score(option, self.criteria) for option in options]

    def totals(self, options: Iterable[str]) -> dict[str, float]:
        return {each.option: each.total for each in self.scores(options)}

    def scorer(self) -> ClaimScorer:
        return ClaimScorer(list(self.claims.values()), list(self.objections.values()))

    def set_fate(self, option: str, fate: str, reason: str) -> None:
        self.nodes[option] = self.nodes[option].model_copy(update={"fate": fate, "fate_reason": reason})


_SHARED = [each.name for each in fields(Board) if each.name != "lane"]
