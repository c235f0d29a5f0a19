"""Numbers with their units, compared by code, since models of every size let a wrong figure pass."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from moot.checking.units import (
    CURRENCIES,
    IMPLIED_COUNTS,
    IMPLIED_MULTIPLES,
    MONTHS,
    NOTHING_TO_PAY,
    NUMBER_WORDS,
    SCALE_LETTERS,
    SCALE_WORDS,
    Unit,
    labels_at,
    period_in,
    scale_in,
    unit_named,
)
from moot.checking.wording import FILLER, YEAR, Span

COUNT = Unit("count", Fraction(1))
"""Of a number that a noun follows: 40 jobs."""
BARE = Unit("bare", Fraction(1))
"""Of a number that stands alone, as in a table's cell."""

_SCALE = "|".join(SCALE_WORDS)
_SMALL = "|".join(NUMBER_WORDS)
_NUMBER = re.compile(
    r"(?<![^\W_\u3040-\u9fff])(?=[-−$€£¥₹.\dUEGaAzZoOtTfFsSeEnN])"
    r"(?:(?P<sign>(?<![^\s(\[=:|*])[-−])?(?P<currency>(?:US)?[$€£¥₹] ?|(?:USD|EUR|GBP) ?)?(?<!\w\.)"
    r"(?P<digits>\d{1,9}(?:\.\d{1,9}){2,5}+(?!(?<=\.\d{3}),\d\d?\b)"
    r"|(?:\d(?:\.\d{1,30})? ?[x×] ?)?10\^[-−]?\d{1,2}(?!\d)"
    r"|\d{1,3}(?:[. \xa0\u202f\u2009]\d{3}){1,8},\d{1,2}(?!,?\d)"
    r"|\d{1,3}(?:(?:,\d\d){0,3}(?:,\d{3}){1,8}|(?:[ '\xa0\u202f\u2009_]\d{3}){1,8})(?!\d)(?:\.\d{1,30})?"
    r"|(?<!\d,)\d{1,3},\d{1,2}(?!,?\d)"
    r"|(?:\d{1,300}(?:\.\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2}\b)?)"
    rf"(?i:[\s-](?P<scale>{_SCALE})\b)?"
    rf"|(?P<words>(?i:(?:{_SMALL}|a(?= (?:{_SCALE})\b))\b"
    rf"(?:[\s-](?:{_SCALE})\b(?:\s(?:and\s)?(?:{_SMALL})\b)?|(?<=ty)[\s-](?:{_SMALL})\b){{0,8}})))"
)
_SUFFIX = re.compile(
    r"(?P<gap>[*_]{0,2}(?:[ \xa0\u202f\u2009-]|\n(?!\n))?)"
    r"(?P<word>per ?cent(?:age points?)?\b|[%×$€£]|°\s?[CF]|[^\W\d_]+)"
)
_PER = r"(?: ?/ ?|\s(?:per|an?|each|every)\s)"
_PERIOD = re.compile(
    rf"(?:\s(?!per\b)[A-Za-z]{{2,20}}){{0,2}}?{_PER}([A-Za-z]{{1,20}})\b(?:{_PER}([A-Za-z]{{1,7}})\b)?"
)
RANGE = re.compile(r" ?[-–] ?| (?:to|and|or) ")
_START_OF_NAME = re.compile(r"(?:[A-Z][^\W_]{0,20}-|[^\W\d][_-]|\w[./#]\w{1,30}[/-])\Z")
_LIST_NUMBER = re.compile(r"(?m)^[ \t]{0,8}[*_(]{0,3}(\d{1,2})[.)][*_]{0,2} ")
_HOW_OFTEN = re.compile(rf"{_PER}| (?:each|once|hourly|daily|weekly|monthly|quarterly|yearly|annually)\b")
_DECADE = re.compile(r"(?<=the )\d{1,3}0s|(?:19|20)[1-9]0s")
_HEADER_WORD = re.compile(r"[^\W\d_]{2,}|[%$€£¥₹]|(?<=[(_])[a-z]\b")
_UNIT_AFTER_ADJECTIVE = re.compile(r" [a-z-]{3,20} ([a-z]{3,12}s)\b")
_PLURAL = re.compile(r" [a-z]{3,20}s\b")
_ONE_THING = re.compile(r"\b[Oo]ne ([a-z]{3,20})\b")
_UNSCALED = re.compile(r"[-−]?[$€£¥₹]? ?[\d.,]+")
_MONTH = rf"(?:{'|'.join(MONTHS)}|Sept)\b"
_DATE = re.compile(
    rf"\b\d\d?(?:st|nd|rd|th|\.)?(?:(?: ?[-–] ?| (?:to|and|or) )\d\d?(?:st|nd|rd|th)?)? (?:of )?{_MONTH}"
    rf"|\b{_MONTH}\.? \d\d?(?:st|nd|rd|th)?\b|\b\d{{4}}-\d\d(?:-\d\d)?\b|\b\d\d?[/.]\d\d?[/.]\d{{4}}\b"
    r"|\b(?:19|20)\d\d–\d\d\b"
)
_POSITION = re.compile(
    r"(?i)\b(?:year|month|week|day|quarter|round|option|step|phase|stage|position)s?[ -]"
    r"(?:\w{1,5}(?: ?[-–] ?| and | to |, )){0,3}\Z"
)
_NUMBERED = re.compile(r"(?i)(?:\b(?:version|section|clause|article|paragraph|chapter)s? |§ ?)\Z")
_ACRONYM = re.compile(r"\b[A-Z]{2,8} \Z")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.,]| ?%)")
_KNOWN_GROUP = re.compile(r"(?i)\b(?:the|all|these|those|other|its|their|our) \Z")
_PACK = re.compile(r"\b(\d{1,6}) ?[x×] ?(\d{1,6}(?:\.\d{1,3})? ?[a-z]{0,12})\b")
_END_OF_SENTENCE = re.compile(r"[.!?]\s|\n")
_SCALED = re.compile(rf"\d ?(?:k|bn|{_SCALE})\Z")
_NEXT_ROW = re.compile(r"\n[^\n:;.]{1,60}: ")
_ORDINALS = ("st", "nd", "rd", "th")


