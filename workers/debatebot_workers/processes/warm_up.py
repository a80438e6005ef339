"""Does once, before forking, what each debate's process would otherwise do, and keep in memory, for itself."""

import asyncio
import ctypes
import sys
from collections.abc import Iterator

import anyio
from pydantic import BaseModel

from debatebot.settings import Settings
from debatebot.tls import tls_context
from debatebot_workers.engine.model import Request
from debatebot_workers.engine.schemas import schema_of
from debatebot_workers.models import preload
from debatebot_workers.protocols.panel.answers import Investigation, merge_schema, review_schema, synthesis_schema
from debatebot_workers.protocols.panel.voices import PANEL

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def warm(settings: Settings) -> None:
    _tune_malloc()
    preload(settings)
    if "anthropic" in sys.modules:
        from debatebot_workers.processes.rehearsal import rehearse_a_call

        asyncio.run(rehearse_a_call(Request("", "", "Go.", Investigation, answer_tokens=1)))
    tls_context()
    anyio.run(anyio.sleep, 0)  # loads the backend that the HTTP clients use
    _build_schemas()


def _tune_malloc() -> None:
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)  # glibc would give one to each of a debate's threads
        mallopt(_M_MMAP_THRESHOLD, 32 * 1024)  # so that a large buffer, once freed, goes back to the system


def _build_schemas() -> None:
    for schema_for in (review_schema, merge_schema, synthesis_schema):
        schema_of(schema_for(len(PANEL) + 1))  # with the investigator
    for model in set(_descendants(BaseModel)):
        if model.__module__.startswith("debatebot"):
            model.model_rebuild(raise_errors=False)


def _descendants(kind: type[BaseModel]) -> Iterator[type[BaseModel]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
