"""Spotting an open choice whose consequences last."""

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.reading import Reading

_ASKING = (
    *("should we ", "should i ", "should our ", "shall we ", "do we ", "whether ", "is it worth ", "is it time "),
    *("pros and cons", "trade-offs", "tradeoffs", "we should use", "torn between", "would it be better", "or should "),
)
_DECIDING = ("to decide", "to choose", "to pick", "not decided", "t decided", "undecided", "should we ", "t decide")
_SETTLED = ("we decided", "ve decided", "we chose", "ve chosen", "already decided", "we picked", "as decided")
_LASTING = v.LASTING_CHOICES | v.OVERHAULS | v.SYSTEMS | v.LASTING_WORK
_PASSING = v.BLEMISHES | {"color", "colour", "font", "icon", "variable", "label", "button", "name", "title", "lunch"}
_SHORT_TASK = 70


def is_lasting_choice(reading: Reading) -> bool:
    """A long report is judged by its title, and by sentences that say outright that a decision is due."""
    whole = " ".join(reading.lines)
    if reading.word_count <= _SHORT_TASK:
        questions = reading.lines[0].split(". ")
        if any(map(_is_open, questions)) or any(phrase in whole.lower() for phrase in _DECIDING):
            return _lasts(whole) and not any(phrase in whole.lower() for phrase in _SETTLED)
        return False
    due = [part for part in whole.split(". ") if any(phrase in part.lower() for phrase in _DECIDING[:5])]
    return any(_is_open(sentence) and _lasts(sentence) for sentence in (reading.lines[0], *due))


def _words(sentence: str) -> list[str]:
    return [v.base_form(word.strip(".,:;?!()\"'`")) for word in sentence.lower().split()]


def _is_open(sentence: str) -> bool:
    words = [word for word in _words(sentence) if word not in v.LEAD_INS]
    if not words or (words[0] in v.BUILD_VERBS | v.EDIT_VERBS and words[0] != "investigate" and "?" not in sentence):
        return words[:3] == ["build", "or", "buy"] or words[:2] in (["build", "vs"], ["build", "versus"])
    has_rivals = bool({"or", "vs", "versus", "between", "option", "options", "alternatives"} & {*words})
    lowered = sentence.lower()
    return (
        any(phrase in lowered and (has_rivals or phrase != "whether " or words[0] in v.KNOWN) for phrase in _ASKING)
        or words[0] in ("decide", "choose", "pick", "settle")
        or (words[0] == "select" and words[1:2] in (["a"], ["an"], ["our"]))
        or (words[0] in v.CHOICE_VERBS | v.DOUBT and bool({*words} & {"decide", "choose", "pick", "recommend"}))
        or (has_rivals and bool({*words[:4]} & (v.CHOICE_VERBS | v.DOUBT | {"consider", "either", "sure"})))
        or (has_rivals and sentence.rstrip().endswith("?") and words[0] not in ("why", "how", "does"))
        or ("which" in words[:4] and ("should" in lowered or "?" in sentence or " to " in lowered))
        or (bool({"vs", "versus"} & {*words[:4]}) and not {*words} & v.HARD_FAULTS)
        or (words[1:2] == ["or"] and "for" in words[3:5])
    )


def _lasts(text: str) -> bool:
    words = {*_words(text)}
    products = sum(word[0].isupper() and word != "I" for word in text.split()[1:])
    weight = len(words & _LASTING) + (products >= 2 and bool(words & {"or", "vs", "versus", "between", "compare"}))
    return weight > 2 * len(words & _PASSING)