@dataclass(frozen=True)
class Figure:
    text: str
    span: Span
    number: Fraction | str
    """A string for a version or a dotted date, which is compared as written."""
    unit: Unit
    period: Fraction | None = None
    """For a rate, the seconds that it is counted over."""

    @cached_property
    def keys(self) -> frozenset[int]:
        """Two figures can match only if they share one of these, which spares most comparisons."""
        if isinstance(self.number, str):
            return frozenset([hash(self.number)])
        amount = self.number * self.unit.size
        return frozenset(map(hash, (self.number, amount, amount / (self.period or 1))))

    def holds(self, claimed: "Figure") -> bool:
        """Whether a source that gives this figure gives the claimed one."""
        if self.keys.isdisjoint(claimed.keys):
            return False
        if isinstance(self.number, str) or isinstance(claimed.number, str):
            return self.number == claimed.number
        if BARE in (self.unit, claimed.unit):
            same_period = not (self.period and claimed.period) or self.period == claimed.period
            return self.number == claimed.number and self.unit.dimension != "percent" and same_period
        if self.unit.dimension != claimed.unit.dimension:
            return False
        given, wanted = self.number * self.unit.size, claimed.number * claimed.unit.size
        return given * claimed.period == wanted * self.period if self.period and claimed.period else given == wanted


def figures(text: str) -> list[Figure]:
    """The quantities that a text states. Names such as p99, OAuth2 and C2.1 are none, nor is "one" on its own."""
    return list(_stated(text))


def is_date(figure: Figure, text: str) -> bool:
    """Whether a figure is a year, or part of a date."""
    start = figure.span[0]
    if YEAR.fullmatch(figure.text):
        return True
    return any(date.start() <= start < date.end() for date in _DATE.finditer(text, max(0, start - 15), start + 30))


