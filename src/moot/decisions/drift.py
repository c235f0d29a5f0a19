"""What a source says today, where it once held a quote."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from moot.evidence.checking.citations import cite, in_context, under_heading
from moot.evidence.checking.figures import unheld_figures
from moot.evidence.checking.quotes import find_quote, same_words
from moot.evidence.checking.statements import nearest, subject_of, without_figures
from moot.evidence.checking.wording import Span, sentence_spans, terms
from moot.record.evidence import Citation, Passage

_SENTENCES_COMPARED = 20
_CHARACTERS_COMPARED = 1_000
_EDITED_IN_PLACE = 0.7


@dataclass(frozen=True)
class Drift:
    was: Citation
    now: Citation | None
    """The quote where it stands today, or else the words that are nearest to it."""
    stands: bool
    context: str = ""
    lost_figures: Sequence[str] = ()
    """Figures of the claim that this source gave, and no longer gives there."""
    lost_words: bool = False
    """Whether words that the claim shared with those sentences have gone from them."""
    reworded: bool = False
    """Whether the sentences around the quote have changed at all."""


def drift(claim: str, was: Citation, old: Passage | None, today: Sequence[Passage]) -> Drift:
    old_sentences = _sentences_at(old, was.span) if old and was.span else was.quote
    old_context = in_context(old, was.span) if old and was.span else was.quote
    places = [(passage, span) for passage in today if (span := find_quote(was.quote, passage.text))]
    stands = bool(places)
    if not places:
        places = _nearest_sentences(f"{claim} {old_sentences}", today, len(sentence_spans(old_sentences)))
    if not places:
        return Drift(was, None, stands=False)

    def likeness(place: tuple[Passage, Span]) -> tuple[float, float]:
        return _likeness(old_sentences, _sentences_at(*place)), _likeness(old_context, in_context(*place))

    passage, span = max(places, key=lambda place: sum(likeness(place)))
    sentences, context = _sentences_at(passage, span), in_context(passage, span)
    # A short quote can outlive the figure beside it, so figures are compared even where the quote stands. Where a
    # sentence was edited in place, its neighbours cannot stand in for it: they may only recall the old figure.
    lost = _lost(claim, under_heading(old, old.text) if old else was.quote, under_heading(passage, passage.text))
    if likeness((passage, span))[0] >= _EDITED_IN_PLACE and unheld_figures(sentences, [old_sentences]):
        lost = list(dict.fromkeys([*lost, *_lost(claim, old_sentences, sentences)]))
    now = cite(passage, span).model_copy(update={"quote": sentences})
    lost_words = not (subject_of(claim) & terms(old_sentences)) <= terms(under_heading(passage, sentences))
    return Drift(was, now, stands, context, lost, lost_words, reworded=not same_words(old_sentences, sentences))


def _lost(claim: str, then: str, now: str) -> list[str]:
    never_there = unheld_figures(claim, [then])
    return [figure.text for figure in unheld_figures(claim, [now]) if figure not in never_there]


def _sentences_at(passage: Passage, span: Span) -> str:
    touched = [
        span,
        *((start, end) for start, end in sentence_spans(passage.text) if start < span[1] and end > span[0]),
    ]
    return passage.text[min(start for start, _ in touched) : max(end for _, end in touched)]


def _nearest_sentences(wanted: str, passages: Sequence[Passage], length: int) -> list[tuple[Passage, Span]]:
    """Runs of `length` sentences that share most words with what is wanted."""
    runs = []
    for passage in passages:
        spans = sentence_spans(passage.text)
        runs += [(passage, (spans[at][0], spans[at : at + max(length, 1)][-1][1])) for at in range(len(spans))]
    texts = [passage.text[start:end] for passage, (start, end) in runs]
    return [runs[at] for at in nearest(wanted, texts, _SENTENCES_COMPARED)]


def _likeness(then: str, now: str) -> float:
    """Figures are left out, since a changed figure is just what is being looked for."""
    old, new = (without_figures(text[:_CHARACTERS_COMPARED]).casefold().split() for text in (then, now))
    return SequenceMatcher(None, old, new, autojunk=False).ratio()
