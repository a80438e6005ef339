"""Reads a chat completion, streamed or whole."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import httpx2
from pydantic import ValidationError

from debatebot.core.base import Frozen
from debatebot_workers.engine.model import ModelError, Stop
from debatebot_workers.models.chat_server import SERVER, broke_off

# Some chat templates open the block themselves, so only its end is in the answer.
_THOUGHTS = re.compile(r"\A\s*(?:<think>.*?(?:</think>|\Z)|[^{`\s].*?</think>|</think>)", re.DOTALL)


class _Message(Frozen):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Frozen):
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _OutputDetails(Frozen):
    reasoning_tokens: int | None = None


class _Usage(Frozen):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None


class Chunk(Frozen):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class ChatReply:
    pieces: list[str] = field(default_factory=list)
    usage: _Usage = field(default_factory=_Usage)
    finish_reason: str | None = None
    refused: bool = False
    reasoned: bool = False

    def add(self, chunk: Chunk) -> None:
        self.usage = chunk.usage or self.usage
        for choice in chunk.choices or []:
            message = choice.delta or choice.message or _Message()
            self.pieces.append(message.content or "")
            self.refused |= bool(message.refusal)
            self.reasoned |= bool(message.reasoning or message.reasoning_content)
            self.finish_reason = choice.finish_reason or self.finish_reason or ("stop" if choice.message else None)

    @property
    def text(self) -> str:
        return _THOUGHTS.sub("", "".join(self.pieces))

    @property
    def thought(self) -> bool:
        details = self.usage.completion_tokens_details
        return self.reasoned or bool(details and details.reasoning_tokens) or self.text != "".join(self.pieces)

    @property
    def stop(self) -> Stop:
        if self.refused or self.finish_reason == "content_filter":
            return "refused"
        return "truncated" if self.finish_reason == "length" else "complete"


async def read_chunks(response: httpx2.Response) -> AsyncIterator[Chunk]:
    if "text/event-stream" not in response.headers.get("content-type", ""):
        try:
            whole = Chunk.model_validate_json(await response.aread())
        except ValidationError:
            whole = Chunk()
        if not (whole.choices or whole.error):
            raise ModelError(f"{SERVER} doesn't answer as an OpenAI-compatible API does. Check the address.")
        yield whole
        return
    async for data in _event_data(response):
        if data == b"[DONE]":
            yield Chunk(choices=[_Choice(message=_Message())])  # the end, even from a server that gives no reason
            return
        try:
            yield Chunk.model_validate_json(data)
        except ValidationError:
            raise broke_off() from None


async def _event_data(response: httpx2.Response) -> AsyncIterator[bytes]:
    """Splits bytes, since `aiter_lines` also splits at characters such as U+2028, which JSON strings may hold."""
    rest = b""
    async for received in response.aiter_bytes():
        *lines, rest = (rest + received).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line.removeprefix(b"data:").strip()):
                yield data
    if rest.startswith(b"data:"):
        yield rest.removeprefix(b"data:").strip()
