"""A model behind OpenAI's chat completions API: llama.cpp, vLLM, Ollama, or OpenAI itself."""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

import httpx2

from debatebot.settings import Settings
from debatebot_workers.engine.exhibits import count_tokens
from debatebot_workers.engine.metering import Bill, Cost, Meter
from debatebot_workers.engine.model import Completion, Model, Request
from debatebot_workers.models.chat_reply import ChatReply, read_chunks
from debatebot_workers.models.chat_server import ChatServer, Json, Rejected, broke_off
from debatebot_workers.models.choice import OPENAI
from debatebot_workers.models.discovery import find_window, list_models, only_model
from debatebot_workers.models.failures import with_retries
from debatebot_workers.models.sizes import most_input_tokens

_THINKING_TOKENS = 16_000
_LONGEST_BOUND = 1000  # llama.cpp unrolls a length limit into its grammar, and gives up on a long one

# Parameters that some servers refuse, each with the words of such a refusal.
_REFUSALS = {
    "max_tokens": "max_completion_tokens",
    "stream_options": "stream_options|include_usage",
    "response_format": "response_format|schema|grammar",
}


@asynccontextmanager
async def open_compatible(settings: Settings, names: Iterable[str], meter: Meter) -> AsyncIterator[dict[str, Model]]:
    key, window = settings.openai_api_key, settings.config.models.context_window
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    # A server with one slot says nothing to a call until those ahead of it are done, however long that takes.
    timeout = httpx2.Timeout(settings.config.limits.debate_minutes * 60, connect=10)
    async with httpx2.AsyncClient(headers=headers, timeout=timeout) as client:
        server = ChatServer(client, settings.openai_base_url or "", key)
        served = {name: name.removeprefix(OPENAI) for name in names}
        listed = {} if window and all(served.values()) else await list_models(server)
        models: dict[str, Model] = {}
        for name, given in served.items():
            model = given or only_model(listed)
            models[name] = _ChatModel(model, window or await find_window(server, model, listed), server, meter)
        yield models


class _ChatModel:
    def __init__(self, name: str, context_window: int, server: ChatServer, meter: Meter) -> None:
        self.name = name
        self.context_window = context_window
        self._server = server
        self._meter = meter
        self._refused: set[str] = set()
        self._thinks = False  # room to think waits until it is seen to be needed: a small model would ramble into it

    async def complete(self, request: Request, on_first_token: Callable[[], None]) -> Completion:
        had_room = self._max_tokens(request)
        replies = [await with_retries(lambda: self._attempt(request, on_first_token))]
        self._thinks |= replies[0].thought
        if replies[0].stop == "truncated" and self._max_tokens(request) > had_room:
            replies.append(await with_retries(lambda: self._attempt(request, on_first_token)))
        return Completion(
            text=replies[-1].text,
            stop=replies[-1].stop,
            input_tokens=sum(_input_tokens(reply, request) for reply in replies),
            output_tokens=sum(_output_tokens(reply) for reply in replies),
        )

    async def _attempt(self, request: Request, on_first_token: Callable[[], None]) -> ChatReply:
        while True:
            body = self._body(request)
            worst = min(most_input_tokens(request), self.context_window) + self._max_tokens(request)
            try:
                async with self._meter(Cost(worst, None)) as bill:
                    reply = await self._receive(body, bill, on_first_token)
                    bill.cost = Cost(_input_tokens(reply, request) + _output_tokens(reply), None)
                    return reply
            except Rejected as rejection:
                refused = {name for name, words in _REFUSALS.items() if re.search(words, str(rejection))} & body.keys()
                if not refused:
                    raise
                self._refused |= refused

    async def _receive(self, body: Json, bill: Bill, on_first_token: Callable[[], None]) -> ChatReply:
        reply = ChatReply()
        async with self._server.request(f"{self._server.url}/chat/completions", body, bill.waive) as response:
            async for chunk in read_chunks(response):
                if chunk.error:
                    raise self._server.explain(500, json.dumps(chunk.error))
                if chunk.choices and not reply.pieces:
                    on_first_token()
                reply.add(chunk)
        if reply.finish_reason is None:
            raise broke_off()
        return reply

    def _body(self, request: Request) -> Json:
        schema = {"name": "answer", "strict": True, "schema": _strict(request.schema.model_json_schema())}
        body = {
            "model": self.name,
            "messages": _messages(request),
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": self._max_tokens(request),
            "response_format": {"type": "json_schema", "json_schema": schema},
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        return {name: value for name, value in body.items() if name not in self._refused}

    def _max_tokens(self, request: Request) -> int:
        spare = max(0, self.context_window - _size(request) - request.answer_tokens)
        return request.answer_tokens + (min(spare, _THINKING_TOKENS) if self._thinks else 0)


def _messages(request: Request) -> list[dict[str, str]]:
    """Local servers hold a model to the schema without showing it, and its descriptions are part of the question."""
    schema = json.dumps(request.schema.model_json_schema(), separators=(",", ":"), ensure_ascii=False)
    return [
        {"role": "system", "content": f"{request.system}\n\nAnswer with one JSON object of this schema:\n{schema}"},
        {"role": "user", "content": f"{request.shared}\n\n{request.prompt}".strip()},
    ]


def _size(request: Request) -> int:
    return sum(count_tokens(message["content"]) for message in _messages(request))


def _input_tokens(reply: ChatReply, request: Request) -> int:
    return reply.usage.prompt_tokens or _size(request)


def _output_tokens(reply: ChatReply) -> int:
    return reply.usage.completion_tokens or count_tokens(reply.text)


def _strict(schema: Json) -> Json:
    """OpenAI's strict mode wants every field required, no others allowed, and nothing beside a `$ref`."""
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {name: value for name, value in schema.items() if name != "default"}
    if strict.get("maxLength", 0) > _LONGEST_BOUND:
        del strict["maxLength"]
    for name in strict.keys() & {"properties", "$defs"}:
        strict[name] = {key: _strict(value) for key, value in strict[name].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option) for option in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
