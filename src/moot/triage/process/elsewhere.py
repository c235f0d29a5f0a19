"""The folders that `--dir` put briefs and campaigns in, noted so that the project's status can show them."""

from pathlib import Path

from moot.triage.decoding import read_text
from moot.triage.process.workspace import Folder, project_root
from moot.triage.storage import locked, write_atomically

_LIST = Path(".moot", "folders.txt")
_HEADER = "# Format 1. Other folders of this project that hold briefs or campaigns, one a line.\n"


def note_folder(directory: Folder, folder: Folder) -> None:
    """Note `directory` in the project that holds `folder`, or in its own if it lies outside that one."""
    place, own = Path(directory).resolve(), project_root(directory)
    root = project_root(folder) if place.is_relative_to(project_root(folder)) else own
    if place == root:
        return
    with locked(root / ".moot"):
        if place not in (noted := _noted(root)):
            lines = "".join(f"{each.relative_to(root).as_posix()}\n" for each in (*noted, place))
            write_atomically(root / _LIST, _HEADER + lines)


def folders_in_view(folder: Folder) -> list[Path]:
    """`folder`, then the noted ones. From inside a noted one the others are hidden, as they use the same ids."""
    here, noted = Path(folder).resolve(), _noted(project_root(folder))
    return [here] if any(map(here.is_relative_to, noted)) else [here, *noted]


def _noted(root: Path) -> list[Path]:
    lines = read_text(str(root / _LIST)).splitlines() if (root / _LIST).is_file() else []
    places = ((root / line.strip()).resolve() for line in lines if not line.startswith("# "))
    return [place for place in places if root in place.parents]