def is_number_word(figure: Figure) -> bool:
    """Such as "three" or "two quarters". "Forty percent" and "two million" are amounts like any other."""
    small = not isinstance(figure.number, str) and figure.number <= 12
    return small and figure.text[:1].isalpha() and not any(map(str.isdigit, figure.text))


def only_refers(figure: Figure, text: str) -> bool:
    """Whether a small number points at something and measures nothing: "in year 2", "the lowest of the three"."""
    start = figure.span[0]
    if figure.unit not in (BARE, COUNT) or isinstance(figure.number, str) or figure.number not in range(13):
        return False
    before = text[max(0, start - 40) : start]
    return bool(_POSITION.search(before) or (is_number_word(figure) and _KNOWN_GROUP.search(before)))


def is_amount(figure: Figure, text: str) -> bool:
    """Whether a figure must be cited or worked out. Dates and number words come of counting, which a checker judges."""
    return not (
        is_number_word(figure) or is_date(figure, text) or only_refers(figure, text) or _numbers_a_name(figure, text)
    )


def _numbers_a_name(figure: Figure, text: str) -> bool:
    """As in "version 14", "§4" and "GPL 3". A large number after capitals is more often money: CHF 300."""
    before = text[max(0, figure.span[0] - 20) : figure.span[0]]
    small = isinstance(figure.number, str) or 0 < figure.number < 13
    named = _NUMBERED.search(before) or (small and _ACRONYM.search(before))
    return bool(named) and figure.unit in (BARE, COUNT) and not figure.period


def unsigned(text: str) -> str:
    """The text with a space for each minus sign that may only mark an outgoing."""
    for figure in _stated(text):
        if figure.text[0] in "-−" and _is_entry(figure, text):
            text = f"{text[: figure.span[0]]} {text[figure.span[0] + 1 :]}"
    return text


def held_but_for_sign(figure: Figure, text: str, sources: Iterable[str]) -> bool:
    """Whether a source gives the figure, but that a table marks one of the two as an outgoing."""
    if isinstance(figure.number, str) or not (figure.unit in CURRENCIES or _is_entry(figure, text)):
        return False
    opposite = replace(figure, number=-figure.number)
    held = ((holder, source) for source in sources if (holder := _holder(opposite, source)))
    return any(_is_entry(figure, text) if figure.number < 0 else _is_entry(*each) for each in held)


def _is_entry(figure: Figure, text: str) -> bool:
    """Whether it is a cell of money, or of no unit. Only a checker can tell a loss there from a cost."""
    return figure.unit in (BARE, *CURRENCIES) and bool(labels_at(text, figure.span[0]))


def as_thousands(figure: Figure) -> Figure | None:
    """The other reading of 91.800, as much of Europe writes it."""
    found = _DOTTED_THOUSANDS.search(figure.text)
    return replace(figure, number=Fraction(found[0].replace(".", ""))) if found else None


def unheld_figures(text: str, sources: Iterable[str]) -> list[Figure]:
    """The figures of `text` that none of the sources gives, in any spelling or unit."""
    sources = list(sources)
    unheld = [*figures(text), *_counted_ones(text, sources)]
    for source in sources:
        if not unheld:
            break
        unheld = [figure for figure in unheld if not any(_holder(each, source) for each in _readings(figure, text))]
    return unheld


def _readings(figure: Figure, text: str) -> list[Figure]:
    """The figure, and the figure in a unit that stands one word further on: "30 idle minutes"."""
    found = _UNIT_AFTER_ADJECTIVE.match(text, figure.span[1]) if figure.unit == COUNT else None
    unit = unit_named(found[1]) if found else None
    return [figure, replace(figure, text="", unit=unit)] if unit else [figure]


def _counted_ones(text: str, sources: list[str]) -> Iterator[Figure]:
    """The "one" of "one job" is a figure only beside a source that counts jobs. Elsewhere it is an article."""
    for found in _ONE_THING.finditer(text):
        span = (found.start(), found.start() + len("one"))
        counted, single = re.compile(rf" {found[1]}e?s\b"), re.compile(rf"\b(?:[Aa]n?|[Tt]he|[Ee]ach) {found[1]}\b")
        if (
            any(figure.span == span for figure in _read(text))
            and any(counted.match(source, figure.span[1]) for source in sources for figure in _stated(source))
            and not any(map(single.search, sources))
        ):
            yield Figure(text[span[0] : span[1]], span, Fraction(1), COUNT)


