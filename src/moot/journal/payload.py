"""JSON as it is stored: the part of it that SQLite, PostgreSQL and Python all read alike."""

import json
import math
import re
from typing import Any

from pydantic_core import from_json, to_json

Json = Any

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_AS_GIVEN = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_SORTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), sort_keys=True)


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate: each becomes U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def encode(value: Json, *, sort_keys: bool = False) -> bytes:
    """Compact UTF-8 JSON of the storable form of a value, in which NaN and the infinities are null."""
    encoder = _SORTED if sort_keys else _AS_GIVEN
    try:
        data = encoder.encode(value).encode()
        if b"\\u0000" not in data:
            return data
    except ValueError:
        pass
    return encoder.encode(_mended(value)).encode()


def as_stored(value: Json) -> Json:
    """A copy of the value, exactly as a later load gives it."""
    return decode(encode_unhashed(value))


def encode_unhashed(value: Json) -> bytes:
    """Reads back as `encode`'s text does, and is several times quicker. Its spelling of numbers is not ours to fix."""
    try:
        data = to_json(value, inf_nan_mode="null")
    except ValueError:
        return encode(value)
    return encode(value) if b"\\u0000" in data else data


def decode(data: str | bytes) -> Json:
    try:
        return from_json(data)
    except (ValueError, TypeError):  # It takes less nesting than the standard library, and no lone surrogate.
        return json.loads(data)


def _mended(value: Json) -> Json:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mended(item) for item in value]
    return value
