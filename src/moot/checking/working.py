"""Accounting for each figure of a claim: a source gives it, it rounds or bounds one, or its working comes to it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from moot.checking.arithmetic import Expression, Unreadable, Value, base_units, read_working, time_power
from moot.checking.bounds import approximated, bears_out, can_agree, is_bound
from moot.checking.figures import (
    BARE,
    COUNT,
    Figure,
    as_thousands,
    figures,
    given_figures,
    held_but_for_sign,
    is_amount,
    unheld_figures,
)
from moot.checking.units import unit_named

CONSTANTS = frozenset([*range(13), 24, 30, 31, 52, 60, 100, 168, 365, 366, 730, 1_000, 1_024, 1_440, 3_600, 8_760])
CONSTANTS |= {86_400, 10**6, 10**9}
"""What a working may use uncited: small counts, and calendar and unit constants."""

_TIME_UNITS = [unit.size for name in ("s", "min", "h", "d", "wk", "mo", "yr") if (unit := unit_named(name))]
_MONTH, _YEAR = _TIME_UNITS[-2:]
_NUMBER = r"(?:[$€£¥₹]|[A-Z]{3} ?)?\d[\d,.]*(?:%|[kM]\b)?"
_PLAIN_SUM = re.compile(r"[\d\s.,+\-−()=]+")
_UNGROUPED = re.compile(r"(?<![\w.,])(?!(?:19|20)\d\d\b)[1-9]\d{3,20}\b(?!,\d)")
_EQUATION = re.compile(rf"(?<![\w.,])\(*{_NUMBER}(?:\)* [-+−x×*/÷] \(*{_NUMBER}){{1,40}}\)* ?= ?{_NUMBER}")


@dataclass(frozen=True)
class FigureCheck:
    missing: list[Figure] = field(default_factory=list)
    """The claim's amounts that are neither given nor worked out."""
    unfound: list[Figure] = field(default_factory=list)
    """The working's operands that no source gives."""
    wrong: str = ""
    """How the arithmetic is wrong, with the right value."""
    unreadable: str = ""
    working: str = ""
    """The working with its result."""

    @property
    def holds(self) -> bool:
        return not (self.missing or self.unfound or self.wrong)


def check_figures(claim: str, working: str, sources: Sequence[str]) -> FigureCheck:
    """Only the working that is given is tried: among enough figures, some sum fits any number."""
    missing = ungiven_amounts(claim, sources)
    if not working.strip():
        return FigureCheck(missing)
    try:
        steps = read_working(working)
    except Unreadable as error:
        return FigureCheck(missing, unreadable=str(error), working=working)
    unfound = list(_unfound(steps, sources))
    if wrong := next(_wrong_steps(steps), ""):
        return FigureCheck(missing, unfound, wrong, working=_grouped(working))
    computed = [side for step in steps for side in step if len(side.operands) > 1]
    if not computed:
        return FigureCheck(missing, working=working)
    result = computed[-1]
    operands = [operand for side in computed for operand in side.operands]
    # Some figure of the sources meets any bound, so here it is the working that must.
    bounds = [
        figure for figure in unheld_figures(claim, sources) if is_bound(figure, claim) and is_amount(figure, claim)
    ]
    scales = _scales(working, operands, sources)
    missing = [
        figure
        for figure in dict.fromkeys([*missing, *bounds])
        if not any(_comes_to(side, figure, claim, parts=True) for side in computed)
        and not any(operand.number == figure.number for operand in operands)
        and not any(bears_out(abs(result.value.plain) * scale, figure, claim) for scale in scales)
    ]
    stated = any(_comes_to(result, figure, claim) for figure in figures(claim))
    if not stated and (wrong := _other_result(result, missing, claim)):
        return FigureCheck(missing, unfound, wrong, working=_grouped(working))
    ends_in_result = len(steps[-1][-1].operands) == 1
    shown = working if ends_in_result else f"{working.rstrip(' .=')} = {written(_result(result, claim))}"
    return FigureCheck(missing, unfound, working=_grouped(shown))


def _scales(working: str, operands: Sequence[Figure], sources: Sequence[str]) -> list[int]:
    """A plain sum may count in the millions that its sources give: 2.4 - 1.95 for £2.4m less £1.95m."""
    if not _PLAIN_SUM.fullmatch(working):
        return []
    given = {figure.number for source in sources for figure in given_figures(source)}
    return [scale for scale in (10**3, 10**6, 10**9) if all(Fraction(o.number) * scale in given for o in operands)]


