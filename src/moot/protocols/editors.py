"""The JSON Schema of a protocol file. `python -m moot.protocols.editors` rewrites the copy in the package."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from moot.protocols.delibera_schema import DeliberaProtocol
from moot.protocols.schema import Protocol

SCHEMA_FILE = Path(__file__).with_name("protocol.schema.json")


def protocol_schema() -> dict[str, Any]:
    both: dict[str, Any] = TypeAdapter(Protocol | DeliberaProtocol).json_schema()
    own, theirs = both["anyOf"]
    # Choosing the dialect first lets an editor name the key that is wrong, which `anyOf` would not.
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Moot protocol",
        "if": {"required": ["branch_pipeline"]},
        "then": theirs,
        "else": own,
        "$defs": both["$defs"],
    }


if __name__ == "__main__":
    SCHEMA_FILE.write_text(json.dumps(protocol_schema(), indent=2) + "\n", encoding="utf-8")
