"""A hosted model: its wire format, inside the retry loop, priced."""

from dataclasses import replace

from moot.models import pricing
from moot.models.hosted import anthropic, google, openai
from moot.models.hosted.endpoint import endpoint_for
from moot.models.hosted.http import exchange
from moot.models.hosted.wire import Completion, WireFormat
from moot.models.ports import ChatReply, ChatRequest, ModelError
from moot.models.retry import OnNote, Retrier
from moot.models.specs import ModelSpec
from moot.models.throttle import throttle_for

_FORMATS: dict[str, WireFormat] = {
    "anthropic": anthropic,
    "google": google,
    "ollama": openai,
    "openai": openai,
    "openrouter": openai,
}


class HostedChat:
    def __init__(self, spec: ModelSpec, on_note: OnNote | None = None) -> None:
        self._spec = spec
        self._endpoint = endpoint_for(spec.provider)
        self._retrier = Retrier(str(spec), throttle_for(self._endpoint), on_note)
        self._on_note = on_note
        self._takes_temperature = True

    async def request(self, request: ChatRequest) -> ChatReply:
        pricing.preload(self._spec)
        completion = await self._complete_at_any_temperature(request)
        billed = completion.billed_usd if self._spec.provider == "openrouter" else None
        text = self._endpoint.masked(completion.text) if completion.finish == "refused" else completion.text
        return ChatReply(
            text=text.encode(errors="replace").decode(),
            finish=completion.finish,
            input_tokens=completion.tokens.input,
            output_tokens=completion.tokens.output,
            cached_tokens=completion.tokens.cache_read,
            cost_usd=pricing.cost(self._spec, completion.tokens) if billed is None else billed,
        )

    async def _complete_at_any_temperature(self, request: ChatRequest) -> Completion:
        """Many reasoning models refuse a temperature. One such seat should not abstain over a setting for all."""
        if request.temperature is not None and self._takes_temperature:
            try:
                return await self._complete(request)
            except ModelError as error:
                if error.kind != "bad_request" or "temperature" not in error.message.lower():
                    raise
                if self._takes_temperature and self._on_note:
                    self._on_note(f"{self._spec} runs at its own temperature, because {error.message}")
                self._takes_temperature = False
        return await self._complete(replace(request, temperature=None))

    async def _complete(self, request: ChatRequest) -> Completion:
        wire = _FORMATS[self._spec.provider]
        outgoing = replace(wire.write(self._endpoint, self._spec.name, request), confirm=request.confirm)
        return await self._retrier.call(
            lambda: exchange(self._endpoint, outgoing, wire.read), timeout=request.timeout, run_id=request.run_id
        )
