"""The unit that an export gives its bare numbers, in a column's name or beside each."""

import re

from moot.triage.errors import TriageError

# A working day and week, as Jira counts them.
_HOURS = {"seconds": 1 / 3600, "minutes": 1 / 60, "hours": 1, "days": 8, "weeks": 40}
_SPELLINGS = {
    "seconds": r"s|secs?|seconds?",
    "minutes": r"m|mins?|minutes?",
    "hours": r"h|hrs?|hours?",
    "days": r"d|(?:person |man |work(?:ing)? )?days?",
    "weeks": r"w|wks?|weeks?",
    "points": r"sp|pts?|(?:story )?points?",
}
_OF_NO_FIXED_LENGTH = r"months?|years?|quarters?|sprints?"


def unit_named(text: str) -> str | None:
    """The usual spelling of a unit, or None for other words."""
    text = " ".join(text.lower().replace("-", " ").split()).removeprefix("in ")
    known = next((unit for unit, spellings in _SPELLINGS.items() if re.fullmatch(spellings, text)), None)
    return known or (text if re.fullmatch(_OF_NO_FIXED_LENGTH, text) else None)


def in_unit(amount: float, unit: str) -> tuple[float, str]:
    """As points, or as hours."""
    if (named := unit_named(unit)) == "points":
        return amount, "points"
    if named not in _HOURS:
        raise TriageError(f"The unit {unit[:40]!r} is not one of points, {', '.join(_HOURS)}.")
    return round(amount * _HOURS[named], 4), "hours"
