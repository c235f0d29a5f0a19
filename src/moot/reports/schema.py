"""The JSON Schema of a record. `python -m moot.reports.schema` rewrites the copy that ships in the package."""

import json
from pathlib import Path
from typing import Any

from moot.record.record import Record

SCHEMA_FILE = Path(__file__).with_name("record.schema.json")


def record_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Record.model_json_schema(mode="serialization")}


if __name__ == "__main__":
    SCHEMA_FILE.write_text(json.dumps(record_schema(), indent=2) + "\n", encoding="utf-8")
