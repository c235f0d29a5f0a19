"""Whether a task can do harm that is hard to undo, judged apart from its size: a verb, its object and its scope."""

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.commands import runs_a_destructive_command
from moot.triage.sizing.disclosure import discloses, holds_a_key
from moot.triage.sizing.reading import Clause, Reading
from moot.triage.sizing.small_edits import touches_surface

_CHANGE_VERBS = v.EDIT_VERBS | v.DESTROY_VERBS | v.STOP_VERBS | v.ACCESS_VERBS | v.OVERHAULS | v.ALTER_VERBS
_RESHAPING = v.ALTER_VERBS | {"rename", "change", "modify", "migrate", "close", "restore", "revert", "replace"}
SHORT_TASK = 40


def risks(reading: Reading) -> list[str]:
    """The kinds of harm that the task asks for. In a long report only instructions count, not descriptions."""
    is_short = reading.word_count <= SHORT_TASK
    context = {*reading.words} if is_short else set()
    acting = [clause for clause in reading.clauses if (clause.verb or is_short) and not touches_surface(clause)]
    found = [kind for clause in acting for kind in _harms(clause, context)]
    if is_short and runs_a_destructive_command(reading, acting):
        found.append("data loss")
    writing = (clause for clause in reading.lead if v.DOCUMENTS.intersection(clause.words) or touches_surface(clause))
    if any(map(discloses, writing)) or (is_short and holds_a_key(" ".join(reading.lines))):
        found.append("credentials or access")
    return list(dict.fromkeys(found))


def _harms(clause: Clause, context: set[str]) -> list[str]:
    """`context` holds the rest of a short task, where "drop it" finds its object."""
    words = {*clause.words}
    verbs = words if context else {clause.verb}
    objects = words - {clause.verb} | (context if words & {"it", "them", "those", "these"} else set())
    changes = bool(verbs & _CHANGE_VERBS)
    harms = {
        "data loss": (verbs & v.DESTROY_VERBS or clause.verb in ("format", "rewrite", "squash", "trim"))
        and (objects & v.DATA or (context and objects & v.SCOPE)),
        "stored data": (clause.verb in _RESHAPING and objects & {"table", "column", "schema", "account", "profile"})
        or (changes and context and objects & v.SCOPE and objects & (v.PEOPLE | {"row", "record"})),
        "production": (words & v.LIVE and (clause.verb or changes))
        or clause.verb in v.RELEASE_VERBS
        or (clause.verb in _CHANGE_VERBS and objects & v.INFRASTRUCTURE),
        "money": (clause.verb in v.MONEY_VERBS and objects) or (changes and objects & v.MONEY),
        "credentials or access": clause.verb in v.ACCESS_VERBS
        or ((changes or clause.verb in v.SHARE_VERBS) and objects & v.SECRETS)
        or (clause.verb in v.SHARE_VERBS | {"make", "set"} and objects & v.OPENNESS),
        "public contract": changes
        and objects & v.CONTRACTS
        and (objects & (v.EXPOSED | {"webhook"}) or verbs & v.DESTROY_VERBS),
        "message to many": clause.verb in v.SEND_VERBS and objects & (v.PEOPLE | v.SCOPE),
        "irreversible": words & v.FINALITY,
    }
    return [kind for kind, holds in harms.items() if holds]
