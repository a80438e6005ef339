"""What a job works with."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Self

from redis import Redis

from debatebot.core.subject import SubjectRef
from debatebot.operations.expenses import Kind, Purpose
from debatebot.queue import Queues
from debatebot.relations import Relations
from debatebot.settings import Settings
from debatebot.store import Store, connect
from debatebot.trackers.rate_limits import Throttle
from debatebot.trackers.registry import Clients
from debatebot_workers.engine.meter import Meter
from debatebot_workers.spend import shared_meter


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    queues: Queues
    relations: Relations
    throttle: Throttle
    _idle_clients: list[Clients] = field(default_factory=list, init=False)

    @classmethod
    def on(cls, redis_url: str, settings: Settings, *, patient: bool = False) -> Self:
        return cls.using(connect(redis_url, patient=patient), settings)

    @classmethod
    def using(cls, redis: Redis, settings: Settings) -> Self:
        return cls(settings, Store(redis), Queues(redis), Relations(redis), Throttle(redis))

    def meter(
        self,
        ref: SubjectRef,
        kind: Kind,
        job_id: str,
        on_wait: Callable[[str], None] | None = None,
        *,
        automatic: bool = False,
    ) -> Meter:
        """All paid jobs use this, so that each counts against its subject's route too, and is booked under its team."""
        config, case = self.settings.config, self.store.load(ref)
        route = config.route_of(case.subject) if case else None
        purpose = Purpose(kind, case.subject.team if case else "")
        return shared_meter(
            self.store.redis, config.limits, job_id, on_wait, automatic=automatic, route=route, purpose=purpose
        )

    @contextmanager
    def clients(self) -> Iterator[Clients]:
        """For one job. The next gets the same tokens, unless this one failed: a token may have been the cause."""
        clients = self._idle_clients.pop() if self._idle_clients else Clients(self.settings, self.store, self.throttle)
        with closing(clients):
            yield clients
        self._idle_clients.append(clients)
