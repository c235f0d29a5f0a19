"""The `gate` step: ask someone, or wait for them, and act on the answer."""

from typing import Any

from moot.engine.answers import checked_answer
from moot.engine.brief import Seat
from moot.engine.context import Aborted, Scope, Waiting
from moot.engine.steps.count import reweigh
from moot.engine.steps.gate_texts import ballot_gate, gate_for
from moot.engine.steps.select import seat_team
from moot.journal.effects import NotRecorded
from moot.models.structured import Declined
from moot.protocols.schema import Step
from moot.record.gates import Answer, AnsweredGate, Gate
from moot.record.replies import BallotReply, Situation
from moot.record.voices import Concern


async def gate(step: Step, scope: Scope) -> None:
    asked = gate_for(step, scope)
    answer = await _answer(scope, asked, waits=step.waits or step.needs_person)
    if answer.by != "nobody" or step.waits:
        scope.board.gates[scope.path] = AnsweredGate(gate=asked, answer=answer)
    _act(scope, asked, answer)


async def ballot_from_outside(scope: Scope, seat: Seat, situation: Situation) -> BallotReply:
    """The ballot of a person or an outside agent. Nothing answers for them, not even `--yes`."""
    asked = ballot_gate(scope, seat, situation)
    answer = await _answer(scope, asked, waits=True)
    scope.board.gates[scope.path] = AnsweredGate(gate=asked, answer=answer)
    if answer.choice == "abort":
        raise Aborted
    if answer.choice == "abstain":
        raise Declined(answer.text or "chose to abstain")
    return BallotReply(
        reason=answer.text,
        option=answer.choice if situation.options else None,
        confidence=answer.confidence,
        concerns=[Concern(topic=topic, text=answer.text or topic) for topic in answer.concerns],
    )


async def _answer(scope: Scope, asked: Gate, *, waits: bool) -> Answer:
    run, brief = scope.run, scope.brief
    enabled = brief.protocol.gates_enabled if brief.gates is None else brief.gates
    can_pass = not asked.needs_person and asked.kind != "ballot"
    if can_pass and brief.gates is False:
        return Answer(by="nobody")
    if can_pass and brief.yes:
        return Answer(by="yes")

    async def perform() -> dict[str, Any]:
        if answer := await run.world.answer(asked):
            return checked_answer(asked, answer, brief).model_dump(mode="json")
        if can_pass and run.yes:
            return Answer(by="yes").model_dump(mode="json")
        if waits or enabled or run.world.attended:
            raise Waiting(asked)
        return Answer(by="nobody").model_dump(mode="json")

    try:
        return Answer.model_validate(await run.effect(scope.path, "gate", asked.model_dump(mode="json"), perform))
    except NotRecorded:
        raise Waiting(asked) from None


def _act(scope: Scope, asked: Gate, answer: Answer) -> None:
    board = scope.board
    who = answer.name or ("a person" if answer.by == "person" else "an agent")
    if answer.choice == "abort":
        raise Aborted
    for option in answer.veto:
        board.set_fate(option, "vetoed", f"Vetoed by {who} at the {asked.id} gate.")
    board.constraints += tuple(answer.constraints)
    if answer.weights:
        reweigh(scope, answer.weights)
    for key in answer.accept:
        board.objections[key] = board.objections[key].model_copy(update={"status": "accepted", "accepted_by": who})
    if asked.kind in ("intake", "signal") and answer.text:
        board.background += (f"{asked.prompt}\nAnswer: {answer.text}",)
        board.clarified = asked.kind == "intake"
    if asked.kind == "team" and answer.members:
        seat_team(scope, answer.members, len(answer.members), with_preset=False)
    if answer.choice == "no_web" and asked.kind == "evidence":
        board.access = "no_web"
    if answer.choice == "deny" and asked.kind == "evidence":
        board.access = "deny"
    if asked.kind == "tradeoff" and answer.choice in board.nodes:
        board.chosen = answer.choice