def in_figures_of(source: str, text: str) -> str:
    """`text` with its figures spelled as the source spells them, for a model that cannot tell 1.8k from 1,800."""
    for figure in reversed(_stated(text)):
        holder = _holder(figure, source)
        if holder and holder.text and BARE not in (holder.unit, figure.unit) and holder.period == figure.period:
            text = text[: figure.span[0]] + holder.text + text[figure.span[1] :]
    return text


def _holder(figure: Figure, source: str) -> Figure | None:
    index = _index(source)
    if index.keys().isdisjoint(figure.keys):
        return None
    holders = (given for key in figure.keys for given in index.get(key, {}).values() if given.holds(figure))
    return min(holders, key=lambda given: (not given.text, given.span), default=None)


@lru_cache(maxsize=1024)
def _index(source: str) -> dict[int, dict[object, Figure]]:
    index: dict[int, dict[object, Figure]] = {}
    for given in given_figures(source):
        for key in given.keys:
            index.setdefault(key, {}).setdefault((given.number, given.unit, given.period), given)
    return index


@lru_cache(maxsize=1024)
def _stated(text: str) -> tuple[Figure, ...]:
    found = _read(text)
    list_numbers = {number.start(1) for number in _LIST_NUMBER.finditer(text)} if found else set()
    return tuple(
        figure
        for figure in found
        if figure.span[0] not in list_numbers
        and figure.text.lower() != "one"
        and not _ends_a_name(figure, text)
        and not _DECADE.match(text, figure.span[0])
    )


def _ends_a_name(figure: Figure, text: str) -> bool:
    """As in GPT-4 and utf-8, but not in sub-10ms."""
    start = figure.span[0]
    return figure.unit in (BARE, COUNT) and _START_OF_NAME.search(text, max(0, start - 40), start) is not None


