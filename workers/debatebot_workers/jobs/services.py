"""What a job works with."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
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
    _idle_clients: list[Clients] = field(default_factory=list, init=False)

    @classmethod
    def on(cls, redis_url: str, settings: Settings, *, patient: bool = False) -> Self:
        redis = connect(redis_url, patient=patient)
        return cls(settings, Store(redis), Queues(redis), Relations(redis))

    @contextmanager
    def clients(self) -> Iterator[Clients]:
        """For one job. The next gets the same tokens, unless this one failed: a token may have been the cause."""
        clients = self._idle_clients.pop() if self._idle_clients else Clients(self.settings, self.store)
        with closing(clients):
            yield clients
        self._idle_clients.append(clients)
