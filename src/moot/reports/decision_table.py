"""The decision table for a reader: in brief beside the advice, and whole in the trail."""

import re
from collections.abc import Iterator

from moot.record.options import Option
from moot.record.record import Record
from moot.record.table import BreakEven, Input, Measure, Outlook, Requirement, Scale
from moot.reports.blocks import Block, Command, Item, Paragraph, Section, Table, Tone
from moot.reports.footnotes import Cite, references
from moot.reports.wording import distinct, option_name, place_of, sentence, share, shares, some_of
from moot.table import Table as DecisionTable
from moot.table import ruled_out, unconfirmed_breaches
from moot.table.quantities import figure, percent, quantity, quoted, span
from moot.table.scores import ends

BREAK_EVENS_SHOWN = 2
FAR = 0.5
"""Beside the advice, only the nearest break-even may be further off than this share of its figure."""
GUESSES_NAMED = 5
SCORE_KEY = (
    "Each figure earns from 0 at its scale's worst to 1 at its best, in a straight line; a missing one earns 0. "
    "The score is the weighted sum. The ends are fixed, so no option can reorder the others."
)
_LABEL = re.compile(r"\b[A-Z][A-Z\d]{0,2}\b")
"""Such as the D of "Plan D"."""
_TABLE_RULE = re.compile(r"\| ?:?-{3}|-{3}:? ?\|")


def has_table(record: Record) -> bool:
    return bool(record.measures or record.requirements)


def tabled_options(record: Record) -> list[Option]:
    """The recommended option first, then those that stand by score, then those ruled out."""
    tabled = {each.option for each in record.measures} | {each.option for each in record.requirements}
    totals, out = {score.option: score.total for score in record.scores}, ruled_out(DecisionTable.of(record))
    return sorted(
        (option for option in record.options if option.id in tabled),
        key=lambda o: (o.id != _winner(record), o.id in out or o.fate == "vetoed", -totals.get(o.id, 0)),
    )


def _winner(record: Record) -> str | None:
    return record.recommendation.option if record.recommendation else None


def in_brief(record: Record, cite: Cite = str) -> Section:
    """By option and not as a grid: a working needs a line of its own, and the advice has a grid already."""
    blocks: list[Block] = [_option_in_brief(record, option, cite) for option in tabled_options(record)]
    if record.measures and len(record.criteria) > 1:
        weights = shares({criterion.name: criterion.weight for criterion in record.criteria})
        blocks.append(Paragraph(weights, label="Weights"))
    if outlook := record.outlook:
        blocks += [Paragraph(text, label="Guessed by a model") for text in distinct([_guesses(record, outlook)])]
        blocks += [Paragraph(cell.text, label="Missing", tone="warning") for cell in outlook.missing_could_flip[:1]]
        if nearest := nearest_break_evens(outlook):
            blocks += [Paragraph("", label="Break-even points"), *(Item(each.text) for each in nearest)]
    if (
        record.status == "no_consensus"
        and record.options
        and all(o.fate in ("ruled_out", "vetoed") for o in record.options)
        and has_table(record)
    ):
        blocks.append(Paragraph("A person can let an option break its requirements:"))
        blocks.append(Command(f"moot fork {record.run_id} --waive OPTION --operator NAME"))
    return Section("The figures", blocks if has_table(record) else [])


def left_unsaid(record: Record, cite: Cite = str) -> Section:
    """What the advice leaves out: why an option that it does not name is ruled out, and the workings of totals."""
    table, said = DecisionTable.of(record), record.advice.casefold()
    standing = {claim.id for claim in record.claims if claim.stands}
    referred = set(re.findall(r"C[\d.]*\d", record.advice))
    # Advice with a table of its own has given the parts of each total.
    compared = _TABLE_RULE.search(record.advice)
    items = []
    for option in tabled_options(record):
        named = _is_named(option, record, said)
        notes = []
        for each in record.measures:
            if each.option != option.id or not has_working(each) or not each.claims or each.claims[0] in referred:
                continue
            if standing.issuperset(each.claims) and (not named or (not compared and figure(each.value or 0) in said)):
                notes.append(f"{each.criterion}: {measure_cell(each, table.scale(each.criterion))}")
        if notes or not named:
            notes = [*(cite(_open_point(each)) for each in ruled_out(table).get(option.id, ())), *notes]
        if notes:
            items.append(Item("ruled out" if option.fate == "ruled_out" else "", label=option.title, notes=notes))
    return Section("The figures", items)


def _is_named(option: Option, record: Record, said: str) -> bool:
    """By its first word, a long word or label that no rival has, or most of its long words: editors reword titles."""
    rivals = " ".join(each.title for each in record.options if each.id != option.id)
    own_labels = set(_LABEL.findall(option.title)).difference(_LABEL.findall(rivals))
    words = re.findall(r"\w+", option.title.casefold())
    long_words = [word for word in words if len(word) > 3]
    own_words = [word for word in long_words if word not in rivals.casefold()]
    return (
        any(word in said for word in [*words[:1], *own_words])
        or not own_labels.isdisjoint(_LABEL.findall(record.advice))
        # Titles that combine the same names have no word of their own.
        or (len(long_words) > 2 and sum(word in said for word in long_words) * 2 > len(long_words))
    )


