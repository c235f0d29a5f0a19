"""Fitting a reply's schema to the keywords that a provider accepts."""

from collections.abc import Collection
from typing import Any

BOUNDS = ("minimum", "maximum", "minItems", "maxItems")
_STRUCTURE = ("type", "enum", "description", "required", "additionalProperties")
_LIMITS = (*BOUNDS, "minLength", "maxLength", "pattern")


def restricted(schema: dict[str, Any], accepted: Collection[str] = ()) -> dict[str, Any]:
    """Keep the structure and the `accepted` limits. Other limits move into the description, for the model to read."""
    kept = {key: value for key, value in schema.items() if key in _STRUCTURE or key in accepted}
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        kept["type"] = "string"
    if "properties" in schema:
        kept["properties"] = {name: restricted(sub, accepted) for name, sub in schema["properties"].items()}
    if "items" in schema:
        kept["items"] = restricted(schema["items"], accepted)
    if moved := ", ".join(f"{key} {schema[key]}" for key in _LIMITS if key in schema and key not in accepted):
        kept["description"] = f"{schema.get('description', '')} ({moved})".lstrip()
    return kept
