"""The advice as it is read. Code writes or checks its headline, so that the headline is always the result."""

import re
import shlex
from collections import Counter

from moot.checking.marks import mark_advice
from moot.checking.wording import NEGATION
from moot.engine.board import Board
from moot.engine.context import Scope
from moot.engine.outcome import Outcome
from moot.record.evidence import Reading
from moot.text.words import sentences, stems, words

MIN_WORDS_OF_A_COURSE = 3
"""A shorter title may be a bare name, which a sentence can start with and then speak against."""
_CLAUSE_END = re.compile(r"[,;:.!](?!\d)| (?:and|but) ")
_CONTRAST = re.compile(r"\b(?:than|instead|over|against|unlike|versus|except|without)\b", re.IGNORECASE)
_BOLD_OPENING = re.compile(r"\*\*([^*\n]{1,400})\*\*")


def headline(board: Board, outcome: Outcome) -> str:
    """Empty where there was nothing to choose."""
    if board.kind != "choice":
        return ""
    if outcome.winner:
        title = "".join(f"\\{c}" if c in "\\`*_[]<>" else c for c in board.nodes[outcome.winner].title.rstrip("."))
        return f"**Recommendation: {title}.**" if board.frame.language == "en" else f"**{title}.**"
    if board.ruled_out and not board.contenders:
        return "**No option meets the requirements.**"
    return "**Too close to call.**" if outcome.close else "**Nothing is recommended.**"


def course_of(scope: Scope, outcome: Outcome) -> str:
    """The winner's title, if an editor may fill it out: Moot words its own options before anyone has read the files."""
    title = scope.board.nodes[outcome.winner].title.rstrip(".") if outcome.winner else ""
    return title if not scope.brief.options and len(words(title)) >= MIN_WORDS_OF_A_COURSE else ""


def opens_with(text: str, course: str, rivals: list[str]) -> bool:
    """Whether the text starts in bold, and that states the course and no rival."""
    opening = _BOLD_OPENING.match(text)
    parts = sentences(opening[1]) if opening and course else []
    stated: set[str] = set()
    for at in range(len(parts)):
        ends = {title: end for title in (course, *rivals) if (end := _end_of(title, " ".join(parts[at:])))}
        # "Sign with Acme rather than Bolt" has the words of both titles, and states the first.
        stated |= {title for title, end in ends.items() if end == min(ends.values())}
    return stated == {course}


def _end_of(title: str, text: str) -> int | None:
    """Where the title ends, if the text starts as it does, has its words in order, and adds none that turn them."""
    wanted, found = stems(title), words(text)
    if [word[0].casefold() for word in found[:1]] != [word[0].casefold() for word in words(title)[:1]]:
        return None
    for word, stem in zip(found, stems(text), strict=True):
        if stem == wanted[0]:
            del wanted[0]
        elif word[0][0].isdigit() and any(each[0].isdigit() for each in wanted):
            return None
        if not wanted:
            clause = text[: word.end()] + _CLAUSE_END.split(text[word.end() :], maxsplit=1)[0]
            denied = "?" in clause or len(NEGATION.findall(clause)) != len(NEGATION.findall(title))
            contrasted = len(_CONTRAST.findall(text[: word.end()])) != len(_CONTRAST.findall(title))
            return None if denied or contrasted else word.end()
    return None


def advice_of(scope: Scope, outcome: Outcome, summary: str) -> str:
    """The editors' text if they wrote for this result, and else `summary`."""
    board = scope.board
    if board.kind == "review":
        return ""
    written = mark_advice(board.advice, board.advice_faults) if board.draft_for == outcome.winner else ""
    text = written or summary or outcome.verdict
    # A heading, a list or a table cannot go on from the headline's paragraph.
    gap = "\n\n" if text.startswith(("#", "|", "- ", "1. ")) else " "
    rivals = [option.title for option in board.options if option.id != outcome.winner]
    head = "" if opens_with(written, course_of(scope, outcome), rivals) else headline(board, outcome)
    untried = map(_untried, board.unlisted_options()[: bool(board.contenders)])
    return gap.join(filter(None, [head, text])) + "".join(untried)


def reading_of(scope: Scope) -> list[Reading]:
    board, shown = scope.board, Counter[str]()
    for key in board.shown:
        shown[board.passages[key].source] += len(board.passages[key].text)
    return [
        Reading(source=source, characters=size, shown_characters=min(size, shown[source]))
        for source, size in scope.brief.sources.characters.items()
    ]


def gaps_in_reading(scope: Scope) -> list[str]:
    """What an editor must not pass over in silence."""
    reading = reading_of(scope)
    total, shown = sum(each.characters for each in reading), sum(each.shown_characters for each in reading)
    partly = [f"Only {shown:,} of the files' {total:,} characters were read."] if shown < total else []
    skipped = scope.brief.sources.skipped
    return [*partly, *([f"{len(skipped)} files could not be read in full."] if skipped else [])]


def _untried(title: str) -> str:
    command = f"moot fork RUN --option {shlex.quote(title.replace('`', ''))}"
    return f"\n\nAn option that was not voted on may be better. To have it weighed against the rest: `{command}`"
