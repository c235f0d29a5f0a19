"""The council's fixed form. Teams search and parse it, so its labels stay the same in every language."""

from moot.record.record import Record
from moot.reports.blocks import Paragraph, Section
from moot.reports.wording import distinct, sentence, title_and_rest


def council_form(record: Record) -> Section:
    question = record.framed_question or record.question
    chosen = record.title_of(record.recommendation.option) if record.recommendation else ""
    summary = record.recommendation.summary if record.recommendation else record.synthesis and record.synthesis.summary
    verdict = record.verdict if chosen and record.verdict not in (summary or "") else ""
    reasoning = distinct((summary or "", verdict, _silence(record)))
    fields = {
        "Date": (record.timings.finished_at or record.timings.started_at)[:10],
        "Question": question,
        "Decision": chosen or f"None ({record.status.replace('_', ' ')}). {record.verdict}",
        "Supported by": ", ".join(record.supported_by) or "Nobody",
        "Dissented by": ", ".join(voice.member for voice in record.dissent) or "Nobody",
        "Reasoning": " ".join(map(sentence, reasoning)) or record.verdict or "None yet",
        "Review date": record.review_date or "None set",
    }
    title, _ = title_and_rest(question)
    return Section(f"Decision: {title}", [Paragraph(text, label=label) for label, text in fields.items()])


def _silence(record: Record) -> str:
    """Those who are neither for nor against are named, so that nobody takes them for supporters."""
    last = max((ballot.round for ballot in record.ballots), default=0)
    heard = {b.member for b in record.ballots if b.round == last} | {voice.member for voice in record.dissent}
    silent = [member.name for member in record.members if member.role == "analyst" and member.name not in heard]
    return f"No last position from {', '.join(silent)}; silence is not support." if silent and last else ""
