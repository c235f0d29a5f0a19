"""Scoring options against criteria from checked claims. Every number here can be redone by hand from the record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from moot.record.evidence import Citation, Claim
from moot.record.options import Cell, Criterion, Objection, Score

STRENGTH = {"supported": 1.0, "weak": 0.5}
FULL_COVERAGE = 0.1
# The cost of one, and the most that any number can cost: good evidence must be able to outweigh them.
PENALTIES = {
    "weak claims": (0.01, 0.05),
    "unsupported claims": (0.03, 0.15),
    "blocking objections": (0.15, 0.3),
    "other objections": (0.03, 0.09),
}

Ground = list[Claim]
"""Claims that quote the same words. Together they count once."""


def normalised(weights: Mapping[str, float]) -> list[Criterion]:
    total = sum(weights.values())
    return [Criterion(name=name, weight=weight / total) for name, weight in weights.items()]


def grounds_of(claims: Iterable[Claim]) -> list[Ground]:
    grounds: list[tuple[list[Citation], Ground]] = []
    for claim in claims:
        found = [citation for citation in claim.citations if citation.span]
        if not found:
            continue
        same = (ground for cited, ground in grounds if any(_same_words(a, b) for a in cited for b in found))
        if (ground := next(same, None)) is not None:
            ground.append(claim)
        else:
            grounds.append((found, [claim]))
    return [ground for _, ground in grounds]


def _same_words(one: Citation, other: Citation) -> bool:
    if one.passage == other.passage and one.span and other.span:
        return one.span[0] < other.span[1] and other.span[0] < one.span[1]
    return one.quote.casefold() == other.quote.casefold()


@dataclass(frozen=True)
class Soundness:
    """How the distinct claims made in favour of an option fared."""

    supported: int
    weak: int
    failed: int

    @property
    def coverage(self) -> float:
        made = self.supported + self.weak + self.failed
        return (self.supported + self.weak) / made if made else 0.0


class Case:
    """All the claims and objections of a run, ready to be scored under any weights."""

    def __init__(self, claims: Sequence[Claim], objections: Sequence[Objection]) -> None:
        self.claims = claims
        self.objections = objections
        self.grounds = grounds_of(claims)

    def without(self, ground: Ground) -> "Case":
        """The case as it would be had these claims failed their check."""
        ids = {claim.id for claim in ground}
        claims = [c.model_copy(update={"status": "unsupported"}) if c.id in ids else c for c in self.claims]
        standing = {claim.id for claim in claims if claim.status == "supported"}
        return Case(claims, [settled(objection, standing) for objection in self.objections])

    def counted(self, option: str) -> list[Claim]:
        """Of each ground, the strongest standing claim for this option, and the strongest against it."""
        counted = []
        for ground in self.grounds:
            for stance in ("for", "against"):
                alike = [c for c in ground if c.option == option and c.stance == stance and c.stands]
                counted += [max(alike, key=lambda claim: STRENGTH[claim.status])] if alike else []
        return counted

    def soundness(self, option: str) -> Soundness:
        statuses = [claim.status for claim in self.counted(option) if claim.stance == "for"]
        failed = {c.text for c in self.claims if c.option == option and c.stance == "for" and c.failed}
        return Soundness(statuses.count("supported"), statuses.count("weak"), len(failed))

    def open_objections(self, option: str) -> list[Objection]:
        return [o for o in self.objections if o.option == option and o.status == "open"]

    def score(self, option: str, criteria: Sequence[Criterion]) -> Score:
        counted = self.counted(option)
        cells = [_cell(c.name, [claim for claim in counted if claim.criterion == c.name]) for c in criteria]
        merit = sum(criterion.weight * (1 + cell.value) / 2 for criterion, cell in zip(criteria, cells, strict=True))
        adjustments = self._adjustments(option)
        return Score(
            option=option, cells=cells, merit=merit, adjustments=adjustments, total=merit + sum(adjustments.values())
        )

    def totals(self, options: Iterable[str], criteria: Sequence[Criterion]) -> dict[str, float]:
        return {option: self.score(option, criteria).total for option in options}

    def _adjustments(self, option: str) -> dict[str, float]:
        soundness = self.soundness(option)
        failed = {claim.id for claim in self.claims if claim.failed}
        # An objection whose every claim failed stays on show, but costs nothing.
        blocking = {o.text: o.blocking for o in self.open_objections(option) if not o.claims or set(o.claims) - failed}
        counts = {
            "weak claims": soundness.weak,
            "unsupported claims": soundness.failed,
            "blocking objections": sum(blocking.values()),
            "other objections": len(blocking) - sum(blocking.values()),
        }
        penalties = {name: -min(counts[name] * each, most) for name, (each, most) in PENALTIES.items() if counts[name]}
        return {"evidence coverage": FULL_COVERAGE * soundness.coverage, **penalties}


def _cell(criterion: str, claims: Sequence[Claim]) -> Cell:
    """The 1 in the divisor stands for what is not known, so that more evidence makes a stronger cell."""
    in_favour = sum(STRENGTH[claim.status] for claim in claims if claim.stance == "for")
    against = sum(STRENGTH[claim.status] for claim in claims if claim.stance == "against")
    value = (in_favour - against) / (in_favour + against + 1)
    return Cell(criterion=criterion, value=value, claims=[claim.id for claim in claims])


def settled(objection: Objection, supported: set[str]) -> Objection:
    """An objection is resolved for as long as a supported claim answers it, never on the refiner's word alone."""
    if objection.status == "accepted":
        return objection
    status = "resolved" if supported.intersection(objection.answered_by) else "open"
    return objection if status == objection.status else objection.model_copy(update={"status": status})
