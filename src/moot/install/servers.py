"""Moot's entry in a file's `mcpServers`."""

import json
import shutil
import sys
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.install.changes import Change
from moot.install.json_edit import with_member, without_member
from moot.triage.decoding import decode, read_bytes
from moot.triage.errors import TriageError

PART = "server"
SERVERS = "mcpServers"
NAME = "moot"

_BOM = "\ufeff"
_AS_MODULE = ["-P", "-m", "moot"]


class _Settings(NamedTuple):
    text: str
    encoding: str
    servers: dict[str, Any]


def adding_server(path: Path, *, shared: bool) -> Change:
    """In a `shared` file the command has no path if it needs none, so that it works on a colleague's machine too."""
    text, encoding, servers = _read(path)
    command, *leading = ["moot"] if shared and shutil.which("moot") else _this_program()
    if NAME not in servers:
        entry = {"type": "stdio", "command": command, "args": [*leading, "mcp"]}
        why = "with this machine's path, since `moot` is not on the PATH" if shared and command != "moot" else ""
        return Change(PART, path, "added", with_member(text, [SERVERS, NAME], entry).encode(encoding), why=why)
    entry = servers[NAME]
    if not _is_ours(entry):
        return Change(PART, path, "kept", why=f"it already has a server named {NAME}, set up in another way")
    if entry["command"] == "moot" or "${" in entry["command"] or shutil.which(entry["command"]):
        return Change(PART, path, "unchanged")
    entry = entry | {"command": command, "args": [*leading, *entry["args"][entry["args"].index("mcp") :]]}
    moved = with_member(text, [SERVERS, NAME], entry).encode(encoding)
    return Change(PART, path, "updated", moved, why="its command had moved")


def removing_server(path: Path) -> Change:
    text, encoding, servers = _read(path)
    if NAME not in servers:
        return Change(PART, path, "absent")
    if not _is_ours(servers[NAME]):
        return Change(PART, path, "kept", why=f"its server named {NAME} was set up in another way")
    text = without_member(text, [SERVERS, NAME] if len(servers) > 1 else [SERVERS])
    if not json.loads(text.removeprefix(_BOM)) and not path.is_symlink():
        return Change(PART, path, "removed", delete=True)
    return Change(PART, path, "removed", text.encode(encoding))


def _this_program() -> list[str]:
    script = shutil.which("moot", path=str(Path(sys.executable).parent))
    return [script] if script else [sys.executable, *_AS_MODULE]


def _is_ours(entry: Any) -> bool:
    match entry:
        case {"command": str(command), "args": ["mcp", *_]}:
            return PureWindowsPath(command).stem.lower() == "moot"
        case {"command": str(), "args": list(arguments)}:
            return arguments[:4] == [*_AS_MODULE, "mcp"]
    return False


def _read(path: Path) -> _Settings:
    try:
        text, encoding = decode(read_bytes(str(path)), str(path)) if path.exists() else ("", "utf-8")
        text = text if text.removeprefix(_BOM).strip() else "{}\n"
        document = json.loads(text.removeprefix(_BOM))
    except TriageError as error:
        raise _unreadable(error.message) from None
    except json.JSONDecodeError as error:
        raise _unreadable(f"{path}, line {error.lineno}, is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise _unreadable(f"{path} is nested too deeply, or holds too long a number.") from None
    if not isinstance(document, dict) or not isinstance(servers := document.get(SERVERS, {}), dict):
        raise _unreadable(f"{path} should be a JSON object, and so should its `{SERVERS}`.")
    return _Settings(text, encoding, servers)


def _unreadable(cause: str) -> InputError:
    return InputError(f"{cause} Nothing was changed: mend the file, then try again.", code="unreadable_settings")
