"""The `ask` step: one seat, one typed reply. A failure becomes an abstention with its cause, never a vote."""

from typing import Any

from moot.engine.board import Attempt
from moot.engine.calls import with_model
from moot.engine.context import Scope, Stalled
from moot.engine.steps.absorb import absorb
from moot.engine.steps.gate import ballot_from_outside
from moot.engine.steps.roles import seat_for_role
from moot.engine.steps.schemas import reply_schema
from moot.engine.steps.situation import situation_for
from moot.models import structured
from moot.models.ports import ChatRequest, ModelError
from moot.models.structured import Declined
from moot.protocols.schema import Step
from moot.protocols.templates import render
from moot.record.base import Data
from moot.record.replies import REPLY_TYPES, BallotReply, FrameReply, Situation, Task
from moot.record.voices import Abstention

ROLE_OF_TASK: dict[Task, str] = {
    "frame": "planner",
    "expansion": "planner",
    "proposal": "proposer",
    "queries": "researcher",
    "research": "researcher",
    "attack": "redteam",
    "refinement": "refiner",
    "synthesis": "editor",
}


async def ask(step: Step, scope: Scope) -> None:
    assert step.ask
    run, board = scope.run, scope.board
    seat = scope.seat if scope.seat and not step.role else None
    seat = seat or seat_for_role(scope, step.role or ROLE_OF_TASK.get(step.ask, "analyst"))
    situation = situation_for(step, scope, seat)
    who = f"{seat.name} on “{situation.branch.title}”" if situation.branch else seat.name
    keys: list[str] = []
    run.tell("working", f"{who}: {step.ask}")
    try:
        if seat.model is None:
            reply: Data = await ballot_from_outside(scope, seat, situation)
        else:
            request = _request(step, step.ask, scope, situation)
            reply = await with_model(
                run, scope.path, seat.model, keys, lambda model: structured.ask(model, request, _parser(request))
            )
    except (ModelError, Declined) as error:
        failed = isinstance(error, ModelError)
        if step.ask == "frame":
            code = error.code if isinstance(error, ModelError) else "declined"
            raise Stalled(f"The question could not be framed: {error}", code, keys) from None
        outcome = Attempt(seat.name, situation.round, scope.option, "failed" if failed else "declined", tuple(keys))
        board.attempts[scope.path] = outcome
        voting = step.ask in ("ballot", "review")
        board.abstentions[scope.path] = Abstention(
            member=who, cause=str(error), round=situation.round if voting else None
        )
        run.tell("done", f"{who} abstains: {error}")
        return
    board.attempts[scope.path] = Attempt(seat.name, situation.round, scope.option, "answered")
    absorb(step, scope, seat, situation, reply)
    run.tell("done", f"{who}: {step.ask} given")


def _request(step: Step, task: Task, scope: Scope, situation: Situation) -> ChatRequest:
    prompts = scope.brief.prompts
    shared, prompt = render(step.prompt or prompts[task], prompts, dict(situation))
    must_choose = task == "frame" and not any(each.ask == "ballot" for each in scope.brief.protocol.walk())
    schema = reply_schema(task, situation, must_choose=must_choose)
    return ChatRequest(task=task, shared=shared, prompt=prompt, schema=schema, situation=situation)


def _parser(request: ChatRequest) -> Any:
    asked_for = request.schema["properties"]

    def parse(value: Any) -> Data:
        reply = REPLY_TYPES[request.task].model_validate(value)  # type: ignore[index]
        if isinstance(reply, BallotReply) and "option" in asked_for and reply.option is None:
            raise ValueError("reply.option is missing")
        if isinstance(reply, FrameReply) and "options" in asked_for and "kind" not in asked_for and not reply.options:
            raise ValueError("reply.options is empty")
        return reply

    return parse
