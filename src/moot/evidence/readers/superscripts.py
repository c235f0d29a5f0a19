"""Raised letters in a PDF, which would otherwise join the number before them: 10 to the 6th would read as 106."""

import ctypes
import math
import re
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

SMALLER = 0.9
RAISED = 0.15
"""Of the size of the letter beside it."""

# PDFium may put a space or a line's end where the baseline moves.
_BESIDE_A_DIGIT = re.compile(r"(?=(\d)(?: |\r\n)?(?!st|nd|rd|th)(\S)|(\S)(?: |\r\n)?([-−]?\d))")


class _Letter(NamedTuple):
    x: float
    y: float
    up: tuple[float, float]
    """From the baseline upwards, as long as the font's size."""


def superscript_marks(page: Any, text: str) -> dict[int, str]:
    """What to put before the letter at each position: `^` where a superscript starts, and a break where one ends.

    Before a digit a space is too little, since "1 312" is one number.
    """
    marks = {}
    for pair in _BESIDE_A_DIGIT.finditer(text):
        first, second = (pair.start(1), pair.start(2)) if pair[1] else (pair.start(3), pair.start(4))
        left, right = _letter(page, first), _letter(page, second)
        if _is_raised(right, left):
            marks[second] = "^"
        elif second == first + 1 and text[second].isalnum() and _is_raised(left, right):
            marks[second] = ") " if text[second].isdigit() else " "
    return marks


def _letter(page: Any, at: int) -> _Letter:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(page, at, x, y)
    pdfium.FPDFText_GetMatrix(page, at, matrix)
    size = pdfium.FPDFText_GetFontSize(page, at)
    return _Letter(x.value, y.value, (size * matrix.c, size * matrix.d))


def _is_raised(letter: _Letter, beside: _Letter) -> bool:
    size = math.hypot(*beside.up)
    if not math.hypot(*letter.up) < SMALLER * size:
        return False
    across, above = letter.x - beside.x, letter.y - beside.y
    rise = (across * beside.up[0] + above * beside.up[1]) / size
    return RAISED * size < rise < size and math.hypot(across, above) < 1.3 * size
