"""What a busy reader must see: the outcome, how firm it is, and everything that speaks against it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from moot.evidence.skipped import MASKED, STILL_USED, is_used
from moot.record.evidence import Reading, SkippedFile
from moot.record.gates import Gate
from moot.record.options import Objection
from moot.record.record import Recommendation, Record
from moot.reports.blocks import Block, Command, Item, Paragraph, Prose, Section, Tone
from moot.reports.decision_table import unconfirmed, vote_against_table
from moot.reports.footnotes import Cite, Footnotes, cited_ids, has_evidence, read_short, references
from moot.reports.wording import (
    advice_of,
    claim_named,
    count,
    distinct,
    folded,
    has_written_advice,
    option_name,
    seen,
    sentence,
    short_name,
    shown_wrong,
    some_of,
    speaker,
)

if TYPE_CHECKING:
    from moot.decisions.decision import Lineage

FAILED_CLAIMS_SHOWN = 5
SOURCES_NAMED = 5
MAX_UNREAD_NAMED = 50
NO_EVIDENCE = "None was given, so this rests on your question and the models' own knowledge."
NO_DOUBTS = "Checked evidence speaks for it, and nobody dissents."

_OUTCOMES: dict[str, tuple[str, Tone]] = {
    "decided": ("Recommendation", "good"),
    "no_consensus": ("No recommendation", "warning"),
    "answered": ("Answer", "good"),
    "waiting": ("Waiting for an answer", "warning"),
    "failed": ("Failed", "bad"),
    "aborted": ("Aborted", "bad"),
    "running": ("In progress", "plain"),
}
OUTCOME_TITLES = [title for title, _ in _OUTCOMES.values()]
_BASES = {
    "vote": "by vote",
    "weighted_vote": "by votes weighted by track record",
    "score": "by score",
    "gate": "chosen at a gate",
}


def withdrawal(lineage: "Lineage | None") -> Section:
    if lineage is None or not lineage.withdrawn:
        return Section("Since then", [])
    said = lineage.resolution
    when = f" on {lineage.resolved_at[:10]}" if lineage.resolved_at else ""
    who = f" by {said.by}" if said and said.by else ""
    why = f": {said.text}" if said and said.text.strip() else ""
    successors = [f"Successor: {each.outcome or each.title} ({each.id})." for each in lineage.superseded_by]
    text = " ".join((sentence(f"{lineage.withdrawn.capitalize()}{when}{who}{why}"), *successors))
    return Section("Since then", [Paragraph(f"This decision no longer stands. {text}")], "bad")


def what_if(record: Record) -> Section:
    if not record.forked_from:
        return Section("What if", [])
    said = Paragraph(f"This is a what-if of run {record.forked_from}, whose own record is unchanged.")
    changes: list[Block] = [*map(Item, record.changes)] or [Command(f"moot diff {record.forked_from} {record.run_id}")]
    return Section("What if", [said, *changes], "warning")


def signals(record: Record) -> Section:
    items = [
        Item(
            f"raised independently by {count(len(signal.members), 'member')} ({', '.join(signal.members)}), "
            f"across {', '.join(signal.domains)}",
            label=signal.topic,
            tone="warning",
            flags=signal.flags,
            notes=[f"“{text}”" for text in distinct(signal.texts)],
        )
        for signal in record.signals
    ]
    return Section("Convergent signals", items, "warning")


def outcome(record: Record, cite: Cite = str) -> Section:
    """With advice, its first line is the headline, and `how_firm` has the rest."""
    title, tone = _OUTCOMES[record.status]
    blocks: list[Block] = []
    if record.gate:
        blocks += _question_at(record.gate, record)
    blocks += unconfirmed(record, cite, of_winner=True)
    if record.advice:
        blocks += [Paragraph(record.error.message)] if record.error else []
        blocks.append(Prose(cite(advice_of(record))))
    elif record.recommendation:
        blocks += _recommended(record.recommendation, record)
    else:
        summary = record.synthesis.summary if record.synthesis else ""
        cause = record.error.message if record.error and record.error.message not in record.verdict else ""
        blocks += map(Paragraph, distinct((record.verdict, cause, summary)))
    if record.status == "failed":
        blocks += [Paragraph("Calls already made are kept. To continue:"), Command(f"moot resume {record.run_id}")]
    return Section(title, blocks if record.advice else [*blocks, *_limits(record, cite)], tone)


def how_firm(record: Record, cite: Cite = str, *, letter: bool = False) -> Section:
    if not record.advice:
        return Section("How firm", [])
    chosen = record.recommendation
    # An open question's verdict only says that there was no vote.
    says_nothing = record.verdict in record.advice or (record.kind == "open" and not record.abstained)
    verdict = "" if says_nothing else record.verdict
    caveats = chosen.caveats if chosen else []
    if letter and closing_firmness(record):
        reasons = ""
    elif letter and chosen and chosen.decided_by == "vote":
        reasons = " ".join(map(sentence, caveats[:1]))
    else:
        reasons = " ".join(map(sentence, distinct((verdict, *caveats)))) or (NO_DOUBTS if chosen else "")
    line = [Paragraph(cite(reasons), label=chosen.firmness.capitalize() if chosen else "")] if reasons else []
    return Section("How firm", [*line, *_limits(record, cite)])


def closing_firmness(record: Record) -> str:
    """The editor was told every doubt and answers it in the advice, so short of a grave one the level is enough."""
    chosen = record.recommendation
    if not (chosen and has_written_advice(record)) or chosen.decided_by == "gate":
        return ""
    return "" if chosen.firmness == "tentative" else chosen.firmness


def sources(record: Record, footnotes: Footnotes, *, letter: bool = False) -> Section:
    notes = footnotes.section()
    said = _checked(record) if notes.blocks and not letter else ""
    return replace(notes, blocks=[*notes.blocks, Paragraph(said, tone="quiet")]) if said else notes


def _checked(record: Record) -> str:
    """Only of what the advice cites: a count of claims that the reader cannot see tells them nothing."""
    cited = cited_ids(record.advice)
    facts = [claim for claim in record.claims if claim.id in cited and claim.basis in ("quoted", "computed")]
    held = sum(claim.status == "supported" for claim in facts)
    if not (held and record.reading and record.checker != "none"):
        return ""
    rest = "" if held == len(facts) else ", except where a note says otherwise"
    return f"The cited facts and sums were confirmed against your files{rest}."


def _limits(record: Record, cite: Cite) -> list[Block]:
    return [
        *vote_against_table(record),
        *unconfirmed(record, cite, of_winner=False),
        *_missing(record),
        *_unseen(record),
        *model_labels(record),
    ]


def _unseen(record: Record) -> list[Block]:
    """The evidence that the result does not rest on."""
    if not has_evidence(record):
        concluded = record.status in ("decided", "no_consensus", "answered")
        return [Paragraph(NO_EVIDENCE, label="Evidence")] if concluded else []
    names = _left_unread(record) | {
        "Skipped": [f"{file.source} ({file.reason.rstrip('.')})" for file in record.skipped if not is_used(file)],
        "Used with gaps": [
            f"{short_name(record, file.source)} ({_gap(file)})" for file in filter(is_used, record.skipped)
        ],
    }
    return [Paragraph(some_of(n, SOURCES_NAMED), label=label, tone="warning") for label, n in names.items() if n]


def _left_unread(record: Record) -> dict[str, list[str]]:
    short = read_short(record)
    unread = [each for each in short if not each.shown_characters]
    if len(unread) > MAX_UNREAD_NAMED:
        return {"Searched": [_searched(record, len(unread))]}
    return {
        "Not read": [short_name(record, each.source) for each in unread],
        "Read in part": _in_part(record, [each for each in short if each.shown_characters]),
    }


def _gap(file: SkippedFile) -> str:
    """The audit trail shows what stood around each masked secret."""
    gap, masked, _ = file.reason.removeprefix(STILL_USED).partition(MASKED)
    return (gap + masked).rstrip(".")


def _in_part(record: Record, files: list[Reading]) -> list[str]:
    """The first few names of very many would tell the reader nothing. The audit trail has each."""
    if len(files) <= SOURCES_NAMED:
        return [f"{short_name(record, each.source)} ({seen(each)})" for each in files]
    return [f"{len(files):,} files, too much to read whole, were searched, and {_share(files)} of their text was read"]


def _searched(record: Record, unread: int) -> str:
    files = record.reading
    return f"all {len(files):,} files. {_share(files)} of their text was read, and {unread:,} of them were not opened."


def _share(files: list[Reading]) -> str:
    size, shown = sum(each.characters for each in files), sum(each.shown_characters for each in files)
    return seen(Reading(source="", characters=size, shown_characters=shown))


def _missing(record: Record) -> list[Block]:
    """The failures that may explain the outcome. A recommendation has its missing voices among its caveats."""
    blocks: list[Block] = []
    if record.abstained and not record.recommendation and record.status != "failed":
        members = ", ".join(distinct(speaker(record, abstention.member) for abstention in record.abstained))
        first, *others = distinct(abstention.cause for abstention in record.abstained)
        more = f" And {count(len(others), 'other cause')}, in the full record." if others else ""
        blocks.append(Paragraph(f"{members}: {sentence(first)}{more}", label="Abstained", tone="warning"))
    if unchecked := folded(claim for claim in record.claims if claim.checker_failed):
        text = f"{count(len(unchecked), 'claim')}, because {sentence(unchecked[0][0].reason)}"
        blocks.append(Paragraph(text, label="Unchecked", tone="warning"))
    return blocks


def _recommended(recommendation: Recommendation, record: Record) -> list[Block]:
    title = record.title_of(recommendation.option)
    blocks: list[Block] = [Paragraph("", label=title, tone="good")]
    if recommendation.summary.strip() not in ("", title, record.verdict):
        blocks.append(Paragraph(recommendation.summary))
    return [*blocks, *firmness(recommendation, record)]


def firmness(recommendation: Recommendation, record: Record) -> list[Block]:
    text = f"{recommendation.firmness}, {_BASES[recommendation.decided_by]}. {sentence(record.verdict)}".strip()
    if recommendation.caveats:
        text += " Keep in mind:" if recommendation.firmness == "firm" else " Why not firmer:"
    return [Paragraph(text, label="How firm"), *map(Item, recommendation.caveats)]


def _question_at(gate: Gate, record: Record) -> list[Block]:
    if gate.calls:
        calls = [Item(" ".join(filter(None, (c.file or c.task, c.problem))), label=c.id) for c in gate.calls]
        return [Paragraph(gate.prompt), *calls, Command(f"moot answer {record.run_id} --reply CALL=FILE")]
    choices = [
        choice if record.title_of(choice) == choice else f"{choice} ({record.title_of(choice)})"
        for choice in gate.choices
    ]
    blocks: list[Block] = [Paragraph(gate.prompt), Paragraph(", ".join(choices), label="Choices")]
    if gate.kind == "ballot":
        blocks.append(Paragraph(", ".join(gate.members), label="Still to answer"))
    if gate.needs_person:
        blocks.append(Paragraph("This gate needs a person: --yes cannot pass it."))
    member = " --member NAME --text REASON" if gate.kind == "ballot" else ""
    return [*blocks, Command(f"moot answer {record.run_id} --choice CHOICE{member}")]


def model_labels(record: Record) -> list[Block]:
    """What a reader must know of the models before trusting the words, such as that there was none."""
    return [Paragraph(note, label="Model", tone="quiet") for note in distinct(model.note for model in record.models)]


def stands_in_the_way(objection: Objection) -> bool:
    return objection.blocking and objection.status == "open"


def leading_objections(record: Record) -> list[Objection]:
    """Beside advice, those to the options that lost are left for the trail."""
    chosen = record.recommendation.option if record.recommendation else None
    objections = sorted(filter(stands_in_the_way, record.objections), key=lambda objection: objection.option != chosen)
    return [each for each in objections if each.option == chosen or not (record.advice and chosen)]


def blocking_objections(record: Record, cite: Cite = str) -> Section:
    items = []
    for objection in leading_objections(record):
        item = objection_item(record, objection)
        brief = objection.text + references(objection.claims)
        items.append(replace(item, text=cite(brief), notes=()) if record.advice else item)
    return Section("Open blocking objections", items, "bad")


def objection_item(record: Record, objection: Objection) -> Item:
    state = f"accepted by {objection.accepted_by}" if objection.accepted_by else objection.status
    weight = "blocking" if objection.blocking else "non-blocking"
    grounds = [claim.id for claim in record.claims if claim.id in objection.claims and claim.text != objection.text]
    return Item(
        f"{objection.text} ({objection.id}, {weight}, {state})",
        label=f"Against {option_name(record, objection.option)}",
        tone="bad" if stands_in_the_way(objection) else "plain",
        flags=objection.flags,
        notes=[
            *(f"Rests on {claim_named(record, claim)}" for claim in grounds),
            *(f"Answered with {claim_named(record, claim)}" for claim in objection.answered_by),
        ],
    )


def dissent(record: Record, cite: Cite = str, *, letter: bool = False) -> Section:
    """A `letter` has introduced no lens, and shows no earlier draft."""

    def who(member: str) -> str:
        named = speaker(record, member)
        return "A member of the panel" if letter and named != member else named

    items = [
        Item(
            f"prefers {option_name(record, voice.option)}" if voice.option else "dissents",
            label=who(voice.member),
            tone="warning",
            words=cite(voice.text),
            flags=voice.flags,
            notes=[f"On how the draft put this: “{cite(voice.correction)}”"] if voice.correction and not letter else [],
        )
        for voice in record.dissent
    ]
    return Section("Dissent", items, "warning")


def failed_claims(record: Record, most: int | None = FAILED_CLAIMS_SHOWN, *, letter: bool = False) -> Section:
    groups = shown_wrong(record) if has_evidence(record) else []
    # Beside advice, an id is given only where a mark or a flag names it.
    flags = [*(f for each in record.dissent for f in each.flags), *(f for o in record.objections for f in o.flags)]
    marked = " ".join((record.advice, *flags))
    ids = [", ".join(c.id for c in group if not record.advice or c.id in marked) for group in groups]
    blocks: list[Block] = [
        Item(
            f"“{group[0].text}”" + (f" ({named})" if named else ""),
            label=group[0].status,
            tone="bad",
            notes=distinct(claim.reason for claim in group),
        )
        for group, named in list(zip(groups, ids, strict=True))[: None if record.advice else most]
    ]
    if left_out := len(groups) - len(blocks):
        blocks.append(Paragraph(f"And {left_out} more, in the full record.", tone="quiet"))
    if letter and blocks and not any(ids) and "[failed check" not in record.advice:
        blocks.insert(0, Paragraph("These came up on the way. The advice cites none of them.", tone="quiet"))
    return Section("Failed claims", blocks, "bad")
