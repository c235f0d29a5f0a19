"""Taking a run forward at the terminal, or handing it to a worker, and ending with the right output and exit code."""

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace

import typer

from moot.cli.output import Display, note, print_json, resumable, say
from moot.cli.prompting import Prompter
from moot.errors import InputError, MootError, RunError
from moot.record.record import Record
from moot.reports.render import render
from moot.reports.terminal import closing_note, print_record
from moot.runs import lifecycle
from moot.runs.agent_seats import with_files
from moot.runs.plan import Consent

EXIT_CODES = {"waiting": 3, "aborted": 1}


def _on_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def cost_consent() -> Consent | None:
    def ask(forecast: str, most: float) -> bool:
        note(f"{forecast} That is above ${most:g} (--confirm-cost).")
        note("Go on (y), read less to keep within it (w), or stop (n)?")
        answer = sys.stdin.readline().strip().lower()[:1]
        if answer not in ("y", "w"):
            raise InputError("Stopped before anything was sent.", code="declined")
        return answer == "y"

    return ask if _on_a_terminal() else None


def attend(run_id: str, attempt: lifecycle.Attempt, display: Display, gate_timeout: float | None = None) -> Record:
    if _on_a_terminal() and not attempt.yes:
        attempt = replace(attempt, ask=Prompter(run_id, display, gate_timeout))
    try:
        with resumable(f"`moot resume {run_id}`", run_id), display.shown():
            return lifecycle.succeeded(asyncio.run(lifecycle.proceed(run_id, replace(attempt, on_progress=display))))
    except MootError as error:
        if error.exit_code == 1 and not getattr(error, "run_id", None) and error.code != "tampered":
            advice = f"{error.message.rstrip('.')}. Once that is mended, continue with `moot resume {run_id}`."
            raise RunError(advice, code=error.code, run_id=run_id) from None
        raise


def conclude(record: Record, *, as_json: bool, format: str | None = None) -> None:
    if record.gate and record.gate.calls:
        record = record.model_copy(update={"gate": with_files(record.run_id, record.gate)})
    with suppress(BrokenPipeError):  # The exit code still tells how the run ended.
        if as_json or format:
            print(render(record, format or "json"), end="")
        else:
            print_record(record)
            note(closing_note(record))
    if (as_json or format) and record.gate:
        how = "--reply CALL=FILE" if record.gate.calls else "--choice X"
        note(f"Waiting at the {record.gate.id} gate. Continue with `moot answer {record.run_id} {how}`.")
    if code := EXIT_CODES.get(record.status):
        raise typer.Exit(code)


def require_workers() -> None:
    """Before a run is stored, so that a missing server leaves none behind."""
    from moot.workers.client import require

    asyncio.run(require())


def hand_over(run_id: str, attempt: lifecycle.Attempt, *, as_json: bool) -> None:
    from moot.workers.client import schedule, warn_of_a_private_store

    status = asyncio.run(schedule(run_id, attempt))
    if status == "queued":
        warn_of_a_private_store(note)
    stopped = lifecycle.stored_record(run_id) if status == "waiting" else None
    gate = stopped.gate if stopped else None
    if as_json:
        print_json({"run_id": run_id, "status": status, "gate": gate.model_dump(mode="json") if gate else None})
    else:
        say(run_id)
    if gate:
        how = "--reply CALL=FILE" if gate.calls else f"--choice {'|'.join(gate.choices)}"
        command = f"moot answer {run_id} {how} --detach"
        note(f"{gate.prompt}\nWaiting at the {gate.id} gate. Continue with `{command}`.")
    if code := EXIT_CODES.get(status):
        raise typer.Exit(code)
