"""Changing one member of a JSON object in place, so that every other character of the file stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_SPACE = re.compile(r"[\ufeff \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def with_member(text: str, path: Sequence[str], value: Any) -> str:
    """`text` is a valid JSON object, and so is whatever it holds on the way to the last key of `path`."""
    opening = _skip(text, 0)
    for depth, key in enumerate(path, 1):
        members = _members(text, opening)
        found = _named(members, key)
        if found is None:
            for inner in reversed(path[depth:]):
                value = {inner: value}
            member = f"{_break(text, depth)}{json.dumps(key)}: {_laid_out(text, value, depth)}"
            if members:
                return f"{text[: members[-1].end]},{member}{text[members[-1].end :]}"
            return f"{text[: opening + 1]}{member}{_break(text, depth - 1)}{text[_skip(text, opening + 1) :]}"
        opening = found.value_start
    assert found
    return text[: found.value_start] + _laid_out(text, value, len(path)) + text[found.end :]


def without_member(text: str, path: Sequence[str]) -> str:
    """The member must be there."""
    opening = inner = _skip(text, 0)
    for key in path:
        opening, members = inner, _members(text, inner)
        found = _named(members, key)
        assert found
        inner = found.value_start
    assert found
    if position := members.index(found):
        return text[: members[position - 1].end] + text[found.end :]
    if len(members) > 1:
        return text[: found.start] + text[members[1].start :]
    return text[: opening + 1] + text[_skip(text, found.end) :]


def _members(text: str, opening: int) -> list[_Member]:
    members = []
    at = _skip(text, opening + 1)
    while text[at] != "}":
        key, after_key = _DECODER.raw_decode(text, at)
        value_start = _skip(text, _skip(text, after_key) + 1)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, at, value_start, end))
        at = _skip(text, end)
        at = _skip(text, at + 1) if text[at] == "," else at
    return members


def _named(members: Sequence[_Member], key: str) -> _Member | None:
    """Of a repeated key, parsers keep the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _indent(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "


def _break(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + _indent(text) * depth


def _laid_out(text: str, value: Any, depth: int) -> str:
    return json.dumps(value, indent=_indent(text)).replace("\n", _break(text, depth))
