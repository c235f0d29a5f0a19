"""The model itself, behind `mistralrs`. Every function here blocks, and is called on the worker thread only."""

import json
import math
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from moot.errors import InputError
from moot.models.hub import INSTALL_HINT, download
from moot.models.ports import ModelError

FILES = ("*.json", "*.safetensors", "*.jinja")
LIKELIEST_TOKENS = 20
CACHED_PREFIXES = 4

Messages = tuple[tuple[str, str], ...]
"""Each turn's role and text."""


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class NextWord:
    chances: dict[str, float]
    input_tokens: int


class Runner:
    def __init__(self, library: Any, loaded: Any) -> None:
        self._library = library
        self._loaded = loaded

    def next_word(self, messages: Messages) -> NextWord:
        """The chance of each likely first word of the answer. One pass gives these, and nothing is left to sampling."""
        response = self._send(messages, max_tokens=1, temperature=0.0, logprobs=True, top_logprobs=LIKELIEST_TOKENS)
        chances: dict[str, float] = {}
        logprobs = response.choices[0].logprobs
        for token in logprobs.content[0].top_logprobs if logprobs and logprobs.content else ():
            word = (token.bytes or "").strip("Ġ▁ ").casefold()
            chances[word] = chances.get(word, 0.0) + math.exp(token.logprob)
        return NextWord(chances, response.usage.prompt_tokens)

    def complete(self, messages: Messages, schema: dict[str, Any], temperature: float, most_tokens: int) -> Completion:
        # Left free, a small model fills its whole allowance with white space.
        grammar = json.dumps({**schema, "x-guidance": {"whitespace_flexible": False}})
        response = self._send(
            messages, max_tokens=most_tokens, temperature=temperature, grammar_type="json_schema", grammar=grammar
        )
        choice, usage = response.choices[0], response.usage
        cut_off = choice.finish_reason == "length"
        return Completion(choice.message.content or "", cut_off, usage.prompt_tokens, usage.completion_tokens)

    def _send(self, messages: Messages, **settings: Any) -> Any:
        # The tokeniser would take `<|im_end|>` in a file for the end of the turn.
        turns = [{"role": role, "content": text.replace("<|", "< |")} for role, text in messages]
        try:
            request = self._library.ChatCompletionRequest(
                messages=turns, model="default", enable_thinking=False, **settings
            )
            return self._loaded.send_chat_completion_request(request)
        except (ValueError, RuntimeError) as error:
            raise ModelError("bad_request", f"the local model failed: {_first_line(error)}") from None


def runner_for(name: str) -> Runner:
    return _load(download(name, FILES))


@cache
def _load(folder: Path) -> Runner:
    if not (folder / "config.json").is_file() or not any(folder.glob("*.safetensors")):
        raise InputError(f"{folder} holds no model that can run here: it needs config.json and *.safetensors files")
    os.environ.setdefault("RUST_LOG", "off")
    try:
        import mistralrs
    except ImportError:
        raise InputError(f"the local model needs mistralrs; {INSTALL_HINT}") from None
    library: Any = mistralrs  # Its stubs declare the variants of `Which` in a way that cannot be called.
    try:
        loaded = library.Runner(
            which=library.Which.Plain(model_id=str(folder)),
            in_situ_quant="Q8_0",
            max_seqs=1,
            prefix_cache_n=CACHED_PREFIXES,
            token_source="none",
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(f"the model in {folder} could not be loaded: {_first_line(error)}") from None
    return Runner(library, loaded)


def _first_line(error: Exception) -> str:
    """The rest may be a Rust backtrace."""
    return str(error).strip().partition("\n")[0][:300]
