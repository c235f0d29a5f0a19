"""Marking what was shown wrong, and figures that nothing bears out, in the words of members and editors."""

import re
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from moot.checking.bounds import approximated, bears_out
from moot.checking.figures import (
    BARE,
    COUNT,
    Figure,
    figures,
    given_figures,
    held_but_for_sign,
    is_amount,
    is_date,
    unheld_figures,
    unsigned,
)
from moot.checking.sources import Sources, under_heading
from moot.checking.statements import SAME_STATEMENT, subject_of
from moot.checking.wording import NEGATION, Span, is_english, is_tentative, sentence_spans, sentences, share, terms
from moot.checking.working import subtotals_of
from moot.record.evidence import Claim

MAX_RELATED_FIGURES = 24
PASSAGES_SEARCHED = 5

REFERENCE = re.compile(r"\[(C\d[\d.]*(?:\s?[,;]\s?C\d[\d.]*)*)\]")
_REFERENCES_AFTER = re.compile(rf"(?: ?{REFERENCE.pattern})+")
_BLOCK = re.compile(
    r"(?P<code>^ {0,3}```(?s:.*?)(?:^ {0,3}```|\Z))|^[ \t]*(?P<row>\|.*\S)"
    r"|^ {0,3}#.*|^.*\S.*(?:\n(?![ \t]*(?:[|#\n]|```)).+)*",
    re.MULTILINE,
)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&]")
_IDENTIFIER = re.compile(r"\w+(?:[.-]\w+)*")
_COUNTS_THE_ARGUMENT = re.compile(
    r"(?: (?:out )?of (?:the )?\d\d?)? (?:\w+ )?(?:option|alternative|member|analyst|editor|dissenter|reason|concern"
    r"|risk|question|point|thing|claim|side|way|step|tension|source|argument|vote|ballot)s\b"
)
_DISOWNS = re.compile(
    r"\b(?:failed (?:its|the|their) check|withdr[ae]wn?|supersede[sd]|retracted|(?:is|was) (?:wrong|false|mistaken))\b"
)
_subject = lru_cache(maxsize=2048)(subject_of)


class _Finding(NamedTuple):
    at: int
    mark: str
    flag: str


def mark_prose(text: str, claims: Sequence[Claim], given: Iterable[str], sources: Sources | None = None) -> str:
    """An editor's text with code's marks in it. `given` is text whose figures need no claim, such as the question."""
    pieces = []
    start = 0
    for finding in _findings(text, claims, given, sources):
        if not text.startswith(finding.mark, finding.at):
            pieces += [text[start : finding.at], finding.mark]
            start = finding.at
    return "".join(pieces) + text[start:]


def flags_for(text: str, claims: Sequence[Claim], given: Iterable[str], sources: Sources | None = None) -> list[str]:
    """The same findings as sentences, to stand beside text that must not be altered."""
    return list(dict.fromkeys(finding.flag for finding in _findings(text, claims, given, sources)))


def mark_advice(text: str, failed: Sequence[Claim]) -> str:
    """The advice with a mark after each sentence that failed, or within the last cell of a table row."""
    reasons = {claim.text: claim.reason for claim in failed}
    for start, end in reversed(statement_spans(text)):
        if (reason := reasons.get(statement := text[start:end])) is not None:
            at = start + len(statement.removesuffix("|").rstrip()) if statement.startswith("|") else end
            plain = _MARKUP.sub(r"\\\g<0>", " ".join(reason.split()).rstrip("."))
            text = f"{text[:at]} [failed check: {plain}]{text[at:]}"
    return text


def statement_spans(markdown: str) -> list[Span]:
    """Each table row whole, and each sentence with the references that follow it. Code blocks are left out."""
    spans: list[Span] = []
    for block in _BLOCK.finditer(markdown):
        if block["row"]:
            spans.append(block.span("row"))
        elif not block["code"]:
            done = block.start()
            for first, last in sentence_spans(block[0]):
                start, end = max(block.start() + first, done), block.start() + last
                following = _REFERENCES_AFTER.match(markdown, end, block.end())
                done = following.end() if following else end
                if any(map(str.isalnum, markdown[start:end])):
                    spans.append((done - len(markdown[start:done].lstrip()), done))
    return spans


