"""How much room a figure leaves: "over 1,000" and "about 300" differ from 1,800 and 312, but do not conflict."""

import math
import re
from fractions import Fraction

from moot.checking.figures import BARE, COUNT, RANGE, Figure, figures, is_date, only_refers
from moot.checking.units import CURRENCIES, unit_named
from moot.checking.wording import NEGATION, YEAR

Extent = tuple[Fraction | float, Fraction | float]

ROUGHLY = Fraction(1, 10)
MAX_ROUNDING = Fraction(1, 4)
MAX_SILENT_ROUNDING = Fraction(1, 20)
"""With no "about", 300 may stand for 312, but 10 does not stand for 14."""

_MORE = r"(?:more|greater|higher|larger|bigger|longer) than|over|above|beyond|exceed(?:s|ed|ing)?|in excess of|>"
_LESS = r"(?:less|fewer|lower|smaller|shorter) than|under|below|sub|<"
_UP_TO = r"(?<!add )(?<!adds )(?<!added )(?<!adding )(?<!sum )(?<!sums )up to"
_LEAD = re.compile(
    rf"(?:(?<![^\W\d_])|(?=\W))"
    rf"(?:(?P<floor>not? (?:{_LESS})|{_MORE}|at least|upwards of|minimum of|>=|≥)"
    rf"|(?P<ceiling>not? (?:{_MORE})|{_LESS}|at most|{_UP_TO}|within|maximum of|<=|≤)"
    r"|(?P<rough>about|around|approx(?:\.|imately)?|roughly|nearly|almost|some|close to|circa|estimated|[~≈])"
    r"|(?P<either>(?:faster|slower|cheaper|better|worse|earlier|later) than|before|after|since|until))[\s*_-]*\Z",
    re.IGNORECASE,
)
_TRAIL = re.compile(
    r"(?P<floor>\+|[^,.;\d]{0,20} (?:or|and) (?:more|above|over|higher|later|newer|up)\b)"
    r"|(?P<ceiling>[^,.;\d]{0,20} (?:or|and) (?:less|fewer|below|under|lower|earlier|older)\b)"
    r"|(?P<rough>[^,.;\d]{0,20} or so\b)"
)
_TRAILING_WORDS = re.compile(r"(?:\+| (?:or|and) \w+)\Z")
_FINEST_PLACE = Fraction(1, 10**40)
"""A third has no last digit."""
_PERIODS = {
    unit.size: (noun, adjective)
    for noun, adjective in (
        ("hour", "hourly"),
        ("day", "daily"),
        ("week", "weekly"),
        ("month", "monthly"),
        ("year", "yearly"),
    )
    if (unit := unit_named(noun))
}
_PERIOD_WORD = re.compile(
    r"(?:(?<=\ba )|(?<=\ban )|(?<=\bper )|(?<=/))(?P<noun>hour|day|week|month|year)\b"
    r"|\b(?:hourly|daily|weekly|monthly|yearly|annual(?:ly)?)\b",
    re.IGNORECASE,
)
_THAN = re.compile(r"\bthan \Z")
_ANYTHING = (-math.inf, math.inf)


def can_agree(claimed: Figure, claim: str, given: Figure, sentence: str) -> bool:
    """Whether one quantity could be both what the claim says and what the sentence says."""
    if isinstance(claimed.number, str) or isinstance(given.number, str):
        return bool(_qualifier(claimed, claim) or _qualifier(given, sentence))
    if claimed.number == given.number and claimed.unit.dimension != given.unit.dimension:
        return False  # 40% is no rounding of 40 ms.
    low, high = _extent(claimed, claim, MAX_SILENT_ROUNDING, _qualifier(claimed, claim))
    given_low, given_high = _extent(given, sentence, Fraction(0), _qualifier(given, sentence))
    factor = given.unit.size / claimed.unit.size if given.unit.dimension == claimed.unit.dimension else Fraction(1)
    if claimed.period and given.period:
        factor *= claimed.period / given.period
    return low <= given_high * factor and given_low * factor <= high


def bears_out(value: Fraction, claimed: Figure, claim: str) -> bool:
    """Whether an exact value, in the claimed figure's own unit, is that figure, rounds to it or meets its bound."""
    if isinstance(claimed.number, str):
        return False
    low, high = _extent(claimed, claim, MAX_SILENT_ROUNDING, _stated_qualifier(claimed, claim))
    return low <= value <= high


def _denies_rounding_of(value: Fraction, claimed: Figure, claim: str) -> bool:
    """As "never above $33" does of a highest price of $32.99. Which way the bound lies is left to the checker."""
    low, high = _extent(claimed, claim, MAX_SILENT_ROUNDING, None)
    return low <= value <= high and _qualifier(claimed, claim) == "either"


def is_bound(figure: Figure, text: str) -> bool:
    return _stated_qualifier(figure, text) in ("floor", "ceiling")


def is_compared(figure: Figure, text: str) -> bool:
    """Whether a figure is a bound whose direction code does not know, as in "quieter than 55 dB"."""
    return _THAN.search(text, max(0, figure.span[0] - 10), figure.span[0]) is not None and not is_bound(figure, text)


