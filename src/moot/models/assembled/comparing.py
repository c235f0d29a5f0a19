"""Pairing figures for one measure across options. "2% failed" sounds bad until the rival's 9% stands beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.models.assembled.statements import Statement, unnamed
from moot.models.assembled.subjects import Subject
from moot.models.assembled.words import FUNCTION_WORDS, stem, terms

SAME_MEASURE = 0.6

_FIGURE = re.compile(
    r"(?<![\w.,-])([$€£¥]?)(\d{1,3}(?:,\d{3})+|\d{1,15})(\.\d+)?(?: ?(k|M|million|thousand)\b)? ?(%|[^\W\d]+)?"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6}
_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_SECONDS |= {"day": 86_400, "week": 604_800, "month": 2_630_000, "year": 31_560_000}
_DURATIONS = {stem(unit): seconds for unit, seconds in _SECONDS.items()}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = re.compile(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b(?!-)", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(?:more|less|fewer|higher|lower|\w+er than|adds?|extra|from \S+ to)\b", re.IGNORECASE)
_DATE = re.compile(
    r"\b(?:in|since|by|of|until) (?:19|20)\d\d\b|\b\d\d? (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\b"
)


@dataclass(frozen=True)
class Reading:
    statement: Statement
    amount: float
    unit: str
    measure: str
    about: frozenset[str]


@dataclass(frozen=True)
class Comparison:
    higher: Reading
    lower: Reading

    @property
    def measure(self) -> str:
        return max(self.higher.measure, self.lower.measure, key=lambda measure: (len(terms(measure)), measure))


def comparisons(statements: Sequence[Statement], subjects: Sequence[Subject]) -> Iterator[Comparison]:
    readings = [reading for statement in statements if (reading := _reading(statement, subjects))]
    for index, one in enumerate(readings):
        for other in readings[index + 1 :]:
            if one.statement.subject != other.statement.subject and _alike(one, other):
                yield Comparison(one, other) if one.amount >= other.amount else Comparison(other, one)


def _reading(statement: Statement, subjects: Sequence[Subject]) -> Reading | None:
    """The first figure, which is the one that a statement is usually about."""
    text = statement.words.removeprefix(f"{statement.measure}:") if statement.measure else statement.words
    text = _DATE.sub("", re.split(r", (?:which|so|when)\b", unnamed(text, subjects))[0])
    text = _SPELLED.sub(lambda word: str(_NUMBER_WORDS.index(word[0].casefold())), text)
    figure = _FIGURE.search(text)
    if figure is None or statement.measured_against or _RELATIVE.search(text):
        return None
    currency, whole, fraction, scale, word = figure.groups()
    amount = float(whole.replace(",", "") + (fraction or "")) * _SCALES.get(scale, 1)
    unit = currency or stem(word or "").replace("percent", "%")
    if unit in _DURATIONS:
        amount, unit = amount * _DURATIONS[unit], "duration"
    elif unit in FUNCTION_WORDS:
        unit = ""
    measure = " ".join((f"{statement.measure}: {text}" if statement.measure else text).split()).strip(":. ")
    about = frozenset(term for term in terms(statement.measure or text) if term not in _DURATIONS)
    return Reading(statement, amount, unit, measure, about)


def _alike(one: Reading, other: Reading) -> bool:
    together = one.statement.quote == other.statement.quote
    if one.unit != other.unit and not (together and "" in (one.unit, other.unit)):
        return False
    if one.statement.measure and other.statement.measure:
        return one.statement.measure == other.statement.measure
    fewest = min(len(one.about), len(other.about))
    shared = len(one.about & other.about)
    return (together and (shared > 0 or fewest < 2)) or (fewest > 0 and shared / fewest >= SAME_MEASURE)