def unfounded_figures(sentence: str, sources: Sequence[str], related: Sequence[str]) -> list[Figure]:
    """The amounts that a sentence presents as fact, which no source gives and which do not plainly follow.

    What plainly follows is the sum, difference or ratio of two figures of the sentence or of the `related` texts.
    """
    found = _unfounded(sentence, sources, related)
    if found and (sizes := unsigned(sentence)) != sentence:
        ends = {figure.span[1] for figure in _unfounded(sizes, sources, related)}
        return [figure for figure in found if figure.span[1] in ends]
    return found


def _unfounded(sentence: str, sources: Sequence[str], related: Sequence[str]) -> list[Figure]:
    if not figures(sentence) or is_tentative(sentence) or not is_english(sentence):
        return []
    unheld = [each for each in unheld_figures(sentence, sources) if not held_but_for_sign(each, sentence, sources)]
    doubtful = [
        figure for figure in unheld if is_amount(figure, sentence) and not _counts_the_argument(figure, sentence)
    ]
    if any(figure.unit == COUNT for figure in doubtful):
        # Prose drops units, and the word after the number then passes for what it counts.
        numbers = {given.number for text in sources for given in given_figures(text)}
        doubtful = [figure for figure in doubtful if figure.unit != COUNT or figure.number not in numbers]
    if not doubtful:
        return []
    # Some figure of a long text meets any bound, so only the sentences on this one's subject are asked.
    near = [each for text in sources for each in sentences(text) if len(terms(each) & terms(sentence)) > 1]
    loose = {figure.span for figure in unheld}
    known = [figure for figure in figures(sentence) if figure.span not in loose]
    known += [figure for text in related for figure in figures(text) if not is_date(figure, text)]
    return [
        figure
        for figure in doubtful
        if not any(approximated(figure, sentence, text) for text in (*related, *near))
        and not _plainly_follows(figure, sentence, known[:MAX_RELATED_FIGURES])
    ]


def _plainly_follows(figure: Figure, sentence: str, known: list[Figure]) -> bool:
    relative = figure.unit.dimension in ("percent", "multiple")
    for one, other in permutations(known, 2):
        if isinstance(one.number, str) or isinstance(other.number, str) or not _alike(one, other):
            continue
        first, second = one.number * one.unit.size, other.number * other.unit.size
        values = [(first - second) / figure.unit.size, (first + second) / figure.unit.size]
        if not _alike(one, figure) and figure.unit.dimension != "points":
            values = []
        if relative and second:
            scale = 100 if figure.unit.dimension == "percent" else 1
            values += [scale * first / second, scale * abs(first - second) / second]
        if any(bears_out(value, figure, sentence) for value in values):
            return True
    return False


def is_margin(figure: Figure, sentence: str, given: Iterable[str], claims: Iterable[Claim]) -> bool:
    """Whether a figure is exactly the gap between a `given` limit that the sentence speaks of and a claim's figure."""

    def amounts(texts: Iterable[str]) -> set[Fraction]:
        alike = (each for text in texts for each in figures(text) if each.unit.dimension == figure.unit.dimension)
        return {each.number * each.unit.size for each in alike if not isinstance(each.number, str)}

    if figure.unit in (BARE, COUNT) or isinstance(figure.number, str):
        return False
    gap = figure.number * figure.unit.size
    limits = amounts(each for text in given for each in sentences(text) if subject_of(each) & subject_of(sentence))
    stated = amounts(claim.text for claim in claims if claim.stands)
    return any(limit - gap in stated or limit + gap in stated for limit in limits)


def _alike(one: Figure, other: Figure) -> bool:
    return one.unit.dimension == other.unit.dimension or BARE in (one.unit, other.unit)


