"""The council's fixed form. Teams search and parse it, so its labels stay the same in every language."""

from moot.record.record import Record
from moot.reports.blocks import Paragraph, Section
from moot.reports.wording import speaker, title_and_rest


def council_form(record: Record) -> Section:
    question = record.framed_question or record.question
    chosen = record.title_of(record.recommendation.option) if record.recommendation else ""
    summary = record.recommendation.summary if record.recommendation else ""
    fields = {
        "Date": (record.timings.finished_at or record.timings.started_at)[:10],
        "Question": question,
        "Decision": chosen or f"None ({record.status.replace('_', ' ')}). {record.verdict}",
        "Supported by": ", ".join(speaker(record, member) for member in record.supported_by) or "Nobody",
        "Dissented by": ", ".join(speaker(record, voice.member) for voice in record.dissent) or "Nobody",
        "Reasoning": summary or (record.synthesis and record.synthesis.summary) or record.verdict or "None yet",
        "Review date": record.review_date or "None set",
    }
    title, _ = title_and_rest(question)
    return Section(f"Decision: {title}", [Paragraph(text, label=label) for label, text in fields.items()])
