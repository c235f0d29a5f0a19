"""Who may see what: the part of the board that one seat is shown."""

import random
from collections.abc import Iterable

from moot.engine.advice import course_of, gaps_in_reading, headline
from moot.engine.board import Board
from moot.engine.brief import Seat
from moot.engine.context import Scope
from moot.engine.decision_table import described, standings
from moot.engine.firmness import firmness_of
from moot.engine.metrics import has_evidence
from moot.engine.outcome import Outcome, outcome_of
from moot.engine.steps.reading import offered_tools
from moot.protocols.schema import DEFAULT_OPTIONS, Step
from moot.record.evidence import Claim, Passage
from moot.record.findings import gravest_first
from moot.record.options import Criterion, Option
from moot.record.scoring import normalised
from moot.record.situation import Situation
from moot.record.tally import latest, shifts
from moot.record.voices import Ballot, Finding
from moot.tasks.expansion import DEFAULT_CHILDREN
from moot.tasks.motion import question_put
from moot.tasks.review import problems_on
from moot.tasks.table import AUTHOR

MAX_FINDINGS_SHOWN = 25


def situation_for(step: Step, scope: Scope, seat: Seat) -> Situation:
    board = scope.board
    common = Situation(
        question=question_put(scope.brief, scope.board),
        kind=board.kind,
        options=[Option(id=option.id, title=option.title) for option in board.standing],
        criteria=list(board.criteria),
        constraints=list(board.constraints),
        background=list(board.background),
        topics=board.frame.topics,
        has_evidence=has_evidence(scope),
        passages=_evidence(scope),
        lens=seat.lens,
        seat=board.analysts.index(seat) if seat in board.analysts else 0,
        seats=len(board.analysts) or 1,
        round=board.rounds + 1,
        own_ballot=next((b for b in latest(board.ballots.values()) if b.member == seat.name), None),
        draft=board.draft,
    )
    if scope.brief.plan:
        common = common.model_copy(update=_detail(step, scope, seat, common))
    if step.ask == "frame":
        return common.model_copy(update=_framing(step, scope))
    if scope.chunk is not None:
        common = common.model_copy(update={"code": scope.brief.code[scope.chunk]})
    if scope.branch:
        common = common.model_copy(update=_branch(step, scope, scope.branch))
    if step.ask in ("table", "challenge"):
        return common.model_copy(update=_for_the_table(step, scope))
    return common if step.sees == "sealed" else common.model_copy(update=_peers(step, scope, seat))


def _detail(step: Step, scope: Scope, seat: Seat, common: Situation) -> dict[str, object]:
    board, plan, own = scope.board, scope.brief.plan, common.own_ballot
    assert plan
    detail: dict[str, object] = {
        "detailed": plan.detailed,
        "terse": plan.terse,
        "today": plan.today,
        "weights_given": bool(scope.brief.weights) or board.reweighed,
        "outlines": list(board.outlines),
        "advice": board.advice,
    }
    if step.ask == "lookup":
        detail["tools"] = offered_tools(scope, seat.role)
        detail["lookups"] = list(board.lookups.get((seat.name, scope.branch), ()))
    if step.ask in ("synthesis", "fairness"):
        detail["headline"] = headline(board, outcome_of(scope))
    if scope.revote and own:
        detail |= {"revote": True, "round": own.round + 1}
        if own.round > 1:  # They have seen the table already, and could challenge it then.
            detail["options"] = [option for option in common.options if option.id not in board.ruled_out]
    return detail


def _for_the_table(step: Step, scope: Scope) -> dict[str, object]:
    """No votes and no weights, so that the table is no echo of them and a fork with other weights can reuse it."""
    board = scope.board
    open_challenges = (each for key, (each, _) in board.challenges.items() if key not in board.answered_faults)
    seen = [claim for claim in board.claims.values() if not claim.withdrawn] if step.sees != "sealed" else []
    return {
        "options": [Option(id=o.id, title=o.title, proposal=o.proposal) for o in board.options if o.fate != "vetoed"],
        "criteria": _evenly(criterion.name for criterion in board.criteria),
        "claims": [claim.model_copy(update={"author": ""}) for claim in _distinct(seen)],
        "objections": list(board.objections.values()),
        "table": described(board),
        "challenges": list(open_challenges),
    }


def _framing(step: Step, scope: Scope) -> dict[str, object]:
    brief = scope.brief
    domains = {domain for persona in brief.personas if persona.role == "analyst" for domain in persona.domains}
    return {
        "options": [Option(id=str(number), title=title) for number, title in enumerate(brief.options, 1)],
        "criteria": _evenly(brief.weights),
        "domains": sorted(domains) if not brief.charter else [],
        "most_children": step.children or DEFAULT_OPTIONS,
        "must_choose": not any(each.ask == "ballot" for each in brief.protocol.walk()),
    }


def _branch(step: Step, scope: Scope, branch: str) -> dict[str, object]:
    """No weights and no rivals, so that a fork which changes those can reuse the call."""
    board = scope.board
    top = board.lineage(branch)[0]
    return {
        "options": [Option(id=top.id, title=top.title)],
        "criteria": _evenly(criterion.name for criterion in board.criteria),
        "branch": board.nodes[branch],
        "claims": _distinct(claim for claim in board.claims.values() if claim.option == top.id and not claim.withdrawn),
        "objections": [o for o in board.objections.values() if o.option == top.id and o.status == "open"],
        "child_kind": step.child_kind or "plan",
        "most_children": step.children or (DEFAULT_CHILDREN if step.ask == "expansion" else 0),
    }


