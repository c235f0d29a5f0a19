"""The typed replies that a protocol can ask for, by task, and the situation that each is asked in."""

from typing import Literal

from moot.record.base import Data
from moot.record.evidence import Claim, ClaimKind, Passage, Stance
from moot.record.options import Criterion, NodeKind, Objection, Option, QuestionKind
from moot.record.voices import Ballot, Concern, Severity, Synthesis

NOT_MOVED = "none"
OTHER_TOPIC = "other"


class QuoteDraft(Data):
    passage: str
    quote: str


class ClaimDraft(Data):
    text: str
    kind: ClaimKind
    citations: list[QuoteDraft] = []
    rests_on: list[int] = []
    """For an inference: the positions, from 1, of earlier claims in the same list."""
    option: str | None = None
    stance: Stance = "for"
    criterion: str | None = None


class FrameReply(Data):
    kind: Literal["choice", "open"] = "choice"
    question: str = ""
    options: list[str] = []
    criteria: list[str] = []
    topics: list[str] = []
    domains: list[str] = []
    queries: list[str] = []
    query_against: str = ""
    language: str = "en"
    clear: bool = True
    follow_up_questions: list[str] = []


class BallotReply(Data):
    claims: list[ClaimDraft] = []
    concerns: list[Concern] = []
    reason: str
    option: str | None = None
    confidence: float | None
    moved_by: str = NOT_MOVED


class FindingDraft(Data):
    file: str
    line: int
    quote: str
    severity: Severity
    text: str


class ReviewReply(Data):
    findings: list[FindingDraft] = []
    reason: str
    verdict: Literal["approve", "request_changes"]


class FairnessReply(Data):
    fair: bool
    correction: str = ""


class ExpansionReply(Data):
    children: list[str]


class ProposalReply(Data):
    summary: str
    claims: list[ClaimDraft] = []
    children: list[str] = []


class QueriesReply(Data):
    queries: list[str]
    query_against: str


class ResearchReply(Data):
    claims: list[ClaimDraft]


class ObjectionDraft(Data):
    text: str
    blocking: bool
    claims: list[ClaimDraft] = []


class AttackReply(Data):
    objections: list[ObjectionDraft]


class RebuttalDraft(Data):
    objection: str
    claim: ClaimDraft


class RefinementReply(Data):
    summary: str
    claims: list[ClaimDraft] = []
    rebuttals: list[RebuttalDraft] = []


Task = Literal[
    "frame",
    "ballot",
    "review",
    "synthesis",
    "fairness",
    "expansion",
    "proposal",
    "queries",
    "research",
    "attack",
    "refinement",
]

REPLY_TYPES: dict[Task, type[Data]] = {
    "frame": FrameReply,
    "ballot": BallotReply,
    "review": ReviewReply,
    "synthesis": Synthesis,
    "fairness": FairnessReply,
    "expansion": ExpansionReply,
    "proposal": ProposalReply,
    "queries": QueriesReply,
    "research": ResearchReply,
    "attack": AttackReply,
    "refinement": RefinementReply,
}


class Lens(Data):
    """As much of a persona as it takes to play it."""

    name: str
    domains: list[str] = []
    focus: str = ""
    instructions: str = ""


class CodePart(Data):
    """Consecutive lines of a file under review; `lines[0]` is line `first_line`."""

    file: str
    first_line: int
    lines: list[str]
    changed: list[int] | None = None
    """Under `--diff`, the lines that the change touched."""
    removed: list[tuple[int, str]] = []
    """Under `--diff`, each line that the change took out, after the number of the line that now follows it."""


class Situation(Data):
    """All that one seat may know when it is asked. Prompts are rendered from this and nothing else.

    A player too small for a whole prompt works from these fields instead.
    """

    question: str
    kind: QuestionKind = "choice"
    options: list[Option] = []
    criteria: list[Criterion] = []
    constraints: list[str] = []
    background: list[str] = []
    topics: list[str] = []
    domains: list[str] = []
    """For `frame`: the domains that a team can be drawn from."""
    has_evidence: bool = False
    passages: list[Passage] = []
    lens: Lens | None = None
    seat: int = 0
    seats: int = 1
    round: int = 1
    own_ballot: Ballot | None = None
    ballots: list[Ballot] = []
    """The latest ballots of others, shuffled; their names are blanked unless the step sees all."""
    claims: list[Claim] = []
    """Checked claims: the panel's, or in a tree those of this branch."""
    leader: str | None = None
    """The option that leads, or for an editor the one recommended."""
    verdict: str = ""
    draft: Synthesis | None = None
    branch: Option | None = None
    child_kind: NodeKind | None = None
    most_children: int = 0
    objections: list[Objection] = []
    code: list[CodePart] = []
