"""Realistic records, built by hand, for whatever draws or stores them. Each builder takes fields to change."""

from moot.record.evidence import Citation, Claim, Passage, SkippedFile
from moot.record.gates import Answer, AnsweredGate, Gate
from moot.record.options import Cell, Criterion, Hinge, Objection, Option, Score, Sensitivity, Unknown, WeightFlip
from moot.record.record import Failure, ModelUse, Recommendation, Record, Timings, Usage
from moot.record.voices import (
    Abstention,
    Ballot,
    Concern,
    Dissent,
    FileReview,
    Finding,
    Member,
    Shift,
    Signal,
    Synthesis,
)

DISSENT = "We'll outgrow 1,800 jobs/s by Q3 (growth is ~12% a month); job_queue can't be sharded & nobody has tried."
BENCHMARK = Passage.at("benchmark.md", "lines 3-4", "PostgreSQL sustained 1,800 jobs/s. Peak load is 420 jobs/s.")
INCIDENT = Passage.at("incident.md", "lines 7-8", "Redis lost 312 jobs in the failover of 4 March.")
COSTS = Passage.at("costs.md", "line 5", "A managed Redis cluster costs $610 a month.")
TIMINGS = Timings(started_at="2026-03-10T09:30:00+00:00", finished_at="2026-03-10T09:31:12+00:00")


def cite(passage, quote):
    start = passage.text.find(quote)
    span = (start, start + len(quote)) if start >= 0 else None
    return Citation(source=passage.source, quote=quote, passage=passage.id, place=passage.place, span=span)


def fact(id, text, passage, quote, **fields):
    fields = {"author": "Occam", "status": "supported", "option": "stay", **fields}
    return Claim(id=id, text=text, kind="fact", citations=[cite(passage, quote)], **fields)


def ballot(member, option, reason, round=1, confidence=0.8, **fields):
    return Ballot(
        member=member, round=round, sealed=round == 1, option=option, confidence=confidence, reason=reason, **fields
    )


def seat(name, domain, model="openai:gpt-test", role="analyst"):
    return Member(name=name, role=role, model=model, domains=[domain], reason=f"covers {domain}")


def _base(**fields):
    defaults = {
        "run_id": "3f2a9c41d07b",
        "question": "Should we move our job queue from PostgreSQL to Redis?",
        "options": [Option(id="stay", title="Stay on PostgreSQL"), Option(id="move", title="Move to Redis")],
        "timings": TIMINGS,
        "head_hash": "ab12" * 16,
    }
    return Record(**{**defaults, **fields})


