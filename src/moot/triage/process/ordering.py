"""What each task of a checklist waits on: the tasks that it names, and every task of an earlier phase."""

import re
from collections.abc import Iterator

from moot.triage.process.checklist import NUMBER, Checklist, Item, item_id, live_lines, number_of

_HEADING = re.compile(r"\ufeff?(?:#{1,6}\s|\*\*)")
_PHASE = re.compile(r"\ufeff?(?:#{1,6}\s|\*\*)[\W\d]*(?:phase|stage|wave|step|milestone)\b", re.IGNORECASE)
# In lower case it needs its zeros, since "t3.micro" names no task.
_TASK = rf"\b(?:T|t(?=\d{{3}})){NUMBER}\b"
_NAMED = re.compile(rf"({_TASK})(?:[\]*`\s]*(?:[-–—…]|\.{{2,3}}|to|through|thru)[\[*`\s]*({_TASK})|[-–](\d{{1,6}})\b)?")
_RELATION = re.compile(
    r"\b(?:(?P<beside>parallel (?:with|to)|independent(?:ly)? of|alongside|(?:not|n't) (?:depend|need|wait)\w*)"
    r"|(?P<before>before|(?:un)?blocks|enables|(?:needed|required) (?:by|for)|prerequisite (?:of|for))"
    r"|(?P<after>after|once|dep(?:s|end\w*)?|needs|requires|blocked|waits))\b",
    re.IGNORECASE,
)


def prerequisites(tasks: Checklist) -> dict[str, list[str]]:
    """For each task's id, the open tasks that hold it back, in the list's order."""
    at_line = {item.line: item for item in tasks.items}
    pairs: set[tuple[str, str]] = set()
    phases: dict[str, int] = {}
    phase, current = 0, None
    for number in sorted(live_lines(tasks.lines)):
        line = tasks.lines[number]
        relation = _RELATION.search(line)
        if item := at_line.get(number):
            phases[item.id], current = phase, item
            pairs.update(_pairs([item.id], item.text, tasks.items))
        elif current and (line[:1] in " \t" or (relation and not re.search(r"\w", line[: relation.start()]))):
            pairs.update(_pairs([current.id], line, tasks.items))
        elif _HEADING.match(line):
            phase, current = phase + bool(_PHASE.match(line)), None
        elif relation:
            # A note that stands alone, such as "T004 blocks T005".
            pairs.update(_pairs(_named(line[: relation.start()], tasks.items), line[relation.start() :], tasks.items))
    unfinished = [item.id for item in tasks.items if not item.done]
    return {
        task: [other for other in unfinished if other != task and ((task, other) in pairs or phases[other] < own)]
        for task, own in phases.items()
    }


def _pairs(subjects: list[str], text: str, items: list[Item]) -> Iterator[tuple[str, str]]:
    """Who waits, and on whom. A task that is named is waited on, unless the words before it say otherwise."""
    for sentence in re.split(r"[;)]|\.\s", text):
        cuts = [(0, "after"), *((match.start(), match.lastgroup) for match in _RELATION.finditer(sentence))]
        ends = [start for start, _ in cuts[1:]] + [len(sentence)]
        for (start, relation), end in zip(cuts, ends, strict=True):
            for other in _named(sentence[start:end], items) if relation != "beside" else []:
                yield from ((other, subject) if relation == "before" else (subject, other) for subject in subjects)


def _named(text: str, items: list[Item]) -> list[str]:
    found = []
    for first, last, bare_last in _NAMED.findall(text):
        found.append(item_id(first))
        if last or bare_last:
            span = range(number_of(first), (number_of(last) if last else int(bare_last)) + 1)
            found += [item.id for item in items if number_of(item.id) in span] + [item_id(last or first)]
    return found
