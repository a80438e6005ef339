"""How large a request and its answer can get."""

import json
from functools import cache

from pydantic import BaseModel

from debatebot.config import ModelsConfig
from debatebot_workers.engine.metering import Cost
from debatebot_workers.engine.model import Request
from debatebot_workers.models.prices import Tokens, cost

_CLAUDE_WINDOW = 200_000  # every current model has at least this
_THINKING_TOKENS = {"low": 8_000, "medium": 16_000, None: 24_000, "high": 24_000, "max": 48_000}
_PROVIDERS_OWN_TOKENS = 1_000  # roles, and the instructions that come with a schema


def thinking_room(model: str, config: ModelsConfig) -> int:
    """Of a Claude model."""
    return _THINKING_TOKENS[config.effort if takes_effort(model) else None]


def takes_effort(model: str) -> bool:
    return "haiku-4" not in model


def claude_window(model: str, config: ModelsConfig) -> int:
    return _CLAUDE_WINDOW - thinking_room(model, config)


def most_input_tokens(request: Request) -> int:
    """A bound, where `count_tokens` is an estimate: no tokenizer makes more than one token of a byte."""
    text = request.system + request.shared + request.prompt + _schema_text(request.schema)
    return len(text.encode(errors="replace")) + _PROVIDERS_OWN_TOKENS


@cache
def _schema_text(schema: type[BaseModel]) -> str:
    return json.dumps(schema.model_json_schema())


def worst_claude_cost(model: str, config: ModelsConfig, request: Request) -> Cost:
    """Nothing is read from the cache, and the model writes until it is cut off."""
    output = request.answer_tokens + thinking_room(model, config)
    return cost(model, Tokens(cache_writes=most_input_tokens(request), output=output))
