"""The words by which decisions are found."""

import re
import unicodedata

from moot.evidence.terms import STOP_WORDS
from moot.journal.payload import storable

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ies|ed|es|(?<!s)s|e|y)$")


def fold(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", storable(text))).casefold()


def stems(text: str) -> list[str]:
    """The telling words less their endings. A stem is always the start of its word, so it is found inside it."""
    return list(dict.fromkeys(_ENDING.sub("", word) for word in _WORD.findall(fold(text)) if word not in STOP_WORDS))
