"""A file in the current folder may have come with a clone, so what it could do harm with needs the user's consent."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from moot.errors import InputError
from moot.runtime.config_files import Layer
from moot.runtime.home import config_home
from moot.runtime.user_state import UserState, read_state, write_state


class Consents(UserState):
    files: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The SHA-256 of the text that the user agreed to, by path."""


class Power(NamedTuple):
    key: str
    effect: str


def consents_path() -> Path:
    return config_home() / "trusted.json"


def evidence_roots(layer: Layer) -> list[str]:
    """Relative to the file that names them, with links followed."""
    return [
        os.path.realpath(layer.path.parent / os.path.expanduser(root))  # noqa: PTH111 (Path's raises on `~nobody`)
        for root in layer.content.evidence_roots
    ]


def powers(layer: Layer, beneath: list[Layer]) -> list[Power]:
    """What `layer` asks for that needs consent. `beneath` holds the user's own settings."""
    content, here = layer.content, os.path.realpath(layer.path.parent)
    asked = [
        Power("endpoints", f"send {provider} requests, with your key, to {_server(url)}")
        for provider, url in content.endpoints.items()
    ]
    if content.claude_command:
        asked.append(Power("claude_command", f"run the command `{content.claude_command}`"))
    if content.allow_hosts:
        asked.append(Power("allow_hosts", f"fetch from the private hosts {', '.join(content.allow_hosts)}"))
    if "evidence_roots" in content.model_fields_set:
        allowed = [root for other in beneath for root in evidence_roots(other)] or [here]
        asked += [
            Power("evidence_roots", f"open {root} as evidence")
            for root in evidence_roots(layer) or [here]
            if not any(Path(root).is_relative_to(folder) for folder in allowed)
        ]
    if content.web and "web" in content.model_fields_set and any(not other.content.web for other in beneath):
        asked.append(Power("web", "search the web, which you turned off"))
    if "tools" in content.model_fields_set and any(
        "tools" in other.content.model_fields_set and other.content.tools != content.tools for other in beneath
    ):
        asked.append(Power("tools", "replace your own tool policy"))
    return asked


def require_consent(layer: Layer, beneath: list[Layer]) -> None:
    asked = powers(layer, beneath)
    if not asked:
        return
    agreed = read_state(consents_path(), Consents).files.get(str(layer.path))
    if agreed != _digest(layer):
        since = " It has changed since you trusted it." if agreed else ""
        error = layer.error(
            [asked[0].key],
            f"this file would {'; '.join(power.effect for power in asked)}. A file in the current folder needs your "
            f"consent for that.{since} If you have read it and agree, run `moot doctor --trust`.",
        )
        raise InputError(error.message, code="untrusted_config")


def give_consent(layer: Layer) -> None:
    files = read_state(consents_path(), Consents).files
    write_state(consents_path(), Consents(files=files | {str(layer.path): _digest(layer)}))


def _digest(layer: Layer) -> str:
    return hashlib.sha256(layer.text.encode(errors="replace")).hexdigest()


def _server(url: str) -> str:
    """Scheme and host alone, since the rest may hold a password."""
    scheme, _, rest = url.partition("://")
    for separator in "/?#\\":
        rest = rest.partition(separator)[0]
    return f"{scheme}://{rest.rpartition('@')[2]}"
