"""What an installer means to do to each file, and doing it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from moot.errors import InputError
from moot.triage.storage import write_atomically


@dataclass(frozen=True)
class Change:
    part: str
    path: Path
    action: Literal["added", "updated", "unchanged", "kept", "removed", "absent"]
    content: bytes | None = None
    delete: bool = False
    why: str = ""


def apply(changes: Sequence[Change]) -> None:
    for change in changes:
        if change.content is not None or change.delete:
            _require_writable(change.path)
    for change in changes:
        if change.delete:
            change.path.unlink()
        elif change.content is not None:
            write_atomically(change.path, change.content)


def _require_writable(path: Path) -> None:
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, where a folder is needed. Nothing was changed.")
    for place in (folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise InputError(f"{place} is read-only. Nothing was changed.")
