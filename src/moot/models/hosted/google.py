"""The Gemini API's generateContent."""

from typing import Any
from urllib.parse import quote

from moot.models.hosted.endpoint import Endpoint
from moot.models.hosted.http import HttpRequest, token_count
from moot.models.hosted.schemas import BOUNDS, restricted
from moot.models.hosted.wire import Completion
from moot.models.ports import ChatRequest
from moot.models.pricing import Tokens


def resource(model: str) -> str:
    return f"models/{quote(model.removeprefix('models/'), safe='')}"


def method_call(endpoint: Endpoint, model: str, method: str, body: dict[str, Any]) -> HttpRequest:
    url = endpoint.url(f"/{resource(model)}:{method}", version="/v1beta")
    return HttpRequest(url, body, {"x-goog-api-key": endpoint.key})


def write(endpoint: Endpoint, model: str, request: ChatRequest) -> HttpRequest:
    """Gemini caches a repeated prefix by itself, so the shared part only has to come first."""
    config: dict[str, Any] = {
        "responseMimeType": "application/json",
        "responseJsonSchema": restricted(request.schema, BOUNDS),
    }
    if request.temperature is not None:
        config["temperature"] = request.temperature
    if request.max_output_tokens is not None:
        config["maxOutputTokens"] = request.max_output_tokens
    parts = [{"text": text} for text in (request.shared, request.prompt) if text]
    body = {"contents": [{"role": "user", "parts": parts}], "generationConfig": config}
    return method_call(endpoint, model, "generateContent", body)


def read(body: Any) -> Completion:
    usage = body.get("usageMetadata")
    tokens = Tokens(
        input=token_count(usage, "promptTokenCount"),
        output=token_count(usage, "candidatesTokenCount") + token_count(usage, "thoughtsTokenCount"),
        cache_read=token_count(usage, "cachedContentTokenCount"),
    )
    if blocked := body.get("promptFeedback", {}).get("blockReason"):
        return Completion(f"the prompt was blocked ({blocked})", "refused", tokens)
    candidate = body["candidates"][0]
    parts = candidate.get("content", {}).get("parts", [])
    text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
    reason = candidate.get("finishReason", "STOP")
    if reason in ("STOP", "MALFORMED_RESPONSE"):
        return Completion(text, "complete", tokens)
    if reason in ("MAX_TOKENS", "CONTINUATION"):
        return Completion(text, "cut_off", tokens)
    return Completion(f"the reply was stopped ({reason})", "refused", tokens)
