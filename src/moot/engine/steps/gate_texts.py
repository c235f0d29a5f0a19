"""What each gate asks, and which answers it takes."""

from typing import Any

from moot.engine.brief import Seat
from moot.engine.context import Scope
from moot.engine.outcome import outcome_of, signals_of
from moot.protocols.schema import Step
from moot.record.gates import Gate
from moot.record.replies import Situation

MOST_SOURCES_NAMED = 15


def gate_for(step: Step, scope: Scope) -> Gate:
    assert step.gate
    lines, fields = _CONTENT[step.gate](scope)
    fields["choices"] = ["approve", *fields.get("choices", []), "abort"]
    fields["accepts"] = [*fields.get("accepts", []), "text"]
    # Gates inside a branch or a repeat have the same kind, so there the path tells them apart.
    key = step.gate if sum(each.gate == step.gate for each in scope.brief.protocol.walk()) == 1 else scope.path
    key = scope.path if scope.branch else key
    return Gate(id=key, kind=step.gate, prompt="\n".join(lines), needs_person=step.needs_person, **fields)


def ballot_gate(scope: Scope, seat: Seat, situation: Situation) -> Gate:
    board = scope.board
    lines = [board.frame.question or scope.brief.question]
    lines += [f"- {option.id}: {option.title}" for option in situation.options]
    if situation.verdict:
        # Sorted, not shuffled for a reader: one text goes to all who are still to answer.
        positions = sorted(f"- {b.option or 'position'}: {b.reason}" for b in board.ballots_of(board.rounds))
        lines += [f"So far: {situation.verdict}", *positions, "State your position now. Dissent needs no reason."]
    else:
        lines.append("Give your sealed opening position, in 2 to 4 sentences.")
    return Gate(
        id=f"ballot-{situation.round}",
        kind="ballot",
        prompt="\n".join(lines),
        choices=[*([option.id for option in situation.options] or ["approve"]), "abstain", "abort"],
        accepts=["text", "members", "confidence", "concerns"],
        options=[option.id for option in situation.options],
        topics=situation.topics,
        members=[seat.name],
        needs_person=seat.played_by == "person",
    )


Content = tuple[list[str], dict[str, Any]]


def _intake(scope: Scope) -> Content:
    questions = [f"- {question}" for question in scope.board.frame.follow_up_questions]
    return ["The question needs more detail:" if questions else "Is there anything to add?", *questions], {}


def _scope(scope: Scope) -> Content:
    board = scope.board
    lines = ["Deliberate these options?", *(f"- {option.id}: {option.title}" for option in board.standing)]
    lines.append("Criteria: " + ", ".join(f"{c.name} ({c.weight:.0%})" for c in board.criteria))
    return lines, {"accepts": ["veto", "constraints", "weights"], "options": board.contenders}


def _team(scope: Scope) -> Content:
    board = scope.board
    lines = ["Seat this team?", *(f"- {seat.name}: {seat.reason}" for seat in (*board.analysts, *board.editors))]
    accepts = [] if scope.brief.charter else ["members"]
    return lines, {"accepts": accepts, "members": [seat.name for seat in board.analysts]}


def _evidence(scope: Scope) -> Content:
    sources, casting = scope.brief.sources, scope.brief.casting
    names = [f"- {file.source}" for file in sources.files[:MOST_SOURCES_NAMED]]
    names += [f"- and {more:,} more files"] if (more := len(sources.files) - MOST_SOURCES_NAMED) > 0 else []
    names += [f"- {source}" for source in dict.fromkeys(passage.source for passage in sources.remembered)]
    names += [f"- the web, through {sources.web}"] if sources.web else []
    lines = [f"May passages from these sources go to {', '.join(casting.players)}?", *names]
    return lines, {"choices": [*(["no_web"] if sources.web else []), "deny"]}


def _tradeoff(scope: Scope) -> Content:
    board, outcome = scope.board, outcome_of(scope)
    totals = board.case().totals(outcome.close, board.criteria)
    lines = [f"Too close to call. {outcome.verdict}"]
    lines += [f"- {key}: {board.nodes[key].title} (score {total:.2f})" for key, total in totals.items()]
    lines.append("Choose an option, or approve to leave the result as it stands.")
    return lines, {"choices": outcome.close, "accepts": ["weights", "veto"], **_revisable(scope)}


def _signal(scope: Scope) -> Content:
    lines = ["Several members raised the same concern on their own. Go on?"]
    for signal in signals_of(scope.board):
        lines += [f"{signal.topic}:", *(f"- {text}" for text in signal.texts)]
    return lines, {"accepts": ["constraints"]}


def _signoff(scope: Scope) -> Content:
    board = scope.board
    objections = [o for o in board.objections.values() if o.status == "open" and o.option in board.contenders]
    lines = [f"Sign off? {outcome_of(scope).verdict}"]
    lines += [f"- Open blocking objection {o.id} to {o.option}: {o.text}" for o in objections if o.blocking]
    accepts = [*(["veto", "weights"] if board.kind == "choice" else []), *(["accept"] if objections else [])]
    return lines, {"accepts": accepts, "objections": [o.id for o in objections], **_revisable(scope)}


def _revisable(scope: Scope) -> dict[str, list[str]]:
    return {"options": scope.board.contenders, "criteria": [criterion.name for criterion in scope.board.criteria]}


_CONTENT = {
    "intake": _intake,
    "scope": _scope,
    "team": _team,
    "evidence": _evidence,
    "tradeoff": _tradeoff,
    "signal": _signal,
    "signoff": _signoff,
}