def _evenly(names: Iterable[str]) -> list[Criterion]:
    return normalised(dict.fromkeys(names, 1.0))


def _evidence(scope: Scope) -> list[Passage]:
    """The pooled ledger, the same for every seat, and for short prompts only its start and this branch's finds."""
    board = scope.board
    if scope.brief.plan:
        return [passage for passage in board.passages.values() if not passage.failed_verification]
    room = 2 * scope.brief.preset.evidence_characters
    pooled: list[str] = []
    for passage in board.passages.values():
        room -= len(passage.text)
        if room < 0 and pooled:
            break
        pooled.append(passage.id)
    own = board.found.get(scope.branch or "", [])
    shown = (board.passages[key] for key in dict.fromkeys([*pooled, *own]))
    return [passage for passage in shown if not passage.failed_verification]


def _peers(step: Step, scope: Scope, seat: Seat) -> dict[str, object]:
    board, detailed = scope.board, scope.brief.plan is not None
    outcome = outcome_of(scope)
    last = latest(board.ballots.values())
    ballots = [ballot for ballot in last if ballot.member != seat.name] if detailed else _worth_reading(board, seat)
    earlier = [ballot for ballot in board.ballots.values() if ballot not in last] if detailed else []
    live = [claim for claim in board.claims.values() if not claim.withdrawn]
    own = [claim.id for claim in live if claim.author == seat.name]
    claims = _distinct(claim for claim in live if detailed or claim.id not in own or claim.failed)
    # Each reader has an order of their own, so that no position gains from always coming first.
    shuffler = random.Random(f"{scope.brief.seed}/{scope.path}")
    for items in (ballots, claims, earlier):
        shuffler.shuffle(items)
    if step.sees == "anonymous":
        ballots, earlier = ([each.model_copy(update={"member": ""}) for each in said] for said in (ballots, earlier))
        claims = [claim.model_copy(update={"author": ""}) for claim in claims]
    problems = gravest_first(problems_on(board).values())
    findings = [_finding_line(each) for each in problems if each.confirmed or each.refutation]
    seen: dict[str, object] = {
        "ballots": ballots,
        "claims": claims if detailed else _most_telling_first(claims),
        "leader": outcome.winner,
        "verdict": outcome.verdict,
        "background": [*board.background, *findings[: None if detailed else MAX_FINDINGS_SHOWN]],
    }
    if not detailed:
        return seen
    seen |= {
        "earlier_ballots": sorted(earlier, key=lambda ballot: ballot.round),
        "own_claims": own,
        "unused": list(board.unused),
        "table": "\n".join(filter(None, [described(board), *standings(scope, outcome.winner)])),
        "ruled_out": list(board.ruled_out),
    }
    return seen | _for_an_editor(scope, outcome) if step.ask == "synthesis" else seen


def _finding_line(finding: Finding) -> str:
    said = f"{finding.file}:{finding.line}: {finding.text}"
    if finding.refutation and not finding.confirmed:
        return f"Refuted, so not to be reported as a problem: {said} Because: {finding.refutation.reason}"
    return f"{finding.severity}: {said}"


def _for_an_editor(scope: Scope, outcome: Outcome) -> dict[str, object]:
    board = scope.board
    dissent = (text for member, text in board.corrections.items() if text and member not in board.answered_corrections)
    return {
        "options": [option for option in board.options if option.fate != "vetoed"],
        "objections": list(board.objections.values()),
        "course": course_of(scope, outcome),
        "first_answer": "" if board.advice else board.first_answer,
        "doubts": [*(firmness_of(scope, outcome)[1] if outcome.winner else ()), *gaps_in_reading(scope)],
        "corrections": [
            *(f"A dissenter says: {text}" for text in dissent),
            *(f"Shown wrong, because {fault.reason}: {fault.text}" for fault in board.advice_faults),
        ],
    }


def _worth_reading(board: Board, seat: Seat) -> list[Ballot]:
    """After the first discussion a member gets only what changed and what they disagree with."""
    ballots = latest(board.ballots.values())
    own = next((ballot for ballot in ballots if ballot.member == seat.name), None)
    others = [ballot for ballot in ballots if ballot is not own]
    if own is None or own.option is None or board.rounds < 2:
        return others
    moved = {shift.member for shift in shifts(board.ballots.values()) if shift.round == board.rounds}
    return [ballot for ballot in others if ballot.option != own.option or ballot.member in moved]


def _distinct(claims: Iterable[Claim]) -> list[Claim]:
    first: dict[str, Claim] = {}
    for claim in claims:
        first.setdefault(claim.text.casefold(), claim)
        if claim.author == AUTHOR:  # The table refers to its own by their ids.
            first[claim.text.casefold()] = claim
    return list(first.values())


def _most_telling_first(claims: list[Claim]) -> list[Claim]:
    """A small player takes in only so many, so the sides take turns, and failed claims are a side of their own."""
    turns: dict[object, int] = {}
    ranked = []
    for claim in claims:
        side = "failed" if claim.failed else (claim.option, claim.stance)
        turns[side] = turns.get(side, 0) + 1
        ranked.append((claim.status == "unchecked", turns[side], claim))
    return [claim for *_, claim in sorted(ranked, key=lambda entry: entry[:2])]
