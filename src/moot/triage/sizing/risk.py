"""Whether a task can do harm that is hard to undo, judged apart from its size: a verb, its object and its scope."""

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.reading import Clause, Reading
from moot.triage.sizing.small_edits import touches_surface

_COMMANDS = (
    *("rm -r", "rm -f", "drop table", "drop database", "truncate table", "delete from", "push --force", "push -f"),
    *("force push", "force-push", "reset --hard", "git clean -", "terraform destroy", "kubectl delete", "flushall"),
    *("flushdb", "mkfs", "dd if=", "chmod 777", "chmod -r", "filter-branch", "filter-repo", "--delete", "s3 rm"),
    *("s3 rb", "system prune", "db:drop", "db:reset", "dropdb", "helm uninstall", "branch -d", "alter table"),
)
_CHANGE_VERBS = v.EDIT_VERBS | v.DESTROY_VERBS | v.STOP_VERBS | v.ACCESS_VERBS | v.OVERHAULS | v.ALTER_VERBS
_RESHAPING = v.ALTER_VERBS | {"rename", "change", "modify", "migrate", "close", "restore", "revert", "replace"}
SHORT_TASK = 40


def risks(reading: Reading) -> list[str]:
    """The kinds of harm that the task asks for. In a long report only instructions count, not descriptions."""
    is_short = reading.word_count <= SHORT_TASK
    context = {*reading.words} if is_short else set()
    acting = [clause for clause in reading.clauses if (clause.verb or is_short) and not touches_surface(clause)]
    found = [kind for clause in acting for kind in _harms(clause, context)]
    if is_short and _runs_a_destructive_command(reading, acting):
        found.append("data loss")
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


def _runs_a_destructive_command(reading: Reading, acting: list[Clause]) -> bool:
    if not acting:
        return False
    # A command in a pasted log is history. It counts only when the prose says to run it.
    told_to_run = any(clause.verb in ("run", "execute", "apply") for clause in acting)
    text = (reading.text if told_to_run else " ".join(reading.lines)).lower()
    starts = [text.find(command) for command in _COMMANDS]
    return any(
        start >= 0
        and not text[start - 1 : start].isalpha()
        and not v.NEGATORS & {*text[:start].replace("n't", "nt").split()[-2:]}
        for start in starts
    )