def decided(**changes):
    """A panel of five: one shift by evidence, one by conformity, one dissenter, one abstention, one failed claim."""
    lost = "Redis lost 312 jobs"
    record = _base(
        status="decided",
        verdict="3 of 4 votes went to Stay on PostgreSQL.",
        recommendation=Recommendation(
            option="stay",
            summary="Keep the queue where it is: it handles four times today's peak, and Redis has lost jobs before.",
            firmness="moderate",
            decided_by="vote",
            caveats=["One member dissents.", "One vote moved by conformity."],
        ),
        criteria=[Criterion(name="reliability", weight=0.6), Criterion(name="throughput", weight=0.4)],
        opening_tally={"stay": 1, "move": 3},
        final_tally={"stay": 3, "move": 1},
        supported_by=["Occam", "Fowler", "Linus"],
        dissent=[Dissent(member="Taleb", text=DISSENT, option="move", flags=["c4 is contradicted by its source"])],
        abstained=[Abstention(member="Schneier", cause="timeout: no reply in 120 s", round=1)],
        ballots=[
            ballot("Occam", "stay", "Nothing is broken.", concerns=[Concern(topic="loss", text="Jobs could be lost.")]),
            ballot("Fowler", "move", "A queue should be a queue."),
            ballot("Linus", "move", "It is faster."),
            ballot("Taleb", "move", "Growth will break it."),
            ballot("Occam", "stay", "There is four times the headroom that we need.", 2, 0.9),
            ballot("Fowler", "stay", "The lost jobs outweigh the tidier design.", 2, moved_by="c2"),
            ballot("Linus", "stay", "Fine, leave it.", 2, 0.6),
            ballot("Taleb", "move", DISSENT, 2, 0.7),
        ],
        shifts=[
            Shift(member="Fowler", round=2, before="move", after="stay", moved_by="c2", conformity=False),
            Shift(member="Linus", round=2, before="move", after="stay", moved_by=None, conformity=True),
        ],
        claims=[
            fact("c1", "PostgreSQL sustains 1,800 jobs/s.", BENCHMARK, "PostgreSQL sustained 1,800 jobs/s"),
            fact("c2", "Redis lost 312 jobs in a failover.", INCIDENT, lost, option="move", stance="against"),
            fact("c3", "Redis lost 312 jobs in a failover.", INCIDENT, lost, option="move", stance="against",
                 author="Fowler"),
            fact("c4", "Peak load is 50,000 jobs/s.", BENCHMARK, "Peak load is 420 jobs/s", author="Taleb",
                 status="contradicted", option="move", reason="The source says 420, not 50,000."),
            Claim(id="c5", text="There is room to grow.", kind="inference", author="Occam", status="weak",
                  rests_on=["c1"], option="stay"),
        ],
        deciding_claims=["c1", "c2"],
        passages=[BENCHMARK, INCIDENT, COSTS],
        scores=[
            Score(option="stay", merit=0.6, adjustments={"evidence_coverage": 0.05}, total=0.65, cells=[
                Cell(criterion="reliability", value=0, claims=[]),
                Cell(criterion="throughput", value=0.5, claims=["c1"]),
            ]),
            Score(option="move", merit=0.35, adjustments={"failed_claims": -0.05}, total=0.3, cells=[
                Cell(criterion="reliability", value=-0.5, claims=["c2"]),
                Cell(criterion="throughput", value=0, claims=[]),
            ]),
        ],
        sensitivity=Sensitivity(
            hinges=[Hinge(claims=["c2", "c3"], to=None, by="vote")],
            unknown=Unknown(text="How fast is the load growing?", experiment="Plot a year of daily peaks."),
        ),
        synthesis=Synthesis(
            summary="Keep the queue where it is.",
            landscape="Everyone agrees that today's load fits. The question is how long that lasts.",
            tensions=["Headroom now against growth later."],
            blind_spots=["Nobody costed the migration."],
            action_items=["Alert when the peak passes 1,000 jobs/s."],
        ),
        evidence=["examples/job-queue"],
        skipped=[SkippedFile(source="diagram.png", reason="not a text format")],
        preset="balanced",
        checker="local",
        members=[
            seat("Occam", "simplicity"),
            seat("Fowler", "architecture"),
            seat("Linus", "performance", "anthropic:claude-test"),
            seat("Taleb", "risk", "anthropic:claude-test"),
            seat("Schneier", "security"),
            seat("De Samenvatter", "plain language", role="editor"),
        ],
        models=[
            ModelUse(spec="openai:gpt-test", family="gpt", calls=7),
            ModelUse(spec="anthropic:claude-test", family="claude", calls=5),
        ],
        model_families=2,
        usage=Usage(calls=12, input_tokens=14200, output_tokens=2310, cached_tokens=6000, cost_usd=0.0712),
        review_date="2026-09-06",
    )  # fmt: skip
    return record.model_copy(update=changes)


