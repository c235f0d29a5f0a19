"""The file that holds everything worked out from the outcomes, so that classifying has only to look things up.

It is sorted lines of `key<TAB>value`, searched in place, so its size costs nothing. It is a cache: it carries the
modification time of the outcomes that it was built from, and is rebuilt when they differ.
"""
# ruff: noqa: PTH113, PTH116, PTH123

import mmap
import os

from moot.triage.places import history_file

OUTCOMES = "outcomes.jsonl"
INDEX = "index.tsv"
FORMAT = "1"
# Sorts after every other key, so a file that was cut short does not pass for a whole one.
FORMAT_KEY = "~format"


class Index:
    def __init__(self, lines: bytes | mmap.mmap) -> None:
        self._lines = lines

    def get(self, key: str) -> str:
        """The value, or "" if the key is not there."""
        lines, wanted = self._lines, key.encode(errors="replace") + b"\t"
        low, high = 0, len(lines)
        while low < high:
            start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
            end = lines.find(b"\n", start) + 1 or len(lines)
            found = lines[start : start + len(wanted)]
            if found == wanted:
                return lines[start + len(wanted) : end].decode(errors="replace").rstrip("\n")
            low, high = (end, high) if found < wanted else (low, start)
        return ""


def encode(entries: dict[str, str]) -> bytes:
    lines = (f"{key}\t{value}\n".encode(errors="replace") for key, value in {**entries, FORMAT_KEY: FORMAT}.items())
    return b"".join(sorted(lines))


def current_index() -> Index | None:
    """None when there is no history."""
    if not os.path.isfile(history_file(OUTCOMES)):
        return None
    if index := stored_index():
        return index
    from moot.triage.history.outcomes import rebuild_index

    return rebuild_index()


def stored_index() -> Index | None:
    """None when it is missing, damaged, from another release or behind the outcomes."""
    try:
        with open(history_file(INDEX), "rb") as file:
            if os.fstat(file.fileno()).st_mtime_ns != os.stat(history_file(OUTCOMES)).st_mtime_ns:
                return None
            index = Index(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    return index if index.get(FORMAT_KEY) == FORMAT else None
