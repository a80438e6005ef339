"""An RQ worker that is missed within seconds when it dies, and outlasts a Redis outage."""

from contextlib import suppress
from typing import Any

import redis
import rq
from rq.job import Job
from rq.serializers import JSONSerializer

from debatebot.settings import Settings
from debatebot_workers.jobs import entry
from debatebot_workers.jobs.services import Services


class Worker(rq.Worker):
    """With RQ's defaults, a killed worker's job waits about a quarter of an hour."""

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return 15

    def maintain_heartbeats(self, *args: Any, **kwargs: Any) -> None:
        with suppress(redis.ConnectionError, redis.TimeoutError):
            super().maintain_heartbeats(*args, **kwargs)


def work(queue: str, redis_url: str, settings: Settings) -> None:
    entry.services.set(Services.on(redis_url, settings))
    worker = Worker(
        [queue],
        connection=redis.Redis.from_url(redis_url),  # its own, since it blocks for longer than ours may
        serializer=JSONSerializer,
        worker_ttl=20,
        maintenance_interval=5,
        job_monitoring_interval=3,
    )
    worker.work(with_scheduler=True, logging_level="WARNING")
