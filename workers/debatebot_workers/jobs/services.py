"""What a job works with."""

from contextlib import closing
from dataclasses import dataclass
from typing import Self

from debatebot.queue import Queues
from debatebot.relations import Relations
from debatebot.settings import Settings
from debatebot.store import Store, connect
from debatebot.trackers.registry import Clients


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    queues: Queues
    relations: Relations

    @classmethod
    def on(cls, redis_url: str, settings: Settings) -> Self:
        redis = connect(redis_url)
        return cls(settings, Store(redis), Queues(redis), Relations(redis))

    def clients(self) -> closing[Clients]:
        """For one job, in a `with` block."""
        return closing(Clients(self.settings, self.store))
