"""Dates as people write them, as ISO 8601."""

import re
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_PLAIN_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"{_DAY}[- ](?:of )?{_MONTH},?[- ](?P<year>\d{{4}})",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    )
]
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")


def day_in(text: str) -> str | None:
    """The first day that the text names, or None for an empty text. A ValueError says why there is none."""
    written = " ".join(text[:300].split())
    plain = re.sub("[‐-―−]", "-", written.lower())
    if not written:
        return None
    for form in _PLAIN_FORMS:
        if found := form.search(plain):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            return _day(int(found["year"]), month, int(found["day"]), written)
    if not (found := _YEAR_LAST.search(plain)):
        raise ValueError(f"{written!r} names no day")
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if first != second and max(first, second) <= len(_MONTHS) and found[2] != ".":
        raise ValueError(f"{found[0]} could have the day or the month first")
    return _day(year, first, second, written) if second > len(_MONTHS) else _day(year, second, first, written)


def _day(year: int, month: int, day: int, written: str) -> str:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise ValueError(f"{written!r} is not a day of the calendar") from None


def moment(text: str) -> str | None:
    """A time in UTC, so that times sort as text; one with no zone is taken to be in UTC. Failing that, a day."""
    try:
        time = datetime.fromisoformat(text.strip())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return day_in(text)
