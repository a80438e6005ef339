"""What the engine needs from a language model."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

from pydantic import BaseModel

from debatebot.core.base import DebatebotError, Frozen

Stop = Literal["complete", "truncated", "refused"]


class Tier(StrEnum):
    FAST = "fast"
    STANDARD = "standard"
    DEEP = "deep"


class ModelError(DebatebotError):
    """The call failed, after whatever retries could help."""


class ContextOverflow(ModelError):
    """The request doesn't fit the model's window."""


@dataclass(frozen=True)
class Request:
    system: str
    shared: str  # sent first and marked for caching: many requests have the same
    prompt: str
    schema: type[BaseModel]
    answer_tokens: int  # room for the answer itself; an adapter adds what thinking needs


class Completion(Frozen):
    text: str
    stop: Stop
    input_tokens: int = 0  # cached or not
    output_tokens: int = 0
    dollars: float | None = None  # None when the model has no known price


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_window(self) -> int:
        """Tokens for a request and its answer together."""

    async def complete(self, request: Request, on_first_token: Callable[[], None]) -> Completion:
        """Raises ModelError. Once `on_first_token` is called, others can read the shared part from the cache."""


class Models(Protocol):
    def pick(self, voice: str, tier: Tier) -> Model: ...
