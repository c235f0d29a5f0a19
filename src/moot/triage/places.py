"""Where triage keeps things. Paths are strings here, since importing `pathlib` takes as long as starting Python."""
# ruff: noqa: PTH100, PTH110, PTH111, PTH118, PTH120

import os
import sys


def data_folder() -> str:
    """$MOOT_HOME, or the folder that `platformdirs.user_data_dir("moot")` names."""
    if home := os.environ.get("MOOT_HOME", "").strip():
        return os.path.expanduser(home)
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"), "moot", "moot")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return os.path.join(os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser(usual), "moot")


def history_file(name: str) -> str:
    return os.path.join(data_folder(), "triage", name)


def repository_root(folder: str) -> str | None:
    """The nearest folder at or above this one that is a git working tree."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder
