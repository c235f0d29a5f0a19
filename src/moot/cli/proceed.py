"""`moot resume`, `moot answer` and `moot fork`: going on from a stored run."""

from typing import Annotated

import typer

from moot.cli import flags
from moot.cli.flags import flag
from moot.cli.output import JsonFlag, note
from moot.cli.progress import Display
from moot.cli.sitting import conclude, hand_over, sit
from moot.errors import InputError
from moot.record.gates import Answer
from moot.runtime import runs
from moot.runtime.forking import ForkOptions, prepare_fork
from moot.runtime.home import store
from moot.runtime.options import LimitOptions


def resume(
    context: typer.Context,
    run: flags.RunArgument,
    yes: flags.Yes = False,
    max_calls: flags.MaxCalls = None,
    max_cost: flags.MaxCost = None,
    token_budget: flags.TokenBudget = None,
    timeout: flags.Timeout = None,
    max_concurrent: flags.MaxConcurrent = None,
    max_parallel_branches: flags.MaxBranches = None,
    gate_timeout: flags.GateTimeout = None,
    detach: flags.Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Continue a run that was interrupted, failed or reached a budget. No recorded call is made again."""
    _go_on(run, runs.Sitting(flags.given(context.params, LimitOptions), yes), gate_timeout, detach, as_json)


def answer(
    run: flags.RunArgument,
    choice: Annotated[str | None, flag("--choice", "X", "One of the gate's choices. Default: approve.")] = None,
    text: Annotated[str, flag("--text", "TEXT", "An answer to its questions, a position, or a reason.")] = "",
    veto: Annotated[list[str] | None, flag("--veto", "OPTION", "Rule an option out. May be repeated.")] = None,
    constraints: flags.Constraints = None,
    weights: flags.Weights = None,
    accept: Annotated[list[str] | None, flag("--accept", "OBJECTION", "Accept an objection's risk.")] = None,
    members: Annotated[list[str] | None, flag("--member", "NAME", "The new team, or who casts this ballot.")] = None,
    confidence: Annotated[float | None, flag("--confidence", "0..1", "With a ballot.")] = None,
    concerns: Annotated[list[str] | None, flag("--concern", "TOPIC", "With a ballot. May be repeated.")] = None,
    name: Annotated[str, flag("--operator", "NAME", "Who is answering, for the record.")] = "",
    agent: Annotated[bool, flag("--agent", None, "The answer is an agent's, not a person's.")] = False,
    yes: Annotated[bool, flag("--yes", None, "Approve the gates that follow.")] = False,
    gate_timeout: flags.GateTimeout = None,
    detach: flags.Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Answer the gate that a run waits at, and continue it. With no answer given, the gate is shown or asked."""
    said = Answer(
        choice=choice or "approve",
        text=text,
        veto=veto or [],
        constraints=constraints or [],
        weights=flags.weights_from(weights),
        accept=accept or [],
        members=members or [],
        confidence=confidence,
        concerns=concerns or [],
        by="agent" if agent else "person",
        name=name,
    )
    silent = choice is None and said == Answer(by=said.by, name=name)
    if silent and (row := store().run(store().resolve(run))).status != "waiting":
        raise InputError(f"Run {row.run_id} is not waiting at a gate: it is {row.status}.", code="not_waiting")
    _go_on(run, runs.Sitting(yes=yes, answer=None if silent else said), gate_timeout, detach, as_json)


def fork(
    context: typer.Context,
    run: flags.RunArgument,
    weights: flags.Weights = None,
    evidence: Annotated[list[str] | None, flag("--evidence", "PATH", "Read this instead. May be repeated.")] = None,
    options: Annotated[list[str] | None, flag("--option", "TEXT", "Add an option. May be repeated.")] = None,
    without_options: Annotated[list[str] | None, flag("--without-option", "OPTION", "Leave an option out.")] = None,
    constraints: flags.Constraints = None,
    model: flags.Models = None,
    role_models: flags.RoleModels = None,
    checker: flags.Checker = None,
    yes: flags.Yes = False,
    max_calls: flags.MaxCalls = None,
    max_cost: flags.MaxCost = None,
    token_budget: flags.TokenBudget = None,
    max_parallel_branches: flags.MaxBranches = None,
    gate_timeout: flags.GateTimeout = None,
    detach: flags.Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Start a new run from an old one with something changed. Only calls whose input changed are paid for."""
    run_id = runs.enter(prepare_fork(store().resolve(run), flags.given(context.params, ForkOptions), note))
    note(f"Run {run_id}")
    _go_on(run_id, runs.Sitting(), gate_timeout, detach, as_json)


def _go_on(run: str, sitting: runs.Sitting, gate_timeout: float | None, detach: bool, as_json: bool) -> None:
    run_id = store().resolve(run)
    if detach:
        hand_over(run_id, sitting, as_json=as_json)
    else:
        conclude(sit(run_id, sitting, Display(), gate_timeout), as_json=as_json)
