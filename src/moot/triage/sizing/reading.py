"""A task's text as clauses: who does what to which thing, and where."""

import re

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.prose import separate

QUOTED = "quoted-text"
_TOKEN = re.compile(r"\w+(?:[-./]+\w+)*|[,;:!?&\n]|\.(?!\w)")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"\n]{1,80}"|'[^'\n]{1,80}')(?!\w)""")
_AMOUNT = re.compile(r"[$€£¥](?=\d)")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_VERBS = v.LIGHT_VERBS | v.EDIT_VERBS | v.BUILD_VERBS | v.DESTROY_VERBS | v.OVERHAULS | v.ACCESS_VERBS
_VERBS |= v.MONEY_VERBS | v.STOP_VERBS | v.RELEASE_VERBS | v.SEND_VERBS | v.SHARE_VERBS | v.ALTER_VERBS
_FOREIGN_ENDINGS = ("ieren", "ung", "ungen", "zione", "lijk", "fehler", "eren", "iger", "acion", "mento", "kan")
_DETERMINERS = frozenset(("a", "an", "the", "all", "every", "our", "my", "this", "these", "those", "one", "two"))
_PARTICLES = frozenset(("up", "out", "off", "down", "of", "away", "back"))
_DOCUMENT_FILES = (".md", ".rst", ".txt", ".adoc")


class Clause:
    """`words` are base forms, less whatever was negated. The verb is "" where the clause does not open with one."""

    __slots__ = ("is_plural", "place", "target", "verb", "words")

    def __init__(self, written: list[str]) -> None:
        written = written[next((at for at, word in enumerate(written) if word not in v.LEAD_INS), len(written)) :]
        self.words = words = ["docs" if word.endswith(_DOCUMENT_FILES) else v.base_form(word) for word in written]
        # A word that triage has never met is still a verb in "vaporize the logs".
        is_order = len(words) > 2 and words[0] not in v.KNOWN and words[1] in _DETERMINERS
        self.verb = words[0] if is_order or (words and words[0] in _VERBS) else ""
        start = 0 if not self.verb else 2 if words[1:2] and words[1] in _PARTICLES else 1
        end = next((at for at in range(start, len(words)) if words[at] in v.PREPOSITIONS), len(words))
        self.target, self.place = words[start:end], words[end:]
        self.is_plural = any(word.endswith("s") and not word.endswith(("ss", "is")) for word in written[start:end])


class Reading:
    """`lead` is the title or first line, which says what the task is; the rest only describes it."""

    __slots__ = ("clauses", "lead", "lines", "pasted", "text", "word_count", "words")

    def __init__(self, text: str) -> None:
        self.text = text.translate(_PLAIN_QUOTES)
        self.lines, self.pasted = separate(self.text)
        self.lines = self.lines or self.pasted.strip().splitlines()[:1]
        by_line = [_clauses(line) for line in self.lines]
        self.lead = by_line[0][:8] if by_line else []
        self.clauses = [clause for line in by_line for clause in line]
        self.words = [word for clause in self.clauses for word in clause.words]
        self.word_count = sum(
            word.lstrip("\"'`.(")[:1].isalpha() for line in dict.fromkeys(self.lines) for word in line.split()
        )

    def is_english(self) -> bool:
        words = [word for word in _TOKEN.findall(" ".join(self.lines)[:2000].lower()) if word.isalpha()]
        known = sum(base_form in v.KNOWN for base_form in map(v.base_form, words))
        foreign = sum(word in v.FOREIGN or word.endswith(_FOREIGN_ENDINGS) or not word.isascii() for word in words)
        has_verb = any(clause.verb for clause in self.lead)
        return known > foreign * (1 if has_verb else 3) and (has_verb or known >= len(words) * 0.25)


def _clauses(line: str) -> list[Clause]:
    # Quoted words are what a text says, not what the task does: change the label to "Delete all".
    line = _QUOTED.sub(lambda quote: quote[0] if line.lower().startswith(("run", "exec")) else QUOTED, line)
    line = _AMOUNT.sub(" money ", line)
    groups: list[list[str]] = [[]]
    negated = False
    previous = ""
    for token in _TOKEN.findall(line.lower().replace("n't", "nt").replace("'s ", " ").replace("get rid", "rid")):
        if token in v.CLAUSE_BREAKS or not (token[0].isalnum() or token[0] == "_"):
            groups.append([])
            negated = False
        elif token in v.NEGATORS:
            negated = previous != "why"
        elif token in ("forget", "hesitate", "longer", "only", "sure"):
            negated = False
        elif not negated:
            groups[-1].append(token)
        previous = token
    return [clause for clause in map(Clause, groups) if clause.words]