def ungiven_amounts(claim: str, sources: Sequence[str]) -> list[Figure]:
    """The amounts that no source gives, exactly or as the claim rounds or bounds them."""
    return [
        figure
        for figure in unheld_figures(claim, sources)
        if is_amount(figure, claim)
        and not held_but_for_sign(figure, claim, sources)
        and not any(approximated(figure, claim, source) for source in sources)
    ]


def operands_of(working: str) -> list[Figure]:
    """The figures that a working starts from; none if it cannot be read."""
    try:
        steps = read_working(working)
    except Unreadable:
        return []
    sides = (next((side for side in step if len(side.operands) > 1), None) for step in steps)
    return [operand for side in sides if side for operand in side.operands]


@lru_cache(maxsize=1024)
def subtotals_of(working: str) -> str:
    """The values of a working's terms, such as the 3,600 in `12,000 + 1,200 * 3`, as text."""
    try:
        parts = [part for step in read_working(working) for side in step for part in side.parts]
    except Unreadable:
        return ""
    return "; ".join(dict.fromkeys(written(part.plain) for part in parts))


def reworked(working: str, changes: Mapping[Fraction, Fraction]) -> tuple[Expression, Expression] | None:
    """A working's last expression as it was, and with some figures changed. Each step's result is passed on."""
    changes, last = dict(changes), None
    try:
        for at, step in enumerate(read_working(working)):
            for position, old in [(n, side) for n, side in enumerate(step) if len(side.operands) > 1][:1]:
                new = read_working(working, changes)[at][position]
                stated = [Fraction(side.operands[0].number) for side in step if len(side.operands) == 1]
                if new.value.plain != old.value.plain:
                    changes |= dict.fromkeys([old.value.plain, *stated], new.value.plain)
                last = old, new
    except Unreadable:
        return None
    return last


def changed_results(claim: str, old: Expression, new: Expression) -> list[tuple[Figure, Fraction]] | None:
    """The claim's figures that the working gave and no longer gives, with their new values. None if it gave none."""
    results = [figure for figure in figures(claim) if _comes_to(old, figure, claim)]
    changed = [(each, _readings(new, new.value, each)[0]) for each in results if not _comes_to(new, each, claim)]
    return changed if results else None


def equation_in(text: str) -> str:
    """The arithmetic that a text spells out, such as `25,200 + 18,000 = EUR 43,200`; else empty."""
    return "; ".join(found[0].rstrip(".,") for found in _EQUATION.finditer(text))


def written(number: Fraction) -> str:
    """With thousands marked, and to the hundredth or, below 1, to four significant digits."""
    value = float(number)
    return f"{value:.4g}" if 0 < abs(value) < 1 else f"{value:,.2f}".rstrip("0").rstrip(".")


def _grouped(working: str) -> str:
    return _UNGROUPED.sub(lambda digits: f"{int(digits[0]):,}", working)


def _wrong_steps(steps: list[list[Expression]]) -> Iterator[str]:
    for first, *others in steps:
        for other in others:
            if len(other.operands) == 1:
                [figure] = other.operands
                if not _comes_to(first, figure, ""):
                    yield f"the working gives {_in_unit_of(first, figure)}, not {figure.text}"
            elif len(first.operands) == 1:
                [figure] = first.operands
                if not _comes_to(other, figure, ""):
                    yield f"the working gives {_in_unit_of(other, figure)}, not {figure.text}"
            elif not _nearly(first.value.plain, other.value.plain) and not _nearly(
                first.value.converted, other.value.converted
            ):
                yield f"the working gives {written(first.value.plain)}, not {written(other.value.plain)}"


def _nearly(one: Fraction, other: Fraction) -> bool:
    """A later step may go on with rounded values, or with a share as a percentage."""
    return any(abs(one * scale - other) <= abs(other) / 200 for scale in (1, 100))


def _other_result(result: Expression, missing: list[Figure], claim: str) -> str:
    """Which of the claim's figures the working was meant to give, and does not."""

    def distance(figure: Figure) -> Fraction:
        pairs = ((abs(value), abs(Fraction(figure.number))) for value in _readings(result, result.value, figure))
        return min(abs(value - number) / (value + number or 1) for value, number in pairs)

    # A percentage that is far from the result was worked out from it, in a step that is not shown.
    rivals = [
        f for f in missing if not isinstance(f.number, str) and (f.unit.dimension != "percent" or distance(f) < 0.9)
    ]
    if not rivals:
        return ""
    figure = min(rivals, key=distance)
    exact = Figure("", (0, 0), _readings(result, result.value, figure)[0], figure.unit)
    if can_agree(figure, claim, exact, ""):
        return ""  # "It does not reach 130,000."
    return f"the working gives {_in_unit_of(result, figure)}, not {figure.text}"


