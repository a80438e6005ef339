"""Asks an OpenAI-compatible server which models it has, and how much they can read."""

import json
import logging
import re
from typing import Any
from urllib.parse import urlsplit

from debatebot.core.toml import BadConfig
from debatebot_workers.engine.model import ModelError
from debatebot_workers.models.chat_server import SERVER, ChatServer, Json, Rejected
from debatebot_workers.models.failures import with_retries

_log = logging.getLogger(__name__)

_UNLISTED_MODEL = "default"  # a server with one model and no list doesn't look at the name
_ASSUMED_WINDOW = 8192
_OLLAMA_WINDOW = 4096  # its least default; it cuts a longer prompt without a word, so a high guess would go unseen
_OPENAI_WINDOW = 128_000
_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")


async def list_models(server: ChatServer) -> dict[str, Json]:
    """By name. Empty if the server has no list; a ModelError if it is down or refuses the key."""
    try:
        listing = await with_retries(lambda: _fetch(server, f"{server.url}/models"))
    except Rejected:
        return {}
    return {str(model["id"]): model for model in _objects(_at(listing, "data")) if model.get("id")}


def only_model(listed: dict[str, Json]) -> str:
    names = sorted(listed) or [_UNLISTED_MODEL]
    if len(names) > 1:
        shown = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if names[20:] else "")
        raise BadConfig(
            f"{SERVER} has several models: {shown}. Choose one in the file that DEBATEBOT_CONFIG names, "
            f'under [models]: standard = "openai:{names[0]}".'
        )
    return names[0]


async def find_window(server: ChatServer, name: str, listed: dict[str, Json]) -> int:
    if urlsplit(server.url).hostname == "api.openai.com":
        return _OPENAI_WINDOW
    model = listed.get(name, {})
    root = server.url.removesuffix("/v1")
    window = (
        _count(*map(model.get, _WINDOW_KEYS), _at(model, "meta", "n_ctx"))
        or _count(_at(await _probe(server, f"{root}/props"), "default_generation_settings", "n_ctx"))
        or await _ollama_window(server, root, name)
    )
    if not window:
        _log.warning("Assuming that %s reads %d tokens. If not, set models.context_window.", name, _ASSUMED_WINDOW)
    return window or _ASSUMED_WINDOW


async def _ollama_window(server: ChatServer, root: str, name: str) -> int | None:
    loaded = _at(await _probe(server, f"{root}/api/ps"), "models")
    if not isinstance(loaded, list):
        return None
    running = (
        model.get("context_length") for model in _objects(loaded) if model.get("name") in (name, f"{name}:latest")
    )
    if window := _count(*running):
        return window
    parameters = _at(await _probe(server, f"{root}/api/show", {"model": name}), "parameters")
    setting = re.search(r"^num_ctx\s+(\d+)", str(parameters), re.MULTILINE)
    return int(setting[1]) if setting else _OLLAMA_WINDOW


async def _probe(server: ChatServer, url: str, body: Json | None = None) -> Any:
    """Tries a route that only some servers have."""
    try:
        return await _fetch(server, url, body)
    except ModelError:
        return None


async def _fetch(server: ChatServer, url: str, body: Json | None = None) -> Any:
    async with server.request(url, body) as response:
        try:
            return json.loads(await response.aread())
        except ValueError:
            return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _count(*candidates: object) -> int | None:
    return next((value for value in candidates if isinstance(value, int) and value > 0), None)
