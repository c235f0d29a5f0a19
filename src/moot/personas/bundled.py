"""The personas that ship with Moot."""

from functools import cache
from pathlib import Path
from typing import Any

from moot.personas.schema import Persona

ACTIVE = Path(__file__).parent / "active"
ARCHIVE = Path(__file__).parent / "archive"


@cache
def bundled(folder: Path) -> dict[Path, Persona]:
    paths = sorted(folder.glob("*.yaml"))
    return {path: Persona.model_validate(_flat_yaml(path.read_text(encoding="utf-8"))) for path in paths}


def _flat_yaml(text: str) -> dict[str, Any]:
    """Every run reads these files, and the full parser would take many times as long.

    So they keep to four forms: `key: text`, `key: [a, b]`, `key: >-` over indented lines, and `key:` over `- item`
    lines. A test holds this reading of each file equal to the full parser's.
    """
    data: dict[str, Any] = {}
    for entry in text.replace("\n  - ", "\t").replace("\n  ", " ").splitlines():
        key, _, value = entry.partition(":")
        if value.startswith("\t"):
            data[key] = value[1:].split("\t")
        elif value.startswith(" ["):
            data[key] = value[2:-1].split(", ")
        else:
            data[key] = value.removeprefix(" >-").strip()
    return data
