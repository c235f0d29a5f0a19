"""What the evidence says for and against each option, one judged fact at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from moot.models.assembled.aspects import GENERAL, Aspect, aspect_of, criterion_for
from moot.models.assembled.comparing import Comparison, comparisons
from moot.models.assembled.questions import form_of
from moot.models.assembled.reading import Reader
from moot.models.assembled.statements import LONGEST_SENTENCE, Statement, statements_in, unnamed
from moot.models.assembled.subjects import Subject, answers, mentions, subjects_of
from moot.models.assembled.tone import is_grave, tone
from moot.models.assembled.words import as_sentence, plain, sentences, terms
from moot.record.evidence import Passage
from moot.record.replies import ClaimDraft, QuoteDraft, Situation

MOST_STATEMENTS_READ = 400
MOST_JUDGED = 36
MOST_ANSWERING = 4
FAINT = 0.15
GRAVE = 1.5

_RESULT = re.compile(r"(?i)\b(?:significan|found|showed|associat|correlat|differ|conclu|than\b|p ?[<=>])|\d%")
_INTENT = re.compile(r"(?i)\b(?:aim(?:ed|s)?|objective|purpose|whether|hypothesi\w+|sought|to (?:assess|evaluate))\b")


@dataclass(frozen=True)
class Finding:
    text: str
    citations: tuple[QuoteDraft, ...]
    option: str | None
    value: float
    """Positive where it speaks for the option, and larger the more it should count."""
    aspect: Aspect
    criterion: str | None
    grave: bool = False

    def claim(self) -> ClaimDraft:
        return ClaimDraft(
            text=self.text,
            kind="fact",
            citations=list(self.citations),
            option=self.option,
            stance="for" if self.value >= 0 else "against",
            criterion=self.criterion,
        )


def is_factual(situation: Situation) -> bool:
    """Whether the options answer a question of fact, rather than name courses of action."""
    said = answers(situation.options)
    bare = bool(said) and len(set(said.values())) == len(situation.options)
    return bare and form_of(situation.question).kind not in ("change", "proposal")


def findings_in(situation: Situation, reader: Reader) -> list[Finding]:
    if is_factual(situation):
        return _answering(situation, reader)
    subjects = subjects_of(situation)
    statements = statements_in(situation.passages, subjects)[:MOST_STATEMENTS_READ]
    found: list[Finding] = []
    compared: set[Statement] = set()
    for comparison in list(comparisons(statements, subjects))[:MOST_JUDGED]:
        level = comparison.higher.amount == comparison.lower.amount
        direction = 0 if level else reader.more_is_better(comparison.measure)
        if level or abs(direction) >= FAINT:
            compared |= {comparison.higher.statement, comparison.lower.statement}
            found += _compared(comparison, direction, situation) if direction else ()
    for statement in _worth_judging([s for s in statements if s not in compared], subjects):
        merit = reader.merit(_for_judging(statement, subjects), statement.subject.name)
        if abs(merit) >= FAINT:
            found.append(_judged(statement, merit, situation))
    if len(situation.options) == 1 and len(subjects) == 2 and form_of(situation.question).kind == "proposal":
        # Doing and not doing are two sides of one coin: what speaks against one speaks for the other.
        own = situation.options[0].id
        found = [f if f.option else replace(f, option=own, value=-f.value, grave=False) for f in found]
    return list({(f.text, f.option, f.value > 0): f for f in found if f.option}.values())


def relevant_sentences(situation: Situation) -> list[Finding]:
    """The sentences that share most with the question, best first. `value` is the share of its terms that they hold."""
    asked = terms(situation.question)
    found = []
    for passage in situation.passages:
        around = len(asked & terms(f"{passage.heading} {passage.text}"))
        for quote in sentences(passage.text):
            text = plain(quote)
            if around >= min(2, len(asked) // 2) and around and _is_assertion(text):
                share = (len(asked & terms(text)) + around / 3) / len(asked)
                found.append(_finding(as_sentence(text), [(passage, quote)], None, share, text, situation))
    return sorted({f.text: f for f in found}.values(), key=lambda finding: (-finding.value, finding.text))


def _is_assertion(text: str) -> bool:
    return len(text.split()) > 3 and len(text) <= LONGEST_SENTENCE and not text.endswith(("?", ":")) and text[0] != "#"


def _answering(situation: Situation, reader: Reader) -> list[Finding]:
    """Results count before background, and a study's aim, which only repeats the question, not at all."""
    said = answers(situation.options)
    stated = [finding for finding in relevant_sentences(situation) if not _INTENT.search(finding.text)]
    ranked = sorted(stated, key=lambda finding: -finding.value * (3 if _RESULT.search(finding.text) else 1))
    found = []
    for finding in ranked[:MOST_ANSWERING]:
        lean = reader.answer(situation.question, finding.text) * min(1.0, 0.5 + finding.value)
        side, other = ("yes", "no") if lean > 0 else ("no", "yes")
        if abs(lean) >= FAINT / 3 and (side in said or other in said):
            value = abs(lean) if side in said else -abs(lean)
            found.append(replace(finding, option=said.get(side) or said[other], value=value, grave=False))
    return found


