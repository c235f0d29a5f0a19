"""A task's text as clauses: who does what to which thing, and where."""

import re

from moot.triage.sizing import vocabulary as v
from moot.triage.sizing.prose import separate

_TOKEN = re.compile(r"\w+(?:[-./]+\w+)*|[,;:!?&\n]|\.(?!\w)")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"\n]{1,80}"|'[^'\n]{1,80}')(?!\w)""")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_VERBS = v.LIGHT_VERBS | v.EDIT_VERBS | v.BUILD_VERBS | v.DESTROY_VERBS | v.OVERHAULS | v.ACCESS_VERBS
_VERBS |= v.MONEY_VERBS | v.STOP_VERBS | v.RELEASE_VERBS | v.SEND_VERBS
_FOREIGN_ENDINGS = ("ieren", "ung", "ungen", "zione", "lijk", "fehler", "eren", "iger", "acion", "mento", "kan")
_DOCUMENT_FILES = (".md", ".rst", ".txt", ".adoc")


class Clause:
    """`words` are base forms, less whatever was negated. The verb is "" where the clause does not open with one."""

    __slots__ = ("place", "target", "verb", "words")

    def __init__(self, words: list[str]) -> None:
        start = next((at for at, word in enumerate(words) if word not in v.LEAD_INS), len(words))
        self.words = words[start:]
        self.verb = words[start] if self.words and words[start] in _VERBS else ""
        rest = self.words[1:] if self.verb else self.words
        if rest[:1] in (["up"], ["out"], ["off"], ["down"]):
            rest = rest[1:]
        end = next((at for at, word in enumerate(rest) if word in v.PREPOSITIONS), len(rest))
        self.target, self.place = rest[:end], rest[end:]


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
        self.word_count = sum(word[0].isalpha() for line in dict.fromkeys(self.lines) for word in line.split())

    def is_english(self) -> bool:
        words = [word for word in _TOKEN.findall(" ".join(self.lines)[:2000].lower()) if word.isalpha()]
        known = sum(base_form in v.KNOWN for base_form in map(v.base_form, words))
        foreign = sum(word in v.FOREIGN or word.endswith(_FOREIGN_ENDINGS) or not word.isascii() for word in words)
        has_verb = any(clause.verb for clause in self.lead)
        return known > foreign * (1 if has_verb else 3) and (has_verb or known >= len(words) * 0.25)


def _clauses(line: str) -> list[Clause]:
    # Quoted words are what a text says, not what the task does: change the label to "Delete all".
    line = _QUOTED.sub(lambda quote: quote[0] if line.lower().startswith(("run", "exec")) else "quoted-text", line)
    groups: list[list[str]] = [[]]
    negated = False
    previous = ""
    for token in _TOKEN.findall(line.lower().replace("n't", "nt").replace("'s ", " ")):
        if token in v.CLAUSE_BREAKS or not (token[0].isalnum() or token[0] == "_"):
            groups.append([])
            negated = False
        elif token in v.NEGATORS:
            negated = previous != "why"
        elif token in ("forget", "hesitate", "longer", "only", "sure"):
            negated = False
        elif not negated:
            groups[-1].append("docs" if token.endswith(_DOCUMENT_FILES) else v.base_form(token))
        previous = token
    return [clause for clause in map(Clause, groups) if clause.words]
