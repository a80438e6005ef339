"""Claude, through Anthropic's SDK."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from json import JSONDecodeError

import anthropic
import httpx2
from anthropic.resources.messages import AsyncMessages
from anthropic.types import MessageDeltaUsage, OutputConfigParam, RawMessageStreamEvent, TextBlockParam, Usage

from debatebot.settings import Settings
from debatebot.tls import tls_context
from debatebot_workers.engine.exhibits import count_tokens
from debatebot_workers.engine.metering import Bill, Meter
from debatebot_workers.engine.model import Completion, ContextOverflow, Model, ModelError, Request, Stop
from debatebot_workers.models.failures import Transient, is_passing, never_arrived, quoted, with_retries
from debatebot_workers.models.prices import Tokens, cost, dollars
from debatebot_workers.models.sizes import claude_window, takes_effort, thinking_room, worst_claude_cost

_API = "https://api.anthropic.com"
_TIMEOUT = httpx2.Timeout(300, connect=10)  # between events; the API sends pings while the model thinks
_STOPS: dict[str, Stop] = {
    "refusal": "refused",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
}
_sent_schema = cache(anthropic.transform_schema)
_BROKE_OFF = "Claude's answer kept breaking off before its end. Check any proxy, and ANTHROPIC_BASE_URL if set."


@asynccontextmanager
async def open_claude(settings: Settings, names: Iterable[str], meter: Meter) -> AsyncIterator[dict[str, Model]]:
    async with anthropic.AsyncAnthropic(
        api_key=settings.anthropic_api_key.get_secret_value() if settings.anthropic_api_key else None,
        base_url=settings.anthropic_base_url or _API,
        http_client=anthropic.DefaultAsyncHttpxClient(verify=tls_context()),
        timeout=_TIMEOUT,
        max_retries=0,  # the SDK's retries skip broken streams, and obey a Retry-After of any length
    ) as client:
        yield {name: _Claude(name, client.messages, settings, meter) for name in names}


@dataclass
class _Stream:
    """What has arrived from one try."""

    pieces: list[str] = field(default_factory=list)
    tokens: Tokens = field(default_factory=Tokens)
    began: bool = False
    stop_reason: str | None = None

    def add(self, event: RawMessageStreamEvent) -> None:
        if event.type == "message_start":
            self._count(event.message.usage)
        elif event.type == "content_block_start":
            self.began = True
        elif event.type == "content_block_delta" and event.delta.type == "text_delta":
            self.pieces.append(event.delta.text)
        elif event.type == "message_delta":
            self.stop_reason = event.delta.stop_reason
            self._count(event.usage)

    @property
    def billed(self) -> Tokens:
        """A stream that broke off never said how much it wrote, so that is estimated."""
        return self.tokens if self.stop_reason else replace(self.tokens, output=count_tokens("".join(self.pieces)))

    def _count(self, usage: Usage | MessageDeltaUsage) -> None:
        self.tokens = Tokens(
            usage.input_tokens or self.tokens.uncached,
            usage.cache_creation_input_tokens or self.tokens.cache_writes,
            usage.cache_read_input_tokens or self.tokens.cache_reads,
            usage.output_tokens or self.tokens.output,
        )


class _Claude:
    def __init__(self, name: str, messages: AsyncMessages, settings: Settings, meter: Meter) -> None:
        self.name = name
        self._messages = messages
        self._key = settings.anthropic_api_key
        self._meter = meter
        self._config = settings.config.models
        self.context_window = claude_window(name, self._config)

    async def complete(self, request: Request, on_first_token: Callable[[], None]) -> Completion:
        tries: list[_Stream] = []

        async def attempt() -> None:
            tries.append(stream := _Stream())
            async with self._meter(worst_claude_cost(self.name, self._config, request)) as bill:
                await self._receive(request, stream, bill, on_first_token)
                bill.cost = cost(self.name, stream.billed)

        await with_retries(attempt)
        costs = [dollars(self.name, stream.billed) for stream in tries]
        return Completion(
            text="".join(tries[-1].pieces),
            stop=_STOPS.get(tries[-1].stop_reason or "", "complete"),
            input_tokens=sum(stream.billed.input for stream in tries),
            output_tokens=sum(stream.billed.output for stream in tries),
            dollars=None if None in costs else sum(filter(None, costs)),
        )

    async def _receive(self, request: Request, stream: _Stream, bill: Bill, on_first_token: Callable[[], None]) -> None:
        try:
            async with await self._send(request) as events:
                async for event in events:
                    if event.type == "content_block_start" and event.index == 0:
                        on_first_token()
                    stream.add(event)
        except anthropic.APIStatusError as error:
            if not stream.began:
                bill.cost = cost(self.name, stream.tokens)
            raise self._explain(error) from None  # the cause may hold the key
        except (anthropic.APIConnectionError, httpx2.RequestError, JSONDecodeError) as error:
            if never_arrived(error.__cause__):
                bill.waive()
            if not stream.tokens.input:
                raise Transient(
                    "Anthropic's API can't be reached. Check the network, any proxy, and ANTHROPIC_BASE_URL if set."
                ) from None
        if stream.stop_reason is None:
            raise Transient(_BROKE_OFF)

    async def _send(self, request: Request) -> anthropic.AsyncStream[RawMessageStreamEvent]:
        content: list[TextBlockParam] = [{"type": "text", "text": request.prompt}]
        if request.shared:
            content.insert(0, {"type": "text", "text": request.shared, "cache_control": {"type": "ephemeral"}})
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": _sent_schema(request.schema)}}
        if self._config.effort and takes_effort(self.name):
            output["effort"] = self._config.effort
        return await self._messages.create(
            model=self.name,
            max_tokens=request.answer_tokens + thinking_room(self.name, self._config),
            system=request.system,
            messages=[{"role": "user", "content": content}],
            output_config=output,
            stream=True,
        )

    def _explain(self, error: anthropic.APIStatusError) -> ModelError:
        status, said = error.status_code, error.api_message or error.message
        words = said.lower()
        if status == 413 or "prompt is too long" in words or "exceed context limit" in words:
            return ContextOverflow(f"The request is too long for {self.name}. Lower limits.evidence_tokens.")
        if status == 402 or "credit balance" in words:
            return ModelError("The Anthropic account is out of credit. Add some in the Console, under Billing.")
        if status == 400 and "retention" in words:
            return ModelError(
                f"{self.name} needs 30-day data retention, which this Anthropic organisation doesn't have. "
                'Turn it on, or name another model under [models], such as deep = "claude-opus-5-5".'
            )
        advice = {
            401: "Anthropic rejected the API key. Check ANTHROPIC_API_KEY.",
            403: f"This Anthropic key may not use {self.name}. Check its workspace, or change it under [models].",
            404: f"Anthropic has no model {self.name}. Check its name under [models], and ANTHROPIC_BASE_URL if set.",
            429: "Anthropic's rate limit was reached. Try again later, run fewer workers, or have the limit raised.",
            529: "Anthropic is overloaded. Try again in a few minutes.",
        }
        if "overloaded" in words:  # an error event in a stream comes under status 200
            status = 529
        if status == 200 or is_passing(status):
            fallback = f"Anthropic's API failed, saying {quoted(said, self._key)}. Try again in a few minutes."
            return Transient(advice.get(status, fallback), error.response.headers)
        return ModelError(advice.get(status, f"Anthropic refused the request ({status}): {quoted(said, self._key)}"))
