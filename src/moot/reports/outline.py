"""The one outline of a report. Every format draws this, so that none can drift from the others."""

from dataclasses import replace
from typing import TYPE_CHECKING

from moot.record.record import Record
from moot.reports import arithmetic, decision_table, discussion, first_screen, provenance
from moot.reports.blocks import Outline, Section
from moot.reports.footnotes import Footnotes, with_warnings_only
from moot.reports.headings import heading
from moot.reports.wording import has_written_advice

if TYPE_CHECKING:
    from moot.decisions.decision import Lineage

BANNERS = ("Since then", "What if")
"""The sections that say that this is not a decision in force."""


def outline(
    record: Record, lineage: "Lineage | None" = None, marks: Footnotes | None = None, *, letter: bool = False
) -> Outline:
    """With `marks`, references stay in the text, for the caller to draw. A `letter` adds little to the advice."""
    footnotes = marks or Footnotes(record, brief=letter)
    cite = str if not record.advice else footnotes.noted if marks else footnotes.numbered
    # Advice takes the members' concerns in, so only a council's signals still come before it.
    signals_lead = not record.advice or record.protocol == "council"
    first = [
        first_screen.withdrawal(lineage),
        first_screen.what_if(record),
        *([first_screen.signals(record)] if signals_lead else []),
        first_screen.outcome(record, cite),
        first_screen.how_firm(record, cite, letter=letter),
        first_screen.blocking_objections(record, cite),
        first_screen.dissent(record, cite, letter=letter),
        first_screen.failed_claims(record, letter=letter),
        discussion.findings(record),
        decision_table.left_unsaid(record, cite) if letter else decision_table.in_brief(record, cite),
        first_screen.sources(record, footnotes, letter=letter),
    ]
    details = [
        *([] if signals_lead else [first_screen.signals(record)]),
        *discussion.account(record),
        decision_table.whole(record),
        decision_table.inputs(record),
        arithmetic.what_would_change(record),
        arithmetic.votes(record),
        discussion.positions(record),
        discussion.reasoning(record),
        discussion.themes(record),
        discussion.coverage(record),
        arithmetic.scores(record),
        arithmetic.options(record),
        arithmetic.other_objections(record),
        provenance.claims(record),
        provenance.abstentions(record),
        provenance.gates(record),
        provenance.reading(record),
        provenance.skipped(record),
        provenance.notices(record),
        provenance.seats(record),
        provenance.run_facts(record),
    ]
    return Outline(record.question, _worth_showing(first, record.language), _worth_showing(details, record.language))


def answer_only(record: Record) -> Outline:
    """What a run prints. Advice that an editor wrote is a whole answer, and scores beside it only get in its way."""
    letter = has_written_advice(record)
    if letter:
        record = record.model_copy(update={"advice": with_warnings_only(record)})
    report = without_trail(outline(record, letter=letter), record)
    return replace(report, title="") if letter else report


def without_trail(report: Outline, record: Record) -> Outline:
    """What a terminal shows unasked. Where there is no advice, the sections that stand in for it are kept."""
    kept = {"Notices"}
    if not record.advice:
        kept |= {"Action Items", "What would change this decision", "Votes"}
        kept |= {"Landscape", "Tensions", "Blind Spots", "Positions"} if record.kind == "open" else set()
    return Outline(report.title, [*report.first_screen, *(s for s in report.details if s.key in kept)], [])


def _worth_showing(sections: list[Section], language: str) -> list[Section]:
    return [replace(s, title=heading(s.title, language), key=s.title) for s in sections if s.blocks]
