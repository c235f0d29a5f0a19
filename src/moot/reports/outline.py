"""The one outline of a report. Every format draws this, so that none can drift from the others."""

from dataclasses import replace

from moot.record.record import Record
from moot.reports import arithmetic, discussion, first_screen, provenance
from moot.reports.blocks import Outline, Section
from moot.reports.headings import heading


def outline(record: Record) -> Outline:
    first = [
        first_screen.signals(record),
        first_screen.outcome(record),
        first_screen.blocking_objections(record),
        first_screen.dissent(record),
        first_screen.failed_claims(record),
        discussion.findings(record),
    ]
    details = [
        *discussion.account(record),
        arithmetic.what_would_change(record),
        arithmetic.votes(record),
        discussion.positions(record),
        discussion.themes(record),
        discussion.coverage(record),
        arithmetic.scores(record),
        arithmetic.options(record),
        arithmetic.other_objections(record),
        provenance.claims(record),
        provenance.abstentions(record),
        provenance.gates(record),
        provenance.skipped(record),
        provenance.notices(record),
        provenance.seats(record),
        provenance.run_facts(record),
    ]
    return Outline(record.question, _worth_showing(first, record.language), _worth_showing(details, record.language))


def _worth_showing(sections: list[Section], language: str) -> list[Section]:
    return [replace(section, title=heading(section.title, language)) for section in sections if section.blocks]