def _guesses(record: Record, outlook: Outlook) -> str:
    """Ranges are mentioned only where they bear on the result."""
    guessed = [each for each in record.inputs if each.name in {guess.input for guess in outlook.guesses}]
    values = [f"{each.label} ({quantity(each.value or 0, each.unit)})" for each in guessed if each.guessed == "value"]
    ranges = {each.name for each in guessed if each.guessed == "range"}
    matter = any(each.within_range and each.input in ranges for each in outlook.break_evens)
    return sentence("; ".join(distinct((some_of(values, GUESSES_NAMED), "some of the ranges" * matter))))


def nearest_break_evens(outlook: Outlook) -> list[BreakEven]:
    """Those that change the result, one for each way. An option's own figure says it better than a shared one."""
    kinds: dict[tuple[str, ...], BreakEven] = {}
    for each in sorted(outlook.break_evens, key=lambda each: each.shared and not each.within_range):
        if each.effect == "breaks":
            kinds.setdefault((each.option, each.constraint), each)
        elif each.leader != outlook.leader:
            kinds.setdefault((each.option,), each)
    nearest = sorted(kinds.values(), key=outlook.break_evens.index)
    return [*nearest[:1], *(e for e in nearest[1:] if e.within_range or e.distance <= FAR)][:BREAK_EVENS_SHOWN]


def _option_in_brief(record: Record, option: Option, cite: Cite) -> Item:
    table = DecisionTable.of(record)
    out = option.id in ruled_out(table)
    requirements = [each for each in record.requirements if each.option == option.id]
    facts = ["vetoed"] if option.fate == "vetoed" else ["ruled out"] if out else []
    totals = [score.total for score in record.scores if score.option == option.id and table.measured]
    facts += [f"{'would score' if facts else 'scores'} {total:.2f}" for total in totals]
    if record.outlook and record.outlook.draws and len(record.outlook.chances) > 1:
        facts += [f"{percent(c.chance)} chance of being best" for c in record.outlook.chances if c.option == option.id]
    met = [each for each in requirements if each.status == "meets"]
    if met and len(met) == len(requirements):
        facts.append(f"meets {quoted(met[0].constraint)}" if len(met) == 1 else "meets every requirement")
    # Once an option is out, its ranges and what else is unknown of it no longer matter.
    open_points = [each for each in requirements if each.status == "breaks" or (each.status == "unknown" and not out)]
    notes = [cite(_open_point(each)) for each in open_points if not each.unconfirmed]
    # Advice with a table of its own has given the bare figures already.
    compared = _TABLE_RULE.search(record.advice)
    plain, worked_out = [], {claim.id for claim in record.claims if claim.basis == "computed"}
    for criterion in record.criteria if record.measures else ():
        measure = table.measure(option.id, criterion.name)
        if measure and out:
            measure = measure.model_copy(update={"low": None})
        shown = f"{criterion.name}: {measured(measure, table.scale(criterion.name))}"
        if measure and has_working(measure):
            notes.append(
                cite(f"{shown} = {measure.working}{references(key for key in measure.claims if key not in worked_out)}")
            )
        elif not compared or (not out and (measure is None or measure.value is None)):
            plain.append(shown)
    tone: Tone = "bad" if out else "good" if option.id == _winner(record) else "plain"
    return Item("; ".join(facts), label=option.title, tone=tone, notes=[*notes, *distinct(["; ".join(plain)])])


def _open_point(each: Requirement) -> str:
    if each.status == "unknown":
        return f"Not known: {quoted(each.constraint)}" + (f" ({each.doubt})" if each.doubt else "")
    waived = f", waived by {each.waived_by}" if each.waived_by else ""
    why = each.working or each.reason.rstrip(".")
    cited = references(each.stated_in if each.test else each.claims)
    return f"Breaks {quoted(each.constraint)}{waived}{': ' * bool(why)}{why}{cited}"


def has_working(measure: Measure) -> bool:
    return measure.value is not None and measure.working not in ("", figure(measure.value))


def measured(measure: Measure | None, scale: Scale | None) -> str:
    if measure is None or measure.value is None:
        return "missing"
    shown = quantity(measure.value, measure.unit)
    if scale and scale.rated:
        top = f" of {figure(max(ends(scale)))}" if scale.direction == "higher" else " (lower is better)"
        shown = f"rated {figure(measure.value)}{top}"
    return shown + _range(measure)


def _range(each: Measure | Input) -> str:
    return "" if each.low is None or each.high is None else f" ({span(each.low, each.high, '')})"


def unconfirmed(record: Record, cite: Cite, *, of_winner: bool) -> list[Block]:
    return [
        Paragraph(cite(_suspicion(record, each)), label="Not confirmed", tone="warning")
        for each in unconfirmed_breaches(DecisionTable.of(record))
        if (each.option == _winner(record)) == of_winner
    ]


