"""What a job works with."""

from dataclasses import dataclass
from typing import Self

from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import Store, connect


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    queues: Queues

    @classmethod
    def on(cls, redis_url: str, settings: Settings) -> Self:
        redis = connect(redis_url)
        return cls(settings, Store(redis), Queues(redis))
