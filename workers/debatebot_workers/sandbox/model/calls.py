"""What the stand-in is asked, and the ways in which it can answer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

_HALF_AN_ANSWER = '{"summary": "This answer stops in the mid'


@dataclass
class Usage:
    """Under the names that Anthropic gives them."""

    input_tokens: int = 0  # neither read from the cache nor written to it
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


@dataclass
class Call:
    model: str
    system: str
    shared: str  # up to the last cache breakpoint; chat completions have none, so there it is all in `prompt`
    prompt: str
    schema: Json
    max_tokens: int
    usage: Usage = field(default_factory=Usage)

    @property
    def schema_name(self) -> str:
        return str(self.schema.get("title", ""))


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str = "The stand-in was told to fail."
    retry_after: float | None = None


@dataclass(frozen=True)
class Refusal:
    """The model declines."""


@dataclass(frozen=True)
class ThinkingOnly:
    """The model thinks until `max_tokens` is used up."""


@dataclass(frozen=True)
class CutOff:
    """The model reaches `max_tokens` in the middle of its JSON."""


@dataclass(frozen=True)
class StreamCut:
    """The stream stops midway: the connection drops or, if `cleanly`, the body ends as though it were whole."""

    cleanly: bool = False


@dataclass(frozen=True)
class Overloaded:
    """An error event arrives midway, under status 200."""


Answer = Mapping[str, Any] | str | Refusal | ThinkingOnly | CutOff | StreamCut | Overloaded
Reply = Answer | HttpError


def text_of(answer: Answer) -> str:
    if isinstance(answer, Refusal | ThinkingOnly):
        return ""
    if isinstance(answer, CutOff | StreamCut | Overloaded):
        return _HALF_AN_ANSWER
    return answer if isinstance(answer, str) else json.dumps(answer)


def pieces_of(answer: Answer) -> list[str]:
    """The text, as a stream delivers it."""
    text = text_of(answer)
    size = len(text) // 4 + 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def tokens_in(text: str) -> int:
    """Four characters a token: a rule of thumb, as the real tokenizer isn't published."""
    return -(-len(text) // 4)


def blocks_of(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def joined(blocks: list[Json]) -> str:
    return "\n\n".join(block.get("text", "") for block in blocks)
