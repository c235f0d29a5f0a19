"""A report on a terminal: styled and wrapped there, plain and unwrapped in a pipe, for `grep`."""

import os
import shutil
import sys
from typing import TYPE_CHECKING

from moot.record.record import Record
from moot.reports.blocks import Outline, Table
from moot.reports.first_screen import closing_firmness
from moot.reports.outline import answer_only, outline
from moot.reports.provenance import cost
from moot.reports.wording import count

if TYPE_CHECKING:
    from moot.decisions.decision import Lineage
    from moot.reports.screen import Screen

MAX_WIDTH = 110


def print_record(record: Record) -> None:
    # Scripts read the id after "Run: ".
    print(_stdout().report(answer_only(record), f"Run: {record.run_id}"), end="", flush=True)


def closing_note(record: Record) -> str:
    firmness = f"Firmness: {level}. " if (level := closing_firmness(record)) else ""
    spent = count(record.usage.calls, "call") + (f", {cost(record.usage)}" if record.usage.cost_usd else "")
    return f"{firmness}In all: {spent}. `moot report {record.run_id}` has the sources, checks and full record."


def print_outline(report: Outline) -> None:
    print(_stdout().report(report), end="")


def print_table(table: Table) -> None:
    print(_stdout().table(table), end="")


def render_text(record: Record, lineage: "Lineage | None" = None) -> str:
    return _screen(None, styled=False).report(outline(record, lineage))


def _stdout() -> "Screen":
    if not (sys.stdout and sys.stdout.isatty()):
        return _screen(None, styled=False)
    styled = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return _screen(min(shutil.get_terminal_size().columns, MAX_WIDTH), styled=styled)


def _screen(width: int | None, *, styled: bool) -> "Screen":
    # Late, so that commands which print no report start without rich.
    from moot.reports.screen import Screen

    return Screen(width, styled)
