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


@dataclass(frozen=True)
class ToolCall:
    """A list of these is an answer."""

    name: str
    arguments: Json


@dataclass(frozen=True)
class Look:
    """A call of an earlier turn, with its result."""

    name: str
    arguments: Json
    result: str
    is_error: bool = False  # chat completions can't say


@dataclass
class Call:
    model: str
    system: str
    shared: str  # what is cached before the prompt; chat completions have none, so there it is all in `prompt`
    prompt: str
    schema: Json
    max_tokens: int
    usage: Usage = field(default_factory=Usage)
    tools: list[str] = field(default_factory=list)  # the names of those on offer
    turns: int = 0  # how many the model has already taken in this conversation
    looks: list[Look] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what the user has said since the first of those turns
    images: list[bytes] = field(default_factory=list)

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
    """The model reaches `max_tokens` in the middle of its JSON or, given `calls`, in the middle of the last one."""

    calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True)
class Stopped:
    """The model writes `text`, and the provider gives `reason` for the end of its turn."""

    reason: str
    text: str = ""


@dataclass(frozen=True)
class StreamCut:
    """The stream stops midway: the connection drops or, if `cleanly`, the body ends as though it were whole."""

    cleanly: bool = False


@dataclass(frozen=True)
class Overloaded:
    """An error event arrives midway, under status 200."""


Answer = Mapping[str, Any] | str | list[ToolCall] | Stopped | Refusal | ThinkingOnly | CutOff | StreamCut | Overloaded
Reply = Answer | HttpError


def text_of(answer: Answer) -> str:
    if isinstance(answer, Refusal | ThinkingOnly | list) or calls_of(answer):
        return ""
    if isinstance(answer, Stopped):
        return answer.text
    if isinstance(answer, CutOff | StreamCut | Overloaded):
        return _HALF_AN_ANSWER
    return answer if isinstance(answer, str) else json.dumps(answer)


def calls_of(answer: Answer) -> list[tuple[str, str]]:
    """Each one's name, and as much of its arguments as gets written."""
    if isinstance(answer, CutOff) and answer.calls:
        *whole, (name, arguments) = calls_of(list(answer.calls))
        return [*whole, (name, arguments[: len(arguments) // 2])]
    return [(call.name, json.dumps(call.arguments)) for call in answer] if isinstance(answer, list) else []


def schema_shown_in(system: str) -> Json:
    """With no format to hold it, a model knows only what it has read."""
    try:
        return dict(json.loads(system.rpartition("\n")[2]))
    except (ValueError, TypeError):
        return {}


def pieces_of(text: str) -> list[str]:
    """As a stream delivers it."""
    size = len(text) // 4 + 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def tokens_in(text: str) -> int:
    """Four characters a token: a rule of thumb, as the real tokenizer isn't published."""
    return -(-len(text) // 4)


def blocks_of(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def joined(blocks: list[Json]) -> str:
    return "\n\n".join(block["text"] for block in blocks if "text" in block)


def unmarked(block: Json) -> Json:
    """Without cache breakpoints, which may move while the conversation stays the same."""
    return {name: value for name, value in block.items() if name != "cache_control"}
