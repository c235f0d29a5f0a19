"""A Chat Completions server on loopback, with a set delay and faults on demand. Point OPENAI_BASE_URL at its URL."""

import argparse
import asyncio
import contextlib
import json
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Literal, Self

SENTENCE = "The evidence on {} points one way, though it leaves the cost of running this in production open."


@dataclass
class Call:
    task: str
    model: str
    prompt: str
    """The text of every message, in order."""
    schema: dict[str, Any]
    body: dict[str, Any]
    headers: dict[str, str]
    started: float
    ended: float | None = None


@dataclass(frozen=True)
class Fault:
    """A whole HTTP response in place of the completion. Without a body it carries an error in OpenAI's format."""

    status: int
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


Trouble = Fault | int | Literal["hang", "garbage"]
"""A response, a bare status, no response at all, or a completion whose text is not JSON."""


def fill(schema: dict[str, Any], name: str = "this") -> Any:
    """The same plain value for a schema every time: first enum value, one item in an array, true, 0.7, a sentence."""
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            return {key: fill(sub, key) for key, sub in schema["properties"].items()}
        case "array":
            count = min(max(1, schema.get("minItems", 1)), schema.get("maxItems", 1_000))
            return [fill(schema["items"], f"{name} {'abcdefghij'[n % 10]}" if n else name) for n in range(count)]
        case "boolean":
            return True
        case "number":
            return min(max(0.7, schema.get("minimum", 0.7)), schema.get("maximum", 1e9))
        case "integer":
            return min(max(1, schema.get("minimum", 1)), schema.get("maximum", 10**9))
    return SENTENCE.format(name.replace("_", " "))[: schema.get("maxLength")]


def random_faults(kinds: Sequence[str], rate: float, seed: int) -> Callable[[Call], Trouble | None]:
    """A `fault` hook that spoils a share of all calls. Each kind is a status, `hang` or `garbage`."""
    named: dict[str, Trouble] = {"hang": "hang", "garbage": "garbage"}
    troubles = [named.get(kind) or int(kind) for kind in kinds]
    dice = random.Random(seed)
    return lambda call: dice.choice(troubles) if dice.random() < rate else None


class LoopbackProvider:
    """Serves from a thread of its own for the length of a `with` block.

    `reply(call)` may return the answer (data, or raw text) and `fault(call)` a `Trouble`; None means the default.
    Both run on the server's thread, and can be swapped while it serves. An error in either is raised on exit.
    """

    def __init__(
        self,
        delay: float = 0,
        reply: Callable[[Call], dict[str, Any] | str | None] | None = None,
        fault: Callable[[Call], Trouble | None] | None = None,
    ) -> None:
        self.delay, self.reply, self.fault = delay, reply, fault
        self.calls: list[Call] = []
        self.url = ""
        self._hook_errors: list[Exception] = []
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._thread.join()
        if self._hook_errors:
            raise self._hook_errors[0]

    @property
    def prompt_characters(self) -> int:
        return sum(len(call.prompt) for call in self.calls)

    @property
    def waves(self) -> int:
        """The longest chain of calls in which each began after the one before had ended. Needs a delay to be exact."""
        waves, free_at = 0, float("-inf")
        for ended, started in sorted((call.ended, call.started) for call in self.calls if call.ended is not None):
            if started >= free_at:
                waves, free_at = waves + 1, ended
        return waves

    async def _serve(self) -> None:
        loop, stopped = asyncio.get_running_loop(), asyncio.Event()
        self._stop: Callable[[], object] = lambda: loop.call_soon_threadsafe(stopped.set)
        server = await asyncio.start_server(self._converse, "127.0.0.1", 0, backlog=4096)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        self._ready.set()
        await stopped.wait()
        server.close()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        hung_up = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*hung_up):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                response = await self._route(first.split()[1], headers, body)
                if response is None:
                    await reader.read()
                    return
                writer.write(response)

    async def _route(self, path: str, headers: dict[str, str], body: bytes) -> bytes | None:
        if path.endswith("/stats"):
            stats = {"calls": len(self.calls), "prompt_characters": self.prompt_characters, "waves": self.waves}
            return _http(200, stats)
        if not path.endswith("/chat/completions"):
            return _http(404)
        call = _read_call(json.loads(body), headers)
        self.calls.append(call)
        try:
            response = self._answer(call)
        except Exception as error:
            self._hook_errors.append(error)
            response = _http(400, {"error": {"message": f"the provider's hook raised {error!r}"}})
        if response is not None:
            await asyncio.sleep(self.delay)
            call.ended = time.monotonic()
        return response

    def _answer(self, call: Call) -> bytes | None:
        match self.fault(call) if self.fault else None:
            case "hang":
                return None
            case "garbage":
                return _completion(call, "<<< not JSON {")
            case int(status):
                return _http(status)
            case Fault(status, body, headers):
                return _http(status, body, headers)
        answer = self.reply(call) if self.reply else None
        if answer is None:
            answer = fill(call.schema)
        return _completion(call, answer if isinstance(answer, str) else json.dumps(answer))


def _read_call(body: dict[str, Any], headers: dict[str, str]) -> Call:
    wanted = body.get("response_format", {}).get("json_schema", {})
    contents = (message["content"] for message in body["messages"])
    prompt = "\n\n".join(c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents)
    return Call(
        wanted.get("name", ""), body["model"], prompt, wanted.get("schema", {}), body, headers, time.monotonic()
    )


def _completion(call: Call, text: str) -> bytes:
    read, written = len(call.prompt) // 4, len(text) // 4
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": "chatcmpl-loopback", "object": "chat.completion", "created": 0, "model": call.model}
    return _http(200, {**head, "choices": [choice], "usage": usage})


def _http(status: int, body: Any = None, headers: Mapping[str, str] | None = None) -> bytes:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Error")
    if body is None:
        body = {"error": {"message": phrase, "type": "loopback_fault", "param": None, "code": None}}
    payload = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    fields = {"Content-Type": "application/json", "Content-Length": len(payload), **(headers or {})}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} {phrase}\r\n{head}\r\n".encode() + payload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="GET /stats gives calls, prompt characters and waves.")
    parser.add_argument("--delay", type=float, default=0, help="seconds before each answer")
    parser.add_argument("--faults", default="", help="any of 429,500,hang,garbage, or another status")
    parser.add_argument("--fault-rate", type=float, default=0.3, help="the share of calls that --faults spoils")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    fault = random_faults(options.faults.split(","), options.fault_rate, options.seed) if options.faults else None
    with LoopbackProvider(options.delay, fault=fault) as provider, contextlib.suppress(KeyboardInterrupt):
        print(provider.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
