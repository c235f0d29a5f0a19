"""Recognising work that touches only the surface. Class A needs this evidence: shortness alone proves nothing."""

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.reading import Clause, Reading

GUARDED = v.DATA | v.LIVE | v.MONEY | v.SECRETS | v.CONTRACTS | v.INFRASTRUCTURE
_WEIGHTY = v.OVERHAULS | v.SYSTEMS | v.FEATURES | v.HARD_FAULTS | v.LASTING_WORK | v.DOUBT | v.BREADTH
_ALARMING = GUARDED | v.DESTROY_VERBS | v.STOP_VERBS | v.SEND_VERBS | v.SCOPE | v.OVERHAULS | {"run", "execute"}
_FILLER = frozenset(("a", "an", "the", "this", "that", "it", "again", "here", "there", "too", "file"))
_CODE_FILES = (".py", ".js", ".ts", ".tsx", ".jsx", ".go", ".rs", ".java", ".rb", ".c", ".h", ".css", ".html", ".sh")
_MOST_WORDS = 45


def is_small_edit(reading: Reading) -> bool:
    """One surface edit at least, and no clause that asks for anything more."""
    if reading.word_count > _MOST_WORDS or not any(map(touches_surface, reading.lead)):
        return False
    # Without an instruction this is a report of a fault, which is small only if it is about a blemish.
    instructed = any(clause.verb and touches_surface(clause) for clause in reading.lead)
    if not instructed and not any((v.BLEMISHES | v.DOCUMENTS) & {*clause.words} for clause in reading.lead):
        return False
    others = [clause for clause in reading.clauses if not touches_surface(clause)]
    asks_more = any(
        (clause.verb and clause.target and clause.verb not in v.EDIT_VERBS) or (GUARDED | _WEIGHTY) & {*clause.words}
        for clause in others
    )
    return not asks_more and sum(bool(clause.verb) for clause in reading.clauses) <= 3


def is_harmless(reading: Reading) -> bool:
    """Whether a task that history or context shows to be small may be A without being a surface edit."""
    instructed = any(clause.verb for clause in reading.lead)
    return instructed and _ALARMING.isdisjoint(reading.words)


def touches_surface(clause: Clause) -> bool:
    """Whether the thing acted on is wording, layout or a line of code, whatever subject that wording is about."""
    head = _head(clause.target)
    words = {*clause.words}
    if clause.verb in v.OVERHAULS and head not in ("sentence", "comment", "docstring", "message", "paragraph"):
        return False
    if words & v.BREADTH - {"every"} and words & v.SYSTEMS and head not in v.BLEMISHES:
        return False
    if _edits_a_document(clause, head):
        return True
    on_surface = _head(clause.place) in v.SURFACES or any(word.endswith(_CODE_FILES) for word in words)
    if words & v.LIVE and not on_surface:
        return False
    if head in v.BLEMISHES or (not clause.verb and v.BLEMISHES & {*clause.words[:2], clause.words[-1]}):
        return _is_mending(clause, on_surface)
    if clause.verb in v.DESTROY_VERBS - v.LIGHT_VERBS:
        return _removes_clutter(clause, head, on_surface)
    if clause.verb not in v.LIGHT_VERBS | v.EDIT_VERBS and clause.verb not in ("add", "fix", "give", "turn", "run", ""):
        return False
    if head in v.LIGHT_THINGS or clause.verb in v.LIGHT_VERBS:
        return _is_light_change(clause, head, on_surface)
    is_slight = clause.verb in v.EDIT_VERBS or bool(words & (v.DIMINUTIVES | v.BLEMISHES) and clause.verb)
    return is_slight and len(clause.words) <= 12 and not words & (GUARDED | _WEIGHTY | v.SCOPE | v.DESTROY_VERBS)


def _head(phrase: list[str]) -> str:
    """The noun that a phrase is about: its last word, passing over names, as in "the variable tmp"."""
    nouns = [word for word in phrase if word not in _FILLER]
    known = [word for word in nouns[-3:] if word in v.KNOWN and word not in v.ENGLISH - v.SURFACES - GUARDED]
    return known[-1] if known else nouns[-1] if nouns else ""


def _edits_a_document(clause: Clause, head: str) -> bool:
    if clause.verb in ("write", "create", "build", "implement", "generate", "run", "execute", "apply"):
        return head in ("comment", "docstring", "gitignore", "editorconfig")
    if clause.verb in v.DESTROY_VERBS and (head in GUARDED or {*clause.target} & (v.SCOPE | v.PEOPLE)):
        return False
    if clause.verb in v.MONEY_VERBS | v.ACCESS_VERBS | v.RELEASE_VERBS | v.STOP_VERBS or head in v.SECRETS | v.MONEY:
        return False
    if head in v.DOCUMENTS:
        return bool(clause.verb) and not (clause.verb in v.DESTROY_VERBS and GUARDED & {*clause.place})
    # "as the runbook says" and "per the docs" cite a document; "in the docs" edits it.
    phrases = "|".join(word if word not in v.PREPOSITIONS else f"\n{word}" for word in clause.place).split("\n")
    places = [phrase.strip("|").split("|") for phrase in phrases if phrase.startswith(("in|", "to|", "from|", "of|"))]
    in_document = any(_head(place[1:]) in v.DOCUMENTS or "readme" in place for place in places)
    return in_document and head not in v.SYSTEMS | v.FEATURES and bool(clause.verb or head in v.LIGHT_THINGS)


def _is_mending(clause: Clause, on_surface: bool) -> bool:
    """A typo in a DNS record or a price is still a change to that record or price."""
    if _head(clause.target) in ("import", "margin", "tab") and not on_surface:
        return not (GUARDED | v.FEATURES | v.HARD_FAULTS - {"wrong"}) & {*clause.target}
    stored = ("record", "row", "column", "table", "database", "db", "password", "key", "price", "field", "number")
    place = {*clause.place}
    return on_surface or not (clause.place and clause.place[-1] in stored and place & GUARDED - {"table", "key"})


def _removes_clutter(clause: Clause, head: str, on_surface: bool) -> bool:
    target = {*clause.target}
    if target & (GUARDED | v.EXPOSED) or (GUARDED & {*clause.place} and not on_surface):
        return False
    if head in v.LIGHT_THINGS:
        return bool(target & v.DIMINUTIVES) or not target & v.SCOPE
    return bool(target & v.DIMINUTIVES or target & v.BLEMISHES) and not target & (v.SCOPE | v.SYSTEMS)


def _is_light_change(clause: Clause, head: str, on_surface: bool) -> bool:
    words = {*clause.words}
    if not clause.verb:
        return len(clause.words) <= 8 and not words & (GUARDED | _WEIGHTY - {"wrong", "incorrect"} | v.DESTROY_VERBS)
    if head in ("button", "email", "log", "order", "output") and clause.verb in ("add", "fix"):
        return bool(words & (v.DIMINUTIVES | v.BLEMISHES)) or (head == "log" and not words & GUARDED)
    if words & v.EXPOSED and words & v.CONTRACTS and head not in ("text", "description", "example", "link"):
        return False
    if head in ("message", "label", "text", "heading", "title", "color", "colour", "icon", "variable", "font", "link"):
        return on_surface or not (words & v.SCOPE and words & GUARDED)
    return (on_surface and not {*clause.target} & (v.MONEY | v.SECRETS)) or not words & (GUARDED | v.HARD_FAULTS)