def _readings(expression: Expression, value: Value, figure: Figure) -> list[Fraction]:
    """The value in the figure's unit, the likeliest reading first."""
    if figure.unit.dimension in ("percent", "points"):
        scaled = value.is_percent or abs(value.plain) <= 1 or not isinstance(figure.number, Fraction)
        scaled = scaled or abs(value.plain * 100 - Fraction(figure.number)) < abs(value.plain - Fraction(figure.number))
        return [value.plain * 100] if scaled else [value.plain]
    if value.time_power != time_power(figure):
        return [value.plain]
    converted = value.converted / base_units(figure)
    periods = {size for each in (*expression.operands, figure) for size in (each.unit.size, each.period)}
    # Months and years cannot be mixed without a 12, unless their units do the converting.
    if periods >= {_MONTH, _YEAR} and all(operand.number != 12 for operand in expression.operands):
        return [converted]
    return [value.plain, converted]


def _comes_to(expression: Expression, figure: Figure, text: str, *, parts: bool = False) -> bool:
    if (other := as_thousands(figure)) and _comes_to(expression, replace(other, text=""), text, parts=parts):
        return True
    if isinstance(figure.number, str):
        return False
    # Any bound is met by some part of a sum, so only the whole can meet one.
    values = [expression.value, *(expression.parts if parts and not is_bound(figure, text) else ())]
    for reading in (reading for value in values for reading in _readings(expression, value, figure)):
        # "7,480 over" and "7,480 under" are told apart by the checker.
        value = abs(reading) if figure.number >= 0 else -abs(reading)
        whole = figure.number.denominator == 1 and not is_bound(figure, text)
        counted = figure.unit in (BARE, COUNT) or figure.unit.dimension == "time"
        # Seats and months are rounded up or down, as the case needs.
        if bears_out(value, figure, text) or (
            whole and abs(value - figure.number) < (1 if counted and value > 2 else 0.5)
        ):
            return True
    return False


def _in_unit_of(expression: Expression, figure: Figure) -> str:
    return written(_readings(expression, expression.value, figure)[0]) + "%" * (figure.unit.dimension == "percent")


def _result(expression: Expression, claim: str) -> Fraction:
    """The plain value, unless it is the units that bring the working to the claim's figure."""
    for figure in figures(claim):
        if figure.unit.dimension not in ("percent", "points") and _comes_to(expression, figure, claim):
            readings = _readings(expression, expression.value, figure)
            return min(readings, key=lambda value: abs(abs(value) - abs(Fraction(figure.number))))
    return expression.value.plain


def _unfound(steps: list[list[Expression]], sources: Sequence[str]) -> Iterator[Figure]:
    """A step may use what an earlier one came to. What follows an equals sign restates what stands before it."""
    known = {*map(Fraction, CONSTANTS), *(n for source in sources for n in _usable(given_figures(source)))}
    earlier: list[Expression] = []
    for step in steps:
        first = next((side for side in step if len(side.operands) > 1), None)
        for operand in first.operands if first else ():
            if known.isdisjoint({operand.number, Fraction(operand.number) * operand.unit.size}) and not any(
                _comes_to(side, operand, "", parts=True) for side in earlier
            ):
                yield operand
        earlier += step if first else []


def _usable(given: Iterable[Figure]) -> Iterator[Fraction]:
    """The numbers that a source's figures may appear as: 15% as 0.15 or 1.15, and 3 years as 36 months."""
    for figure in given:
        if isinstance(figure.number, str):
            continue
        amount = abs(figure.number) * figure.unit.size
        yield from (abs(figure.number), amount)
        if figure.unit.dimension == "percent":
            yield from (amount / 100, 1 + amount / 100, 1 - amount / 100, 100 + amount, 100 - amount)
        elif figure.unit.dimension == "time":
            yield from (amount / size for size in _TIME_UNITS)
            if amount % _YEAR == 0 and amount <= 30 * _YEAR:
                years = range(1, int(amount / _YEAR) + 1)
                yield from (Fraction(year * each) for year in years for each in (4, 12, 52, 365))
        elif amount >= 1_000:
            yield from (amount / 10**3, amount / 10**6)
