"""A scripted HTTP server on loopback, and replies in each provider's wire format."""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from moot.models.ports import ChatRequest

KEY = "sk-test-0123456789abcdefghij"
SCHEMA = {
    "type": "object",
    "properties": {
        "option": {"type": "string", "enum": ["a", "b"]},
        "minimum": {"type": "number", "minimum": 0, "maximum": 1},
        "reasons": {"type": "array", "maxItems": 3, "items": {"type": "string", "maxLength": 200}},
    },
    "required": ["option", "minimum", "reasons"],
    "additionalProperties": False,
}
REQUEST = ChatRequest("ballot", "The shared evidence.", "Your own part.", SCHEMA, timeout=30)
ANSWER = '{"option": "a"}'


@dataclass
class Received:
    path: str
    headers: dict[str, str]
    body: Any


class ScriptedServer:
    """Plays `script` in order, then repeats its last entry.

    An entry is a body, a (status, body[, headers]) tuple, or a function of the request that returns either or an
    iterator of raw bytes to send as they come.
    """

    def __init__(self, *script):
        self.script, self.received = list(script), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def point(self, monkeypatch, provider):
        """Send a provider's calls here."""
        key_variable, url_variable, path = {
            "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ""),
            "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"),
            "google": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", ""),
            "openrouter": ("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "/api/v1"),
            "ollama": (None, "OLLAMA_BASE_URL", ""),
        }[provider]
        monkeypatch.setenv(url_variable, self.url + path)
        if key_variable:
            monkeypatch.setenv(key_variable, KEY)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        payload = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(payload or "null"))
        entry = owner.script[min(len(owner.received), len(owner.script) - 1)]
        owner.received.append(request)
        entry = entry(request) if callable(entry) else entry
        with contextlib.suppress(ConnectionError):
            for chunk in entry if hasattr(entry, "__next__") else [_response(entry)]:
                self.wfile.write(chunk)

    do_GET = do_POST


def _response(entry):
    status, body, headers = (*entry, {})[:3] if isinstance(entry, tuple) else (200, entry, {})
    payload = (body if isinstance(body, str) else json.dumps(body)).encode()
    head = "".join(f"{name}: {value}\r\n" for name, value in {"Content-Length": len(payload), **headers}.items())
    return f"HTTP/1.0 {status} Scripted\r\n{head}\r\n".encode() + payload


# Each reply below reports 1,000 prompt tokens, `cached` of them read from the cache, and 100 output tokens.


def openai_reply(text=ANSWER, finish="stop", *, cached=0, refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    return {
        **{"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m"},
        "choices": [{"index": 0, "finish_reason": finish, "message": message}],
        "usage": {**usage, "prompt_tokens_details": {"cached_tokens": cached}},
    }


def anthropic_reply(text=ANSWER, finish="end_turn", *, cached=0, written=0):
    usage = {"input_tokens": 1000 - cached - written, "output_tokens": 100}
    return {
        **{"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "stop_reason": finish},
        "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}],
        "usage": {**usage, "cache_read_input_tokens": cached, "cache_creation_input_tokens": written},
    }


def google_reply(text=ANSWER, finish="STOP", *, cached=0, grounding=None):
    content = {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": text}]}
    candidate = {"content": content, "finishReason": finish} | ({"groundingMetadata": grounding} if grounding else {})
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 60, "thoughtsTokenCount": 40}
    return {"candidates": [candidate], "usageMetadata": {**usage, "cachedContentTokenCount": cached}}


REPLIES = {
    "anthropic": anthropic_reply,
    "google": google_reply,
    "ollama": openai_reply,
    "openai": openai_reply,
    "openrouter": openai_reply,
}


def openai_error(status, message, code=None):
    return status, {"error": {"message": message, "type": code or "invalid_request_error", "param": None, "code": code}}


def anthropic_error(status, message, kind):
    return status, {"type": "error", "error": {"type": kind, "message": message}}


def google_error(status, message, name, *details):
    return status, {"error": {"code": status, "message": message, "status": name, "details": list(details)}}
