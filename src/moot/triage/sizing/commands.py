"""Telling a destructive command that a task would run from one that it only writes about."""

import re

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.reading import Clause, Reading

_COMMANDS = (
    *("rm -r", "rm -f", "drop table", "drop database", "truncate table", "delete from", "push --force", "push -f"),
    *("force push", "force-push", "reset --hard", "git clean -", "terraform destroy", "kubectl delete", "flushall"),
    *("flushdb", "mkfs", "dd if=", "chmod 777", "chmod -r", "filter-branch", "filter-repo", "--delete", "s3 rm"),
    *("s3 rb", "system prune", "db:drop", "db:reset", "dropdb", "helm uninstall", "branch -d", "alter table"),
    *("drop schema", "drop column"),
)
_MEANS = frozenset(("with", "via", "using", "through", "by", "running"))
_BEFORE_A_SUBJECT = frozenset(("in", "about", "of", "on", "for", "against", "that", "why", "to", "from", "fix", "add"))
_BEFORE_A_SUBJECT |= v.LIGHT_VERBS | v.EDIT_VERBS - {"use"}
_PASSED_OVER = frozenset(("", "a", "an", "the", "git", "sudo", "aws", "docker", "rails", "rake", "redis-cli"))


def runs_a_destructive_command(reading: Reading, acting: list[Clause]) -> bool:
    """`acting` are the clauses that do more than edit a surface."""
    # A command in a pasted log is history. It counts only when the prose says to run it.
    told_to_run = any(clause.verb in ("run", "execute", "apply") for clause in acting) or any(
        line.lower().rstrip(": ").removesuffix(" this").rpartition(" ")[2] in _MEANS for line in reading.lines
    )
    text = (reading.text if told_to_run else " ".join(reading.lines)).lower().replace("n't", "nt")
    if "push " in text:
        # Git takes the flag after the branch too.
        text = re.sub(r"\bpush(?: [\w./:-]+){1,4}? (?:--force|-f)\b", "push --force", text)
    for command in _COMMANDS:
        for before in text.split(command)[:-1]:
            words = [word.strip("`\"'(:") for word in before[-200:].split()]
            lead = [word for word in words if word not in _PASSED_OVER]
            is_a_subject = not acting and bool(lead) and lead[-1] in _BEFORE_A_SUBJECT
            if not (before[-1:].isalpha() or v.NEGATORS.intersection(lead[-2:]) or is_a_subject):
                return True
    return False