def _suspicion(record: Record, each: Requirement) -> str:
    why = each.working if each.working and "?" not in each.working else each.reason.rstrip(".")
    suspected = f"{record.title_of(each.option)} may break {quoted(each.constraint)}{': ' * bool(why)}{why}."
    return f"{suspected} It is not ruled out, because {each.doubt}."


def vote_against_table(record: Record) -> list[Block]:
    chosen, leader = record.recommendation, record.outlook.leader if record.outlook else None
    totals = {score.option: score.total for score in record.scores}
    if not chosen or leader not in totals or chosen.option not in totals or chosen.decided_by == "score":
        return []
    if totals[leader] - totals[chosen.option] < 1e-9:
        return []
    who = "A gate" if chosen.decided_by == "gate" else "The vote"
    digits = 2 if totals[leader] - totals[chosen.option] >= 0.01 else 3
    text = (
        f"{who} chose {option_name(record, chosen.option)}, but {option_name(record, leader)} scores higher, "
        f"{totals[leader]:.{digits}f} to {totals[chosen.option]:.{digits}f}."
    )
    return [Paragraph(text, label="The table differs", tone="warning")]


def whole(record: Record) -> Section:
    options, table = tabled_options(record), DecisionTable.of(record)
    if not options:
        return Section("Decision table", [])
    status = {(each.constraint, each.option): each for each in record.requirements}
    rows = [
        [constraint, "required", *(requirement_cell(status.get((constraint, option.id))) for option in options)]
        for constraint in distinct(each.constraint for each in record.requirements)
    ]
    for criterion in record.criteria if record.measures else ():
        scale = table.scale(criterion.name)
        cells = (measure_cell(table.measure(option.id, criterion.name), scale) for option in options)
        rows.append([criterion.name, f"{share(criterion.weight)}; {scale_in_words(scale)}", *cells])
    totals = {score.option: f"{score.total:.3f}" for score in record.scores}
    rows += [["Score", "", *(totals.get(option.id, "") for option in options)]] if table.measured else []
    out = ruled_out(table)
    header = ["", "Weight and scale", *(option.title + " (ruled out)" * (option.id in out) for option in options)]
    key = [Paragraph(SCORE_KEY, tone="quiet")] if table.measured else []
    return Section("Decision table", [Table(header, rows), *key, *_reasons(record)])


def scale_in_words(scale: Scale | None) -> str:
    if scale is None:
        return "no scale"
    worst, best = ends(scale)
    return f"from {figure(worst)} (worst) to {quantity(best, '' if scale.rated else scale.unit)}"


def requirement_cell(each: Requirement | None) -> str:
    if each is None:
        return "unknown"
    waived = f", waived by {each.waived_by}" if each.waived_by else ""
    status = "unknown, a breach is reported but not confirmed" if each.unconfirmed else each.status
    return status + waived + (f": {each.working}" if each.working else "")


def measure_cell(measure: Measure | None, scale: Scale | None) -> str:
    return measured(measure, scale) + (f" = {measure.working}" if measure and has_working(measure) else "")


def _reasons(record: Record) -> Iterator[Item]:
    for each in record.requirements:
        stated = f"Stated in {', '.join(each.stated_in)}" if each.stated_in else ""
        doubt = f"Unknown, because {each.doubt}" if each.doubt else ""
        if text := " ".join(map(sentence, distinct((each.reason, doubt, stated)))) + references(each.claims):
            yield Item(text.strip(), label=f"{record.title_of(each.option)}, {each.constraint}")
    for cell in record.measures:
        if text := sentence(cell.reason) + references(cell.claims):
            yield Item(text.strip(), label=f"{record.title_of(cell.option)}, {cell.criterion}")


def inputs(record: Record) -> Section:
    rows = [(each.name, each.label, input_value(each), input_origin(record, each)) for each in record.inputs]
    return Section("Inputs", [Table(("Name", "What it is", "Value", "From"), rows)] if rows else [])


def input_value(each: Input) -> str:
    return "missing" if each.value is None else quantity(each.value, each.unit) + _range(each)


def input_origin(record: Record, each: Input) -> str:
    if each.what_if is not None:
        return "set by a fork" + ("" if each.stated is None else f"; it was {figure(each.stated)}")
    claims = [claim for claim in record.claims if claim.id in each.claims]
    cited = [
        f"{'; '.join(distinct(map(place_of, claim.citations)))} ({claim.id}, {claim.status})".strip()
        for claim in claims
    ]
    guessed = {"value": "a model's guess", "range": "the range is a model's guess"}.get(each.guessed, "")
    return "; ".join(distinct((each.working, *cited, guessed))) or "no source"


def outlook_items(outlook: Outlook) -> list[Item]:
    items = [Item(each.text, label="Break-even") for each in outlook.break_evens]
    items += [Item(each.text, label="Chance") for each in outlook.chances if outlook.draws]
    items += [Item(each.text, label="Missing") for each in outlook.missing_could_flip]
    items += [Item(each.text, label="Guess") for each in outlook.guesses]
    if unknown := outlook.unknown:
        items.append(Item(unknown.text, label="Worth finding out", notes=[unknown.experiment]))
    return items
