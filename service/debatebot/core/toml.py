"""TOML text to a checked model, with errors that name the line and the likely fix."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from debatebot.core.base import DebatebotError

M = TypeVar("M", bound=BaseModel)


class BadConfig(DebatebotError):
    pass


def parse_toml(text: str, model: type[M], name: str) -> M:
    try:
        return model.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BadConfig(f"{name} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise BadConfig("\n".join(_explain(fault, text, model, name) for fault in error.errors())) from error


def _explain(fault: ErrorDetails, text: str, model: type[BaseModel], name: str) -> str:
    keys = [part for part in fault["loc"] if isinstance(part, str)]
    line = _line_of(keys, text)
    where = f"{name}, line {line}" if line else name
    if fault["type"] != "extra_forbidden":
        return f"{where}: {'.'.join(keys)}: {fault['msg'].removeprefix('Value error, ')}."
    known = _keys_under(model, keys[:-1])
    nearest = difflib.get_close_matches(keys[-1], known, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"The settings there are: {', '.join(known)}."
    return f"{where}: {'.'.join(keys)} is not a setting. {hint}"


def _line_of(keys: Sequence[str], text: str) -> int | None:
    """Finds each key below the one before it, as tomllib keeps no positions."""
    found, lines = None, text.split("\n")
    for key in keys:
        pattern = re.compile(rf"""^[^#=]*(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""")
        found = next((n for n in range(found or 1, len(lines) + 1) if pattern.match(lines[n - 1])), found)
    return found


def _keys_under(model: type[BaseModel], keys: Sequence[str]) -> list[str]:
    for key in keys:
        if field := model.model_fields.get(key):
            candidates = (field.annotation, *get_args(field.annotation))
            model = next((c for c in candidates if isinstance(c, type) and hasattr(c, "model_fields")), model)
    return list(model.model_fields)
