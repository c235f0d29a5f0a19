"""Anthropic's Messages API."""

from typing import Any

from moot.models.hosted.endpoint import Endpoint
from moot.models.hosted.http import HttpRequest, token_count
from moot.models.hosted.schemas import restricted
from moot.models.hosted.wire import Completion
from moot.models.ports import ChatRequest
from moot.models.pricing import Tokens

API_VERSION = "2023-06-01"
DEFAULT_OUTPUT_TOKENS = 16_000  # The API needs a figure, and thinking counts against it.


def write(endpoint: Endpoint, model: str, request: ChatRequest) -> HttpRequest:
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": request.shared, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": request.prompt},
    ]
    body: dict[str, Any] = {
        "model": model,
        "max_tokens": request.max_output_tokens or DEFAULT_OUTPUT_TOKENS,
        "messages": [{"role": "user", "content": [block for block in blocks if block["text"].strip()]}],
        "output_config": {"format": {"type": "json_schema", "schema": restricted(request.schema)}},
    }
    if request.temperature is not None:
        body["temperature"] = request.temperature
    headers = {"x-api-key": endpoint.key, "anthropic-version": API_VERSION}
    return HttpRequest(endpoint.url("/messages", version="/v1"), body, headers)


def read(body: Any) -> Completion:
    usage = body["usage"]
    cache_read = token_count(usage, "cache_read_input_tokens")
    cache_write = token_count(usage, "cache_creation_input_tokens")
    uncached = token_count(usage, "input_tokens")
    tokens = Tokens(uncached + cache_read + cache_write, token_count(usage, "output_tokens"), cache_read, cache_write)
    text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
    if body["stop_reason"] == "refusal":
        return Completion((body.get("stop_details") or {}).get("explanation") or text, "refused", tokens)
    cut_off = body["stop_reason"] in ("max_tokens", "model_context_window_exceeded")
    return Completion(text, "cut_off" if cut_off else "complete", tokens)
