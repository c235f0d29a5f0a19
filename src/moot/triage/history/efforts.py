"""Reading an effort: points on the team's own scale, a T-shirt size, or a duration."""

import re

from moot.triage.errors import TriageError

_MOST = 1e9
_SIZES = {"xxs": 0.5, "xs": 1, "s": 2, "m": 3, "l": 5, "xl": 8, "xxl": 13}
_SIZES |= {"tiny": 1, "x-small": 1, "small": 2, "medium": 3, "large": 5, "x-large": 8}
# A working day and week, as Jira counts them.
_HOURS = {"m": 1 / 60, "h": 1, "d": 8, "w": 40}
_NUMBER = r"(\d{1,12}(?:[.,]\d{1,20})?|\.\d{1,20})"
_POINTS = re.compile(rf"\+?{_NUMBER}(e[+-]?\d\d?)?\s*(?:sp|pts?|points?|story points?)?")
_SPAN = rf"{_NUMBER}\s*(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?|ks?)?)\s*"
_BLANKS = ("", "-", "--", "–", "—", "?", "n/a", "na", "#n/a", "none", "null", "nan", "tbd")


def parse_effort(given: object) -> tuple[float, str] | None:
    """The amount and its unit, `points` or `hours`; None for a blank."""
    text = "" if given is None else " ".join(str(given).lower().split()).removeprefix("'")
    if text in _BLANKS:
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise TriageError(f"The effort {given!r} could be thousands or a fraction. Write it without the comma.")
    if match := _POINTS.fullmatch(text):
        if (amount := float(match[1].replace(",", ".") + (match[2] or ""))) <= _MOST:
            return amount, "points"
    elif re.fullmatch(rf"(?:{_SPAN}){{1,4}}", text):
        spans = re.findall(_SPAN, text)
        return round(sum(float(number.replace(",", ".")) * _HOURS[unit[0]] for number, unit in spans), 4), "hours"
    # GitHub's project templates put an emoji before each size.
    elif (size := text.encode("ascii", "ignore").decode().strip()) in _SIZES:
        return float(_SIZES[size]), "points"
    raise TriageError(f"The effort {text[:40]!r} is not points (3), a size (XS to XXL) or a duration (90m, 2h, 1d).")