def _worth_judging(statements: list[Statement], subjects: Sequence[Subject]) -> list[Statement]:
    """Judging takes time, so the options take turns, each with its most outspoken statements first."""
    turns: dict[Subject, int] = {}
    ranked = []
    for statement in sorted(statements, key=lambda s: -s.certainty * (0.5 + abs(tone(s.words)))):
        lone_figure = statement.measure and re.search(r": \W?\d", statement.words)
        if terms(unnamed(statement.words, subjects)) and not lone_figure:
            turns[statement.subject] = turns.get(statement.subject, 0) + 1
            ranked.append((turns[statement.subject], statement))
    return [statement for _, statement in sorted(ranked, key=lambda entry: entry[0])[:MOST_JUDGED]]


def _for_judging(statement: Statement, subjects: Sequence[Subject]) -> str:
    """With the rival's name hidden, a small model cannot lose track of whom a comparison is about."""
    text = statement.words
    for mention in reversed(mentions(text, subjects)):
        if mention.subject == statement.measured_against:
            text = re.sub(r"(?i)\bthe $", "", text[: mention.start]) + f"the alternative{text[mention.end :]}"
    return as_sentence(text)


def _judged(statement: Statement, merit: float, situation: Situation) -> Finding:
    value = merit * statement.certainty
    cited = [(statement.passage, statement.quote)]
    option = statement.subject.option
    if option is None and statement.measured_against:
        option, value = statement.measured_against.option, -value
    return _finding(statement.claim, cited, option, value, statement.words, situation)


def _compared(comparison: Comparison, direction: float, situation: Situation) -> Iterator[Finding]:
    higher, lower = comparison.higher, comparison.lower
    better, worse = (higher.statement, lower.statement) if direction > 0 else (lower.statement, higher.statement)
    gap = (higher.amount - lower.amount) / higher.amount
    if higher.unit == "%" and lower.amount > 50 and higher.amount <= 100:
        gap = (higher.amount - lower.amount) / (100 - lower.amount)  # 99.9% against 99% is a tenth of the failures.
    value = abs(direction) * min(1.0, 0.4 + gap)
    # One sentence or row makes one claim, but a rival that is not shown can only be spoken of through the other.
    sides = [(better, value / 2), (worse, -value / 2)]
    if better.claim == worse.claim and len(situation.options) == 2:
        sides = [(better, value)]
    for statement, share in sides:
        cited = [(statement.passage, statement.quote)]
        yield _finding(statement.claim, cited, statement.subject.option, share, comparison.measure, situation)


def _finding(
    text: str, cited: list[tuple[Passage, str]], option: str | None, value: float, about: str, situation: Situation
) -> Finding:
    aspect = aspect_of(about) or aspect_of(cited[0][0].heading.rpartition(" > ")[2]) or GENERAL
    grave = value < 0 and is_grave(about) and tone(about) < 0
    return Finding(
        text=text,
        citations=tuple(QuoteDraft(passage=passage.id, quote=quote) for passage, quote in cited),
        option=option,
        value=value * GRAVE if grave else value,
        aspect=aspect,
        criterion=criterion_for(about, aspect, [criterion.name for criterion in situation.criteria]),
        grave=grave,
    )
