"""Chat Completions, as spoken by OpenAI, OpenRouter, Ollama and compatible servers."""

import hashlib
import re
from typing import Any

from moot.models.hosted.endpoint import Endpoint
from moot.models.hosted.http import HttpRequest, token_count
from moot.models.hosted.schemas import BOUNDS, restricted
from moot.models.hosted.wire import Completion
from moot.models.ports import ChatRequest, ModelError
from moot.models.pricing import Tokens
from moot.models.specs import PROVIDERS, ModelSpec


def authorization(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


def write(endpoint: Endpoint, model: str, request: ChatRequest) -> HttpRequest:
    is_claude = ModelSpec(endpoint.provider, model).family == "claude"
    wanted = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", request.task)[:64],
        "strict": True,
        "schema": restricted(request.schema, () if is_claude else BOUNDS),
    }
    body: dict[str, Any] = {
        "model": model,
        "messages": [{"role": "user", "content": _content(request, _cache_mark(endpoint, model))}],
        "response_format": {"type": "json_schema", "json_schema": wanted},
        "stream": False,
    }
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.max_output_tokens is not None:
        body["max_completion_tokens" if endpoint.provider == "openai" else "max_tokens"] = request.max_output_tokens
    if request.shared and endpoint.provider == "openai" and endpoint.official:
        body["prompt_cache_key"] = hashlib.sha256(request.shared.encode(errors="replace")).hexdigest()[:32]
    url = endpoint.url("/chat/completions", version="/v1" if endpoint.provider == "ollama" else "")
    return HttpRequest(url, body, authorization(endpoint))


def _cache_mark(endpoint: Endpoint, model: str) -> dict[str, Any]:
    """Compatible servers get none: some refuse fields that they do not know."""
    if endpoint.provider == "openrouter":
        return {"cache_control": {"type": "ephemeral"}}
    if endpoint.provider == "openai" and endpoint.official and re.search(PROVIDERS["openai"].cache_breakpoints, model):
        return {"prompt_cache_breakpoint": {"mode": "explicit"}}
    return {}


def _content(request: ChatRequest, mark: dict[str, Any]) -> str | list[dict[str, Any]]:
    if mark and request.shared and request.prompt:
        return [{"type": "text", "text": f"{request.shared}\n\n", **mark}, {"type": "text", "text": request.prompt}]
    return "\n\n".join(filter(None, (request.shared, request.prompt)))


def read(body: Any) -> Completion:
    choice, usage = body["choices"][0], body.get("usage") or {}
    if choice.get("finish_reason") == "error":
        raise ModelError("server", "the provider failed part of the way through its reply")
    tokens = Tokens(
        input=token_count(usage, "prompt_tokens"),
        output=token_count(usage, "completion_tokens"),
        cache_read=token_count(usage.get("prompt_tokens_details"), "cached_tokens"),
        cache_write=token_count(usage.get("prompt_tokens_details"), "cache_write_tokens"),
    )
    cost = usage.get("cost")
    billed = cost if isinstance(cost, int | float) and 0 <= cost < 1e6 else None
    message = choice["message"]
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        return Completion(message.get("refusal") or "stopped by the content filter", "refused", tokens, billed)
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    return Completion(text, "cut_off" if choice.get("finish_reason") == "length" else "complete", tokens, billed)
