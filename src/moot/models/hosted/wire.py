"""What a chat wire format provides. Each is a module with these two functions."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from moot.models.hosted.endpoint import Endpoint
from moot.models.hosted.http import HttpRequest
from moot.models.ports import ChatRequest
from moot.models.pricing import Tokens

Finish = Literal["complete", "cut_off", "refused"]


@dataclass(frozen=True)
class Completion:
    text: str
    finish: Finish
    tokens: Tokens
    billed_usd: float | None = None
    """The provider's own figure, where it gives one."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError("a completion's text is a string")


class WireFormat(Protocol):
    def write(self, endpoint: Endpoint, model: str, request: ChatRequest) -> HttpRequest: ...

    def read(self, body: Any) -> Completion: ...