def approximated(claimed: Figure, claim: str, source: str, *, denied: bool = True) -> Figure | None:
    """The source's figure that the claimed one rounds, bounds or gives for another period. Of several, the nearest.

    With `denied`, also one that a negated bound only rounds.
    """
    if isinstance(claimed.number, str) or is_date(claimed, claim):
        return None
    found = []
    for given in figures(source):
        factor = _conversion(given, claimed, claimed.period or _named_period(claim))
        if isinstance(given.number, str) or factor is None or is_date(given, source) or only_refers(given, source):
            continue
        value = given.number * factor
        # "Over 1,000" in the source says nothing of "under 2,000" or "about 1,100".
        exact = not is_bound(given, source) or _stated_qualifier(given, source) == _stated_qualifier(claimed, claim)
        met = exact and bears_out(value, claimed, claim)
        if met or (denied and _denies_rounding_of(value, claimed, claim)):
            found.append(((not met, abs(value - claimed.number)), given))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def exactly(claimed: Figure, claim: str, given: Figure) -> str:
    """The claim with the source's figure in place of its rounding or bound: "about 400 leads" as "412 leads"."""
    start, end = claimed.span
    lead, trail = _LEAD.search(claim, max(0, start - 30), start), _TRAIL.match(claim, end)
    start = lead.start() if lead and lead.lastgroup != "either" else start
    rest = _TRAILING_WORDS.sub("", trail[0]) + claim[trail.end() :] if trail else claim[end:]
    restated = claim[:start] + given.text + rest
    if given.period in _PERIODS and given.period != (claimed.period or _named_period(claim) or given.period):
        noun, adjective = _PERIODS[given.period]
        restated = _PERIOD_WORD.sub(lambda found: noun if found["noun"] else adjective, restated, count=1)
    return restated


def all_meet(claimed: Figure, claim: str, example: Figure, sources: list[str]) -> bool:
    """Whether every figure of the sources that is in the example's unit meets the claim's bound."""
    alike = [given for text in sources for given in figures(text) if given.unit == example.unit]
    factors = [(given.number, _conversion(given, claimed, claimed.period)) for given in alike]
    return all(bears_out(n * factor, claimed, claim) for n, factor in factors if factor and not isinstance(n, str))


def _named_period(claim: str) -> Fraction | None:
    """As in "the annual fee" and "a year of support", where it does not follow the figure."""
    words = {found[0].casefold().replace("annually", "yearly") for found in _PERIOD_WORD.finditer(claim)}
    named = {size for size, names in _PERIODS.items() if not words.isdisjoint(names)}
    named |= {max(_PERIODS)} if "annual" in words else set()
    return named.pop() if len(named) == 1 else None


def _conversion(given: Figure, claimed: Figure, period: Fraction | None) -> Fraction | None:
    """What the given number is multiplied by to be in the claimed unit and period; None if it cannot be."""
    if (given.unit == BARE and claimed.unit.dimension != "percent") or (
        claimed.unit == BARE and given.unit in CURRENCIES
    ):
        factor = Fraction(1)  # A cell has its unit in its label.
    elif given.unit.dimension == claimed.unit.dimension or (given.unit, claimed.unit) == (COUNT, BARE):
        factor = given.unit.size / claimed.unit.size
    else:
        return None
    return factor * period / given.period if period and given.period else factor


def _stated_qualifier(figure: Figure, text: str) -> str | None:
    start, end = figure.span
    found = _LEAD.search(text, max(0, start - 30), start) or _TRAIL.match(text, end)
    return found.lastgroup if found and found.lastgroup != "either" else None


def _qualifier(figure: Figure, text: str) -> str | None:
    start, end = figure.span
    found = _LEAD.search(text, max(0, start - 30), start) or _TRAIL.match(text, end)
    clause = re.split(r"[,;:.]\s", text[max(0, start - 200) : min(start, found.start()) if found else start])[-1]
    if NEGATION.search(clause):
        return "either"  # "It does not reach 50,000" is true of almost any figure.
    return found.lastgroup if found else None


def _extent(figure: Figure, text: str, silent_rounding: Fraction, qualifier: str | None) -> Extent:
    number = Fraction(figure.number)
    ends = [Fraction(other.number) for other in figures(text) if _ends_a_range(other, figure, text)]
    if qualifier == "either":
        return _ANYTHING
    if qualifier == "floor":
        return number, math.inf
    if qualifier == "ceiling":
        return -math.inf, number
    if YEAR.fullmatch(figure.text) and not qualifier:
        slack = Fraction(0)
    elif qualifier:
        slack = max(min(_last_place(number) / 2, abs(number) * MAX_ROUNDING), abs(number) * ROUGHLY)
    else:
        slack = min(_last_place(number) / 2, abs(number) * silent_rounding)
    return min([number - slack, *ends]), max([number + slack, *ends])


def _ends_a_range(other: Figure, figure: Figure, text: str) -> bool:
    first, second = sorted((other.span, figure.span))
    alike = other.unit == figure.unit and not isinstance(other.number, str)
    return alike and RANGE.fullmatch(text, first[1], second[0]) is not None


def _last_place(number: Fraction) -> Fraction:
    """The worth of the last digit that is not zero: 100 for 1,800, and 0.1 for 2.5."""
    place = Fraction(1)
    while number % place and place > _FINEST_PLACE:
        place /= 10
    while number and not number % (place * 10):
        place *= 10
    return place
