"""Does once, before forking, what each job's process would otherwise do for itself."""

from collections.abc import Iterator

from pydantic import BaseModel

from debatebot.settings import Settings
from debatebot.tls import tls_context
from debatebot_workers.models import preload


def warm(settings: Settings) -> None:
    preload(settings)
    tls_context()
    for model in set(_descendants(BaseModel)):
        if model.__module__.startswith("debatebot"):
            model.model_rebuild(raise_errors=False)


def _descendants(kind: type[BaseModel]) -> Iterator[type[BaseModel]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