def tree(**changes):
    """Three options, one vetoed and one outscored, with sub-branches, objections, gates and a weight flip."""
    panel = decided()
    options = [
        Option(id="stay", title="Stay on PostgreSQL", proposal="Partition the jobs table by day."),
        Option(id="move", title="Move to Redis", fate="outscored", fate_reason="It scored 0.30 against 0.65."),
        Option(id="kafka", title="Adopt Kafka", fate="vetoed", fate_reason="Vetoed at the scope gate."),
    ]
    scope = Gate(id="scope", kind="scope", prompt="Are these the options?", choices=["approve", "abort"])
    signoff = Gate(id="signoff", kind="signoff", prompt="Sign this off?", choices=["approve", "abort"])
    fields = {
        "protocol": "tree",
        "preset": "",
        "verdict": "Stay on PostgreSQL scored 0.65 against 0.30.",
        "recommendation": panel.recommendation.model_copy(
            update={"decided_by": "score", "firmness": "tentative", "caveats": ["A blocking objection is open."]}
        ),
        "options": options,
        "branches": [Option(id="stay.1", title="Table bloat", kind="risk", parent="stay")],
        "objections": [
            Objection(id="o1", option="stay", text="Vacuum stalls the queue under load.", blocking=True),
            Objection(id="o2", option="move", text="Nobody here runs Redis.", blocking=True, status="accepted",
                      accepted_by="operator"),
        ],
        "sensitivity": Sensitivity(
            weight_flip=WeightFlip(to="move", weights={"reliability": 0.25, "throughput": 0.75}, moved=0.35),
            hinges=[Hinge(claims=["c1"], to="move", by="score")],
        ),
        "gates": [
            AnsweredGate(gate=scope, answer=Answer(veto=["kafka"], by="agent", name="planner-bot")),
            AnsweredGate(gate=signoff, answer=Answer(by="yes")),
        ],
        "members": [Member(name=role, role=role, model="extractive") for role in ("planner", "proposer", "redteam")],
        "models": [ModelUse(spec="extractive", family="extractive", calls=14, note="No language model took part.")],
        "model_families": 1,
        "synthesis": None,
        "opening_tally": {},
        "final_tally": {},
        **{name: [] for name in ("ballots", "shifts", "dissent", "abstained", "supported_by")},
    }  # fmt: skip
    return panel.model_copy(update={**fields, **changes})


def council(**changes):
    signal = Signal(
        topic="data loss",
        members=["Occam", "Fowler", "Linus"],
        domains=["simplicity", "architecture"],
        texts=["Jobs could be lost.", "A failover drops work.", "Nothing is written to disk."],
    )
    return decided(**{"protocol": "council", "signals": [signal], **changes})


def tied(**changes):
    tally = {"stay": 2, "move": 2}
    verdict = "The vote is tied, 2 to 2, between Stay on PostgreSQL and Move to Redis."
    fields = {"status": "no_consensus", "recommendation": None, "final_tally": tally, "verdict": verdict}
    return decided(**{**fields, "sensitivity": None, "supported_by": [], "deciding_claims": [], **changes})


def waiting(**changes):
    gate = Gate(id="tie", kind="tradeoff", prompt="The vote is tied. Which one?", choices=["stay", "move", "abort"])
    return tied(**{"status": "waiting", "gate": gate, "synthesis": None, **changes})


def failed(**changes):
    error = Failure(code="no_quorum", message="Only 0 of 5 members voted: the provider refused the key.")
    return _base(status="failed", error=error).model_copy(update=changes)


def open_question(**changes):
    ballots = [
        ballot("Occam", None, "Start with one page.", concerns=[Concern(topic="upkeep", text="Pages go stale.")]),
        ballot("Fowler", None, "Pair for a week.", concerns=[Concern(topic="upkeep", text="Nobody owns the guide.")]),
    ]
    return _base(
        question="How should we approach onboarding?",
        status="answered",
        kind="open",
        options=[],
        ballots=ballots,
        members=[seat("Occam", "simplicity"), seat("Fowler", "architecture")],
        synthesis=Synthesis(summary="Pair first, and write down only what comes up twice."),
    ).model_copy(update=changes)


def review(**changes):
    findings = [
        Finding(member="Linus", file="db.py", line=40, quote="x = 1", severity="critical", text="A race.",
                confirmed=False),
        Finding(member="Schneier", file="db.py", line=12, quote='run(f"SELECT * FROM t WHERE id={id}")',
                severity="high", text="The id is pasted into SQL.", confirmed=True),
    ]  # fmt: skip
    return _base(
        question="Review db.py",
        status="answered",
        kind="review",
        verdict="1 confirmed finding.",
        options=[],
        findings=findings,
        reviews=[FileReview(file="db.py", parts=2, changes_requested_by=["Schneier"], not_seen_whole_by=["Linus"])],
        members=[seat("Schneier", "security"), seat("Linus", "performance")],
    ).model_copy(update=changes)


BUILDERS = (decided, tree, council, tied, waiting, failed, open_question, review)