def _findings(
    text: str, claims: Sequence[Claim], given: Iterable[str], sources: Sources | None = None
) -> list[_Finding]:
    given = list(given)
    trusted = [*given, *words_of(claim for claim in claims if not claim.failed)]
    findings: list[_Finding] = []
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        related, known = [], trusted
        if unheld_figures(sentence, trusted):
            related = [c.text for c in claims if not c.failed and len(_subject(c.text) & terms(sentence)) > 1]
            near = sources.search(sentence, PASSAGES_SEARCHED) if sources else []
            known = [*trusted, *(under_heading(each, each.text) for each in near if not each.failed_verification)]
        findings += [
            _Finding(start + figure.span[1], " [unverified figure]", f"Nothing bears out the figure {figure.text}.")
            for figure in unfounded_figures(sentence, known, related)
            if not is_margin(figure, sentence, given, claims)
        ]
        findings += [
            _Finding(
                end,
                f" [failed check: {claim.id}]",
                f"Repeats {claim.id}, which failed its check" + (f": {claim.reason}." if claim.reason else "."),
            )
            for claim in repeated_failures(sentence, claims, known, set(_IDENTIFIER.findall(sentence)))
        ]
    return findings


def words_of(claims: Iterable[Claim]) -> list[str]:
    """What claims bear out: their own words and workings, unless they only propose, and the quotes that were found."""
    texts = []
    for claim in claims:
        texts += [claim.text, claim.working, subtotals_of(claim.working)] if claim.kind in ("fact", "inference") else []
        texts += [citation.quote for citation in claim.citations if citation.span]
    return list(filter(None, dict.fromkeys(texts)))


def _counts_the_argument(figure: Figure, text: str) -> bool:
    """Such as "4 of 5 members", which is no statement about the world."""
    return len(figure.text) < 3 and _COUNTS_THE_ARGUMENT.match(text, figure.span[1]) is not None


def repeated_failures(
    sentence: str, claims: Sequence[Claim], trusted: Sequence[str], named: Collection[str] = ()
) -> list[Claim]:
    """The failed claims whose words or false figure a sentence repeats, or that are `named`, unless it disowns them."""
    failed = [claim for claim in claims if claim.failed]
    if not failed or _DISOWNS.search(sentence):
        return []
    standing = [claim.text for claim in claims if claim.stands]
    loose = [figure for figure in unheld_figures(sentence, trusted) if is_amount(figure, sentence)]
    # Members repeat each other, so one mark stands for all the claims with the same false figures or words.
    repeated: dict[frozenset[object], Claim] = {}
    for claim in sorted(failed, key=lambda claim: claim.id not in named):
        # Small counts recur by chance, so they echo a claim only on its subject.
        telling = [f for f in loose if not _is_small_count(f) or _subject(claim.text) & _subject(sentence)]
        echoed = frozenset(f.span for f in telling if any(false.holds(f) for false in figures(claim.text)))
        if echoed or claim.id in named or _restates(sentence, claim.text, standing):
            repeated.setdefault(echoed or _subject(claim.text), claim)
    return list(repeated.values())


def _is_small_count(figure: Figure) -> bool:
    return figure.unit in (BARE, COUNT) and not isinstance(figure.number, str) and figure.number <= 100


def _restates(sentence: str, claim: str, standing: list[str]) -> bool:
    """Whether a sentence says what a failed claim says, and not its correction or a standing claim much like it."""
    if _subject(claim).isdisjoint(_subject(sentence)):
        return False
    likeness = max(_likeness(sentence, part) for part in (claim, *_long_sentences(claim)))
    if likeness < SAME_STATEMENT or claim in standing:
        return False
    return likeness == 1 or not any(_likeness(sentence, other) > likeness for other in standing)


@lru_cache(maxsize=1024)
def _long_sentences(claim: str) -> list[str]:
    """The parts of a claim of several sentences, which no one sentence could repeat whole."""
    parts = [claim[start:end] for start, end in sentence_spans(claim)]
    return [part for part in parts if len(_subject(part)) > 1] if len(parts) > 1 else []


def _likeness(sentence: str, claim: str) -> float:
    likeness = share(_subject(claim), _subject(sentence))
    if likeness < SAME_STATEMENT:
        return 0.0
    if claim.casefold().rstrip(".") in sentence.casefold() and not unheld_figures(claim, [sentence]):
        return 1.0
    corrected = unheld_figures(claim, [sentence]) and unheld_figures(sentence, [claim])
    return 0.0 if corrected or _negated(claim, claim) != _negated(sentence, claim) else likeness


def _negated(text: str, claim: str) -> bool:
    """Whether the clause that speaks of the claim holds a negation."""
    clause = max(re.split(r"[,;:]\s", text), key=lambda part: len(_subject(part) & _subject(claim)))
    return NEGATION.search(clause) is not None
