"""References to claims, such as `[C2.1, C3.4]`, as numbered notes that say where to look."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from moot.checking.sources import ASKER_SOURCE
from moot.record.evidence import Claim, Reading
from moot.record.record import Record
from moot.reports.blocks import Footnote, Section
from moot.reports.wording import distinct, one_line, place_of, short_name, some_of
from moot.text.words import stem

MAX_NOTES_OF_AN_INFERENCE = 3
MAX_PLACES_OF_A_NOTE = 3
OUTSIDE = "The model's own knowledge or judgement, not from the evidence"
_ID = r"[A-Za-z]{1,2}\d{1,6}(?:\.\d{1,6}){0,6}"
_IDS = rf"{_ID}(?:(?:[,;] ?| and |, and ){_ID})*"
_REFERENCE = re.compile(rf" ?(?:\\?\[{_IDS}\\?\](?:,? ?\[{_IDS}\])*|\({_IDS}\))")

Cite = Callable[[str], str]
"""Gives a text as a format shows it, with its references made into notes."""


@dataclass(frozen=True)
class Mark:
    number: int
    claim: str


def references(claims: Iterable[str]) -> str:
    return f" [{ids}]" if (ids := ", ".join(claims)) else ""


def cited_ids(text: str) -> set[str]:
    return {key for found in _REFERENCE.finditer(text) for key in re.findall(_ID, found[0])}


def with_warnings_only(record: Record) -> str:
    """Advice that speaks of its own sources reads better without notes, but for those on failed or disputed claims."""
    keys = cited_ids(record.advice)
    cited = {claim.id: claim for claim in record.claims if claim.id in keys}
    sources = {each.source for claim in cited.values() for each in claim.citations if each.span} - {ASKER_SOURCE}
    files = " ".join(short_name(record, source) for source in sources)
    options = " ".join(option.title for option in record.options)
    if _words(record.advice).isdisjoint(_words(files) - _words(options)):
        return record.advice

    def if_it_warns(found: re.Match[str]) -> str:
        claims = [cited[key] for key in re.findall(_ID, found[0]) if key in cited]
        return references(each.id for each in claims if each.failed or each.disputed_by) if claims else found[0]

    return _REFERENCE.sub(if_it_warns, record.advice)


def read_short(record: Record) -> list[Reading]:
    """The files that were not read in full. None yet, where a run waits with its reading still to come."""
    if record.gate and record.gate.kind not in ("tradeoff", "signoff"):
        return []
    return [each for each in record.reading if each.shown_characters < each.characters]


def has_evidence(record: Record) -> bool:
    recalled = record.passages and not record.advice
    return bool(record.evidence or record.reading or record.skipped or record.kind == "review" or recalled)


class Footnotes:
    """Notes are numbered as they are first met, and each distinct place has one.

    `brief` notes stand beside no decision table: they give its workings themselves, and one note for each reference.
    """

    def __init__(self, record: Record, *, brief: bool = False) -> None:
        self._record, self._brief = record, brief
        self._claims = {claim.id: claim for claim in record.claims}
        self._tabled = {measure.working for measure in record.measures if not brief}
        self._notes: dict[str, dict[str, Claim]] = {}
        self._numbers: dict[str, int] = {}
        self._met: set[str] = set()

    def numbered(self, text: str) -> str:
        return "".join(
            piece if isinstance(piece, str) else f" [{','.join(str(mark.number) for mark in piece)}]"
            for piece in self.split(text)
        )

    def noted(self, text: str) -> str:
        """The text unchanged, for a format that draws the marks itself."""
        self.numbered(text)
        return text

    def split(self, text: str, *, noted_only: bool = False) -> Iterator[str | list[Mark]]:
        """With `noted_only`, a reference that has not been met stays text, so that the list of notes is complete."""
        done, last = 0, None
        for found in _REFERENCE.finditer(text):
            ids = re.findall(_ID, found[0])
            if self._claims.keys().isdisjoint(ids) or (noted_only and found[0].strip() not in self._met):
                continue
            self._met.add(found[0].strip())
            between = text[done : found.start()]
            yield between
            marks = self._marks(self._claims[key] for key in ids if key in self._claims)
            numbers = [mark.number for mark in marks]
            # The same note twice running within a sentence adds nothing.
            if marks and (numbers != last or re.search(r"[\n|]|[.!?]\s", between)):
                yield marks
            done, last = found.end(), numbers
        yield text[done:]

    def notes(self) -> list[Footnote]:
        return [
            Footnote(self._numbers[text], text + self._doubt(list(claims.values())), list(claims))
            for text, claims in self._notes.items()
        ]

    def section(self) -> Section:
        return Section("Sources", self.notes())

    def _marks(self, claims: Iterable[Claim]) -> list[Mark]:
        marks: dict[int, Mark] = {}
        for cited in claims:
            for text, claim in self._notes_of(cited).items():
                number = self._numbers.setdefault(text, len(self._numbers) + 1)
                self._notes.setdefault(text, {})[claim.id] = claim
                marks.setdefault(number, Mark(number, claim.id))
        return [marks[number] for number in sorted(marks)]

    def _notes_of(self, claim: Claim) -> dict[str, Claim]:
        """An inference has the notes of what it rests on, and so has a sum whose working the table shows."""
        notes: dict[str, Claim] = {}
        queue, met = [claim], {claim.id}
        for each in queue:
            if texts := self._own_notes(each):
                notes |= {text: each for text in texts if text not in notes}
            else:
                premises = [key for key in each.rests_on if key in self._claims and key not in met]
                met.update(premises)
                queue += [self._claims[key] for key in premises]
        most = 1 if self._brief else None if claim in notes.values() else MAX_NOTES_OF_AN_INFERENCE
        return dict(list(notes.items())[:most])

    def _own_notes(self, claim: Claim) -> list[str]:
        if claim.failed:
            return [f"Failed its check: {one_line(claim.reason) or claim.status}"]
        if claim.basis == "computed" and claim.working:
            return [] if claim.working in self._tabled else [f"Worked out: {_readable(claim.working)}"]
        if claim.basis == "outside":
            return [OUTSIDE] if has_evidence(self._record) else []
        found = [each for each in claim.citations if each.span and each.source != ASKER_SOURCE]
        if not (self._brief and found):
            return [place_of(each) for each in found]
        # Any of them may hold the sentence's own fact, so the one note names them all.
        places = distinct(place_of(each).partition(', under "')[0] for each in found)
        names = places if len(places) == 1 else distinct(each.source for each in found)
        return [some_of([short_name(self._record, name) for name in names], MAX_PLACES_OF_A_NOTE, "; ")]

    def _doubt(self, claims: list[Claim]) -> str:
        doubted = [claim for claim in claims if claim.status in ("weak", "unchecked") and claim.basis != "outside"]
        if not doubted:
            return ""
        if self._record.checker == "none":
            return " (not checked for meaning)"
        return " (not confirmed)" if len(doubted) == len(claims) else " (partly confirmed)"


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W\d_]{4,}", text)}


def _readable(working: str) -> str:
    """With thousands separators, but for what may be a year."""
    text = one_line(working).replace("**", "^").replace("*", "×")
    return re.sub(r"(?<![\w.,])(?!20[1-4]\d\b)[1-9]\d{3,14}\b", lambda found: f"{int(found[0]):,}", text)
