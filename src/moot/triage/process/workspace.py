"""Finding the folder whose `.moot/` holds a project's briefs and campaigns."""

import re
import stat
from pathlib import Path

from moot.triage.errors import TriageError

WORKTREES = Path(".moot", "worktrees")
Folder = str | Path


def project_root(folder: Folder = ".") -> Path:
    """The nearest folder with process files, else the git repository's top, else the folder itself.

    From a worktree that Moot made it is the main tree, so that every agent ticks the same list.
    """
    start = Path(folder).resolve()
    if start.exists() and not start.is_dir():
        raise TriageError(f"{folder} is a file, where a folder is needed.")
    for parent in start.parents:
        if parent.parts[-2:] == WORKTREES.parts:
            return parent.parent.parent
    for candidate in (start, *start.parents):
        if candidate != start and _is_shared(candidate):
            break
        if any((candidate / marker).exists() for marker in (".moot", ".deliberate", ".git")):
            return candidate
    return start


def _is_shared(folder: Path) -> bool:
    """The home folder and /tmp hold many projects, and belong to none."""
    return folder == Path.home() or (folder.exists() and bool(folder.stat().st_mode & stat.S_ISVTX))


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text[:200].lower())[:6])[:48].strip("-") or "task"


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of `stem`, `stem-2`, … that is free. Call it under the lock."""
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path


def one_line(text: str) -> str:
    return " ".join(text.split())
