"""The interpreter: three control forms, and a table of steps."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from moot.engine.context import Scope, Waiting
from moot.engine.metrics import metric
from moot.engine.outcome import dissenting_ballots, outcome_of
from moot.engine.steps import ask, check, count, gate, retrieve, select
from moot.protocols.conditions import holds
from moot.protocols.schema import MOST_DRAFT_REVIEWERS, Step


async def run_steps(steps: Sequence[Step], scope: Scope) -> None:
    for index, step in enumerate(steps, 1):
        if step.when is None or _holds(step.when, scope):
            await STEPS[step.verb](step, scope.at(step.id or f"{index}-{step.verb}", step=step.id or scope.step))


async def _sequence(step: Step, scope: Scope) -> None:
    await run_steps(step.body, scope)


async def _repeat(step: Step, scope: Scope) -> None:
    passes = step.repeat if isinstance(step.repeat, int) else scope.brief.preset.max_rounds - 1
    for number in range(1, passes + 1):
        if step.until is not None and _holds(step.until, scope):
            return
        await run_steps(step.body, scope.at(str(number)))


async def _for_each(step: Step, scope: Scope) -> None:
    """Parallel branches work on copies of the board, which is what keeps them sealed from each other."""
    items = _items(step, scope)
    if step.in_order:
        for name, place in items.items():
            await run_steps(step.body, scope.at(name, **place))
        return
    limit = scope.run.limits.max_parallel_branches if step.for_each in ("options", "children") else None
    room = asyncio.Semaphore(limit or len(items))
    boards = scope.board.split(len(items))

    async def run_branch(branch: Scope) -> None:
        async with room:
            await run_steps(step.body, branch)

    branches = [scope.at(name, board=board, **items[name]) for name, board in zip(items, boards, strict=True)]
    # Every branch runs to its own end, so that calls already paid for reach the journal.
    ends = await asyncio.gather(*map(run_branch, branches), return_exceptions=True)
    _raise_first([end for end in ends if end is not None])
    scope.board.join(boards)


def _items(step: Step, scope: Scope) -> dict[str, dict[str, Any]]:
    """By the name that each adds to the path, what it sets in the scope."""
    board = scope.board
    match step.for_each:
        case "analysts":
            return {seat.name: {"seat": seat} for seat in board.analysts}
        case "editors":
            has_material = any(ballot.reason for ballot in board.ballots.values())
            return {seat.name: {"seat": seat} for seat in board.editors if has_material}
        case "dissenters":
            names = {ballot.member for ballot in dissenting_ballots(board, outcome_of(scope))} if board.draft else ()
            seats = [seat for seat in board.analysts if seat.name in names and seat.played_by == "model"]
            return {seat.name: {"seat": seat} for seat in seats[:MOST_DRAFT_REVIEWERS]}
        case "code":
            return {str(index + 1): {"portion": index} for index in range(len(scope.brief.code))}
        case "options":
            return {option.id: {"branch": option.id} for option in board.standing}
        case _:
            children = (node for node in board.nodes.values() if node.parent == scope.branch)
            return {node.id: {"branch": node.id} for node in children if step.child_kind in (None, node.kind)}


def _raise_first(errors: Sequence[BaseException]) -> None:
    waits = [error for error in errors if isinstance(error, Waiting)]
    for error in errors:
        if not isinstance(error, Waiting):
            raise error
    if waits:
        alike = [wait.gate for wait in waits if wait.gate.kind == waits[0].gate.kind]
        members = list(dict.fromkeys(member for each in alike for member in each.members))
        needs_person = all(each.needs_person for each in alike)
        raise Waiting(alike[0].model_copy(update={"members": members, "needs_person": needs_person}))


def _holds(condition: str, scope: Scope) -> bool:
    return holds(condition, lambda name: metric(name, scope))


STEPS: dict[str, Callable[[Step, Scope], Awaitable[None]]] = {
    "sequence": _sequence,
    "for_each": _for_each,
    "repeat": _repeat,
    "ask": ask.ask,
    "retrieve": retrieve.retrieve,
    "tool": retrieve.tool,
    "check": check.check,
    "tally": count.tally,
    "score": count.score,
    "select": select.select,
    "merge": select.merge,
    "gate": gate.gate,
}
