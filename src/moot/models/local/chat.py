"""`local`: a small model answers closed questions in this process, and code puts its replies together."""

import threading
from collections import defaultdict
from concurrent.futures import CancelledError
from functools import partial

from moot.errors import InputError, MootError
from moot.models.assembled.player import can_play, play
from moot.models.local.reader import ModelReader
from moot.models.local.runner import Messages, NextWord, Runner, runner_for
from moot.models.local.worker import in_turn
from moot.models.ports import ChatReply, ChatRequest, ModelError

MOST_OUTPUT_TOKENS = 1024

_remembered: dict[str, dict[Messages, float]] = defaultdict(dict)


class LocalChat:
    """`name` is a Hugging Face id or a folder. The model is loaded at the first question that needs it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._runner: Runner | None = None
        self._failure: ModelError | None = None

    async def request(self, request: ChatRequest) -> ChatReply:
        return await in_turn(partial(self._assembled if can_play(request) else self._generated, request))

    def _assembled(self, request: ChatRequest, abandoned: threading.Event) -> ChatReply:
        def next_word(messages: Messages) -> NextWord:
            runner = self._loaded()
            if abandoned.is_set():
                raise CancelledError
            return runner.next_word(messages)

        reader = ModelReader(next_word, _remembered[self._name])
        reply = play(request, reader)
        return reply.model_copy(update={"input_tokens": reader.input_tokens, "output_tokens": reader.output_tokens})

    def _generated(self, request: ChatRequest, _: threading.Event) -> ChatReply:
        messages = (("user", f"{request.shared}\n\n{request.prompt}".strip()),)
        most_tokens = request.max_output_tokens or MOST_OUTPUT_TOKENS
        completion = self._loaded().complete(messages, request.schema, request.temperature or 0.0, most_tokens)
        return ChatReply(
            text=completion.text,
            finish="cut_off" if completion.cut_off else "complete",
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            cost_usd=0.0,
        )

    def _loaded(self) -> Runner:
        """A failure is kept, so that each seat does not wait for the same download to fail."""
        if self._failure:
            raise self._failure
        try:
            self._runner = self._runner or runner_for(self._name)
        except MootError as error:
            self._failure = ModelError(
                "unknown_model" if isinstance(error, InputError) else "connection", error.message
            )
            raise self._failure from None
        return self._runner
