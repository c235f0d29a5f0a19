"""Finding a protocol by name or path, and refusing a bad one before any call."""

from functools import cache, lru_cache
from pathlib import Path

from moot.errors import InputError
from moot.files.text import read_text
from moot.files.yaml import did_you_mean, load_yaml, validate_yaml
from moot.protocols.schema import Protocol

BUNDLED = Path(__file__).with_name("bundled")
MOST_BYTES = 1_000_000


@cache
def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def protocol_path(name: str) -> Path:
    if name.lower() in bundled_names():
        return BUNDLED / f"{name.lower()}.yaml"
    path = Path(name).expanduser()
    if not path.exists():
        known = f"{did_you_mean(name, bundled_names())} The bundled ones are: {', '.join(bundled_names())}."
        raise InputError(f"There is no protocol or protocol file {name!r}.{known}")
    return path


def load_protocol(name: str) -> Protocol:
    return parse_protocol(read_text(protocol_path(name), limit=MOST_BYTES), name)


@lru_cache(maxsize=32)
def parse_protocol(text: str, name: str) -> Protocol:
    return validate_yaml(load_yaml(text, name), text, name, Protocol)
