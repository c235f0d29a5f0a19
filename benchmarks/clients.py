"""CPU time and memory of a hosted call through Moot's adapter, and through pydantic-ai where that is installed."""

import argparse
import asyncio
import os
import resource
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from importlib.util import find_spec

from benchmarks.provider import LoopbackProvider

MODEL, PROMPT, IN_FLIGHT, IN_SEQUENCE = "gpt-4o", "word " * 800, 600, 100
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in "abcdef"},
    "required": list("abcdef"),
    "additionalProperties": False,
}
Caller = Callable[[], Awaitable[object]]


def through_moot() -> Caller:
    from moot.models.catalog import open_chat, parse_spec
    from moot.models.ports import ChatRequest

    model = open_chat(parse_spec(f"openai:{MODEL}"))
    return lambda: model.request(ChatRequest("ballot", "", PROMPT, SCHEMA))


def through_pydantic_ai() -> Caller:
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import ModelRequest
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.output import OutputObjectDefinition

    model = OpenAIChatModel(MODEL)
    wanted = ModelRequestParameters(output_mode="native", output_object=OutputObjectDefinition(SCHEMA, name="ballot"))
    return lambda: model_request(model, [ModelRequest.user_text_prompt(PROMPT)], model_request_parameters=wanted)


CLIENTS = {"moot": through_moot, "pydantic_ai": through_pydantic_ai}


async def measure(client: str) -> None:
    start = time.process_time()
    call = CLIENTS[client]()
    await call()
    first = time.process_time()
    for _ in range(IN_SEQUENCE):
        await call()
    sequence = time.process_time()
    await asyncio.gather(*(call() for _ in range(IN_FLIGHT)))
    together = time.process_time()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{client}: imports and first call {first - start:.2f} s; "
        f"{(sequence - first) / IN_SEQUENCE * 1000:.2f} ms a call in sequence; "
        f"{(together - sequence) / IN_FLIGHT * 1000:.2f} ms a call, {IN_FLIGHT} at once; peak {megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", choices=CLIENTS, help=argparse.SUPPRESS)
    if client := parser.parse_args().client:
        asyncio.run(measure(client))
        return
    with LoopbackProvider(delay=0.02) as provider:
        settings = {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "none", "PYDANTIC_AI_NO_VERSION_CHECK": "1"}
        for client in filter(find_spec, CLIENTS):  # Each in a process of its own, apart from the server's CPU time.
            command = [sys.executable, "-m", "benchmarks.clients", "--client", client]
            subprocess.run(command, env=os.environ | settings, check=True)


if __name__ == "__main__":
    main()