@lru_cache(maxsize=1024)
def given_figures(source: str) -> tuple[Figure, ...]:
    """Every figure that a source can be read as giving. Those that it only implies have no text."""
    found = _read(source)
    edges = [0, *(edge for figure in found for edge in figure.span), len(source)]
    words = _HEADER_WORD.findall(
        " ".join(source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    )
    headers = _units_named(words)
    given = []
    for figure in found:
        if figure.unit == BARE and headers:
            # A cell takes its unit from a header, so "latency (ms): 40" does not give 40%.
            given += [replace(figure, text="", unit=unit) for unit in (COUNT, *headers)]
        else:
            given += _readings(figure, source)
        if CURRENCIES.isdisjoint(headers) and _may_be_money(figure, source):
            given += [replace(figure, text="", unit=unit) for unit in sorted(CURRENCIES)]
        if other := as_thousands(figure):
            given.append(replace(other, text=""))
        if " " in figure.text and figure.text.replace(" ", "").isdigit():
            # "12 400" may be one number, or two cells of a table.
            given += [Figure("", figure.span, Fraction(cell), BARE) for cell in figure.text.split()]
    given += _scale_carried_over(found, source)
    lowered = {word.lower() for word in words}
    counts = {IMPLIED_COUNTS[word] for word in lowered & IMPLIED_COUNTS.keys()}
    counts |= {MONTHS[word] for word in MONTHS.keys() & words}
    given += [Figure("", (0, 0), Fraction(count), COUNT) for count in counts]
    given += [Figure("", (0, 0), Fraction(0), BARE)] if NOTHING_TO_PAY.search(source) else []
    implied = [f"{IMPLIED_MULTIPLES[word]}x" for word in lowered & IMPLIED_MULTIPLES.keys()]
    implied += re.findall(r"\bv(\d{1,9}(?:\.\d{1,9}){0,5})", source)
    implied += [part for pack in _PACK.findall(source) for part in pack]
    implied += ["50%"] if lowered & {"half", "halved"} else []
    implied += [f"1 {period}" for period in re.findall(r"\ban? (second|minute|hour|day|week|month|year)\b", source)]
    return (*given, *(replace(figure, text="") for figure in _read("; ".join(implied))))


def _scale_carried_over(found: tuple[Figure, ...], source: str) -> Iterator[Figure]:
    """In "Sales are 5.6 million: web 3.7, trade 1.9" the parts may be millions too."""
    whole = None
    for figure in found:
        if isinstance(figure.number, str):
            continue
        if (scale := _scale_of(figure)) > 1:
            whole, times = figure, scale
        elif whole and _END_OF_SENTENCE.search(source, whole.span[1], figure.span[0]):
            whole = None
        elif whole and figure.unit == BARE and "." in figure.text and figure.number * times < Fraction(whole.number):
            yield replace(whole, text="", span=figure.span, number=figure.number * times)


def _may_be_money(figure: Figure, source: str) -> bool:
    """Whether it is a bare "95k", or fills a cell that has no unit. A table of prices seldom names its currency."""
    if figure.unit == BARE and _SCALED.search(figure.text):
        return True
    labels = labels_at(source, figure.span[0])
    unitless = figure.unit == BARE or (figure.unit == COUNT and _HOW_OFTEN.match(source, figure.span[1]))
    # A row that is read without a header has no labels.
    is_cell = labels or source.endswith("; ", 0, figure.span[0])
    return bool(is_cell and unitless) and not _units_named(_HEADER_WORD.findall(labels[0] if labels else ""))


def _units_named(words: list[str]) -> set[Unit]:
    """The unit after "per" is that of a rate's base, and not of the figure."""
    return {unit for before, word in pairwise(["", *words]) if before != "per" and (unit := unit_named(word))}


@lru_cache(maxsize=1024)
def _read(text: str) -> tuple[Figure, ...]:
    found = [_labelled(figure, text) for figure in scan_figures(text)]
    for index, (low, high) in enumerate(pairwise(found)):
        if low.unit == BARE and RANGE.fullmatch(text, low.span[1], high.span[0]) and _may_open_range(low, high):
            found[index] = replace(low, number=_scaled_like(low, high), unit=high.unit, period=high.period)
        elif high.unit in (BARE, COUNT) and _opens_price_range(low, high, text):
            found[index + 1] = replace(high, unit=low.unit)
    return tuple(found)


def _labelled(figure: Figure, text: str) -> Figure:
    labels = labels_at(text, figure.span[0])
    if not labels or isinstance(figure.number, str):
        return figure
    # A year in the row of "Revenue ($m)" is still a year.
    scale = scale_in(labels[:1] if YEAR.fullmatch(figure.text) else labels) if _UNSCALED.fullmatch(figure.text) else 1
    return replace(figure, number=figure.number * scale, period=figure.period or period_in(labels))


def _scale_of(figure: Figure) -> int:
    """A million for "3 million", and 1 where no such word stands."""
    return max(SCALE_WORDS.get(word, 1) for word in figure.text.split())


def _scaled_like(low: Figure, high: Figure) -> Fraction | str:
    """In "2 to 3 million" the scale belongs to both; in "500 to 3 million" it does not."""
    if isinstance(low.number, str) or isinstance(high.number, str):
        return low.number
    scaled = low.number * _scale_of(high)
    return scaled if scaled < high.number else low.number


def _opens_price_range(low: Figure, high: Figure, text: str) -> bool:
    """In "from EUR 35 to 62" the currency belongs to both; in "EUR 35 and 62 seats" it does not."""
    between = text[low.span[1] : high.span[0]]
    priced = not low.text[0].isdigit() and any(map(str.isdigit, low.text)) and low.unit not in (BARE, COUNT)
    return priced and between.strip() in ("to", "-", "–") and not _PLURAL.match(text, high.span[1])


def _may_open_range(low: Figure, high: Figure) -> bool:
    """In "40 to 60 ms" the unit belongs to both; in "in 2024 and 60 ms" it does not."""
    return high.unit != BARE and not YEAR.fullmatch(low.text)


def scan_figures(text: str) -> Iterator[Figure]:
    """Every number as it is written, with the unit and period beside it. Labels and ranges are not applied."""
    for found in _NUMBER.finditer(text):
        if found["digits"] == "000":
            continue  # The scale of a table, as in "£000".
        number, unit, end = (
            _number(found),
            unit_named((found["currency"] or "").strip().replace("US$", "$")),
            found.end(),
        )
        # A unit may stand on the next line of wrapped prose, but the label of the next row is none.
        ends_row = text.endswith(": ", 0, found.start()) and _NEXT_ROW.match(text, end)
        suffix = None if ends_row else _SUFFIX.match(text, end)
        if suffix and not isinstance(number, str) and (scale := _scale_letter(suffix, priced=unit is not None)):
            number, end = number * scale, suffix.end()
            suffix = _SUFFIX.match(text, end)
        if suffix and unit is None:
            unit = _unit_after(suffix, text)
            if unit:
                end = suffix.end()
            elif not suffix["gap"] and _is_name(found, suffix, text):
                continue
            elif suffix["word"].islower() and suffix["word"] not in FILLER and suffix["word"] not in _ORDINALS:
                unit = COUNT
        seconds = _period_at(text, end)
        unit = unit or (COUNT if seconds else BARE)
        yield Figure(text[found.start() : end], (found.start(), end), number, unit, seconds)


def _period_at(text: str, at: int) -> Fraction | None:
    """The seconds in "a month", "jobs/s" or "per seat per month"."""
    found = _PERIOD.match(text, at)
    units = (unit_named(word) for word in (found.groups() if found else ()) if word)
    return next((unit.size for unit in units if unit and unit.dimension == "time"), None)


def _scale_letter(suffix: re.Match[str], *, priced: bool) -> int | None:
    if suffix["gap"] and suffix["word"] not in ("k", "bn"):
        return None
    if suffix["word"] == "m" and _PLURAL.match(suffix.string, suffix.end()):
        return SCALE_LETTERS["M"]  # "5m users", unlike "a 5m timeout"
    return SCALE_LETTERS.get(suffix["word"].upper() if priced and len(suffix["word"]) == 1 else suffix["word"])


def _unit_after(suffix: re.Match[str], text: str) -> Unit | None:
    word = suffix["word"].replace(" ", "")
    if text[suffix.end() : suffix.end() + 1].isdigit() and (suffix["gap"] or word not in ("h", "m", "x")):
        return None  # "3 s3 buckets", "40 $5 plans"
    if word == "m":
        word = "metre" if suffix["gap"] else "minute"
    return unit_named("pp" if word.startswith("percentage") else word)


def _is_name(found: re.Match[str], suffix: re.Match[str], text: str) -> bool:
    """2FA and 3fa2c01 are names; 50000qps is a figure."""
    return (len(found[0]) == 1 and suffix["word"].isupper()) or text[suffix.end() : suffix.end() + 1].isdigit()


def _number(found: re.Match[str]) -> Fraction | str:
    if found["words"]:
        return Fraction(_spelled(re.split(r"[\s-]", found["words"].casefold())))
    digits = found["digits"]
    if "^" in digits:
        factor, _, exponent = digits.replace("−", "-").rpartition("10^")
        digits = f"{factor.rstrip(' x×') or 1}e{exponent}"
    elif re.fullmatch(r"[\d.\s]+,\d\d?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif digits.count(".") > 1:
        return digits
    value = Fraction(re.sub(r"[,'_\s]", "", digits)) * SCALE_WORDS.get((found["scale"] or "").casefold(), 1)
    return -value if found["sign"] else value


def _spelled(words: list[str]) -> int:
    total = group = 0
    for word in words:
        scale = SCALE_WORDS.get(word)
        if scale is None:
            group += NUMBER_WORDS.get(word, 0)
        elif scale < 1000:
            group = max(group, 1) * scale
        else:
            total, group = total + max(group, 1) * scale, 0
    return total + group
