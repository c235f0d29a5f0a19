"""The shapes that a report is made of. They hold plain text: each format escapes it as it draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "warning", "bad", "quiet"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    label: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Item:
    """A list item. `words` are someone's own, and are shown whole; `flags` are code's warnings about them."""

    text: str = ""
    label: str = ""
    tone: Tone = "plain"
    words: str = ""
    flags: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Command:
    """Something to type."""

    text: str


Block = Paragraph | Item | Table | Command


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    tone: Tone = "plain"


@dataclass(frozen=True)
class Outline:
    title: str
    first_screen: Sequence[Section]
    details: Sequence[Section]
