"""What a seat knows when it is asked something."""

from moot.record.base import Data
from moot.record.evidence import Claim, Outline, Passage
from moot.record.options import Criterion, NodeKind, Objection, Option, QuestionKind
from moot.record.voices import Ballot, Challenge, Finding, Synthesis

NOT_MOVED = "none"
OTHER_TOPIC = "other"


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
    weights_given: bool = False
    """A person set the weights of `criteria`. Otherwise they are the framer's or the protocol's."""
    constraints: list[str] = []
    background: list[str] = []
    topics: list[str] = []
    domains: list[str] = []
    """For `frame`: the domains that a team can be drawn from."""
    must_choose: bool = False
    """For `frame`: the protocol cannot work without options."""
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
    findings: dict[str, Finding] = {}
    """In a review, those to merge or to refute, by id."""

    detailed: bool = False
    """The seats can write at length: positions, workings and advice. False for `local`, `extractive` and older runs."""
    terse: bool = False
    """A limit is tight, so replies should be short."""
    today: str = ""
    outlines: list[Outline] = []
    """What the files hold, for the framer and wherever they are not shown whole."""
    earlier_ballots: list[Ballot] = []
    """Every ballot so far that is in neither `ballots` nor `own_ballot`."""
    own_claims: list[str] = []
    unused: list[str] = []
    """The ids of passages that bear on the question and that no claim cites."""
    table: str = ""
    """The decision table, as text."""
    ruled_out: list[str] = []
    challenges: list[Challenge] = []
    """Those that the table has yet to answer."""
    revote: bool = False
    """The seat's last vote went to an option that is ruled out."""
    tools: dict[str, str] = {}
    """For `lookup`: the descriptions of the tools beyond the evidence, by name."""
    lookups: list[str] = []
    """What this seat has looked up so far, and what came of it."""
    headline: str = ""
    """For an editor: the result, as code will put it before the advice."""
    course: str = ""
    """For an editor: the words of the result, where an opening that keeps them may stand in for `headline`."""
    doubts: list[str] = []
    """For an editor: why the result is not firmer."""
    first_answer: str = ""
    """For an editor: what the first editor wrote from the files alone, until there is `advice`."""
    advice: str = ""
    corrections: list[str] = []
    """What the dissenters and the checker found wrong in `advice`."""
