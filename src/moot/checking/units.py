"""Number words and units, and what a table's labels add to a cell: "Cost per month: $640", "Revenue ($m): 5"."""

import re
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: Fraction


def _words(spellings: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + index * step for index, word in enumerate(spellings.split())}


NUMBER_WORDS = (
    _words("zero one two three four five six seven eight nine ten", 0)
    | _words("eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 11)
    | _words("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
)
SCALE_WORDS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALE_LETTERS = {"k": 10**3, "K": 10**3, "M": 10**6, "mn": 10**6, "bn": 10**9, "B": 10**9}

# Words that bear a number out when a source uses them, but are too loose to be held against a claim.
IMPLIED_COUNTS = _words("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1) | {
    "no": 0,
    "none": 0,
    "one": 1,
    "single": 1,
    "once": 1,
    "both": 2,
    "pair": 2,
    "twice": 2,
}
MONTHS = _words("January February March April May June July August September October November December", 1)
MONTHS |= {name[:3]: number for name, number in MONTHS.items()}
NOTHING_TO_PAY = re.compile(
    r"\b(?:nothing|nil|free|gratis|complimentary|waived?|waives|inclu(?:ded|des|ding|sive)"
    r"|(?:no|without|n['’]t|not|never) (?:[\w-]+ ){0,3}?"
    r"(?:fee|charge|cost|pay|payment|payable|price|deposit|interest|penalt|bill|extra)(?:s|d|ed|y|ies)?)\b",
    re.IGNORECASE,
)
IMPLIED_MULTIPLES = {"twice": 2, "double": 2, "doubled": 2, "triple": 3, "tripled": 3}

_YEAR = 365 * 86400
_SIZES: dict[str, dict[str, int | str]] = {
    "percent": {"% percent pct": 1},
    "points": {"pp": 1},
    "multiple": {"x × times fold": 1},
    "time": {
        "ns nanosecond": "1e-9",
        "µs μs microsecond": "1e-6",
        "ms msec millisecond": "1e-3",
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "d day": 86400,
        "wk week": 7 * 86400,
        "mo month": _YEAR // 12,
        "yr year annum": _YEAR,
        "decade": 10 * _YEAR,
    },
    "data": {
        "bit": "1/8",
        "byte": 1,
        "kb kilobyte": 10**3,
        "mb megabyte": 10**6,
        "gb gigabyte": 10**9,
        "tb terabyte": 10**12,
        "pb petabyte": 10**15,
        "kib": 2**10,
        "mib": 2**20,
        "gib": 2**30,
        "tib": 2**40,
        "kbit kbps": 10**3 // 8,
        "mbit mbps": 10**6 // 8,
        "gbit gbps": 10**9 // 8,
    },
    "length": {
        "nm": "1e-9",
        "µm μm": "1e-6",
        "mm": "1e-3",
        "cm": "1e-2",
        "metre meter": 1,
        "km kilometre kilometer": 1000,
        "ft foot feet": "0.3048",
        "mile": "1609.344",
    },
    "mass": {
        "ng": "1e-9",
        "µg μg mcg": "1e-6",
        "mg milligram": "1e-3",
        "g gram": 1,
        "kg kilogram": 1000,
        "tonne": 10**6,
        "lb": "453.59237",
    },
    "volume": {"ml": "1e-3", "l litre liter": 1},
    "frequency": {"hz": 1, "khz": 10**3, "mhz": 10**6, "ghz": 10**9},
    "power": {"w watt": 1, "kw": 10**3, "mw": 10**6, "gw": 10**9},
    "energy": {"wh": 1, "kwh": 10**3, "mwh": 10**6, "gwh": 10**9},
    "celsius": {"°c celsius": 1},
    "fahrenheit": {"°f fahrenheit": 1},
    "dollars": {"$ usd dollar": 1, "cent": "1e-2"},
    "euros": {"€ eur euro": 1},
    "pounds": {"£ gbp pound": 1},
    "yen": {"¥ jpy yen": 1},
    "rupees": {"₹ inr rupee": 1},
}
_UNITS = {
    spelling: Unit(dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_UNITS |= {
    f"{spelling}s": unit for spelling, unit in _UNITS.items() if len(spelling) > 2 or spelling in ("hr", "lb", "yr")
}
CURRENCIES = frozenset(_UNITS[sign] for sign in "$€£¥₹")
_BY_CASE = {"Mb": _UNITS["mbit"], "Gb": _UNITS["gbit"], "mW": Unit("power", Fraction("1e-3"))}

MAX_ROW_CHARACTERS = 1_000

_BEFORE_A_CELL = re.compile(r"[:|][*_ ]{1,5}\Z")
_CELL_BREAK = re.compile(r"; |\|")
_HOLDS_A_FIGURE = re.compile(r"(?:\A|:)\W*(?!000)\d")
_PER = re.compile(r"(?:\bper[ _]|_per_|/)([a-z]{1,7})\b|\b(hourly|daily|weekly|monthly|yearly|annual)", re.I | re.A)
_PERIOD_OF = {"hourly": "h", "daily": "d", "weekly": "wk", "monthly": "mo", "yearly": "yr", "annual": "yr"}
_SCALE = re.compile(
    r"(?:(?:[(\[$€£¥₹]|\b(?:USD|EUR|GBP|in)\b|, ) ?(?P<word>(?ai:thousand|[mb]illion))s?"
    r"|(?:[$€£¥₹]|\b(?:USD|EUR|GBP)) ?(?P<letter>[kKmMbB]|[mb]n|['’]?000s?)"
    r"|(?<!\d)[('’]000s?)\b"
)


def unit_named(word: str) -> Unit | None:
    """A lone capital is taken for a name, as in 5G and 3D, unless it is how that unit is written."""
    if len(word) == 1 and word.isupper() and word not in "LWX":
        return None
    return _BY_CASE.get(word) or _UNITS.get(word.lower())


def labels_at(text: str, start: int) -> list[str]:
    """For a figure that fills a cell: its own label, and then the row's name."""
    if not _BEFORE_A_CELL.search(text, max(0, start - 6), start):
        return []
    row = text[max(0, start - MAX_ROW_CHARACTERS) : start].rpartition("\n")[2]
    cells = _CELL_BREAK.split(row.lstrip("| "))
    return [cells[-1]] if len(cells) == 1 or _HOLDS_A_FIGURE.search(cells[0]) else [cells[-1], cells[0]]


def period_in(labels: list[str]) -> Fraction | None:
    for label in labels:
        for named, adjective in _PER.findall(label):
            unit = unit_named(named or _PERIOD_OF[adjective.casefold()])
            if unit and unit.dimension == "time":
                return unit.size
    return None


def scale_in(labels: list[str]) -> int:
    for label in labels:
        if found := _SCALE.search(label):
            if found["word"]:
                return SCALE_WORDS[found["word"].casefold()]
            return 1000 if "000" in found[0] else SCALE_LETTERS[found["letter"][0].upper()]
    return 1
