"""RQ workers that outlast a Redis outage, and show every two seconds that their job is alive."""

import os
import signal
import threading
from contextlib import suppress
from typing import ClassVar

import rq
from redis import RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import worker_registration
from rq.executions import Execution
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.utils import now

from debatebot.queue import DEBATES, RECONCILE
from debatebot.settings import Settings
from debatebot.store import connect
from debatebot_workers.jobs import entry
from debatebot_workers.jobs.services import Services
from debatebot_workers.processes.recovery import await_recovery

_BEAT_SECONDS = 2


class _Worker(rq.worker.BaseWorker):
    queue_name: ClassVar[str]

    def __init__(self, redis_url: str) -> None:
        super().__init__(
            [self.queue_name],  # from a single queue, RQ takes a job in a way that can't lose it
            connection=connect(redis_url, patient=True),
            serializer=JSONSerializer,
            worker_ttl=20,
            maintenance_interval=5,
            job_monitoring_interval=_BEAT_SECONDS,
        )

    def perform_job(self, job: Job, queue: rq.Queue, execution: Execution) -> bool:
        """The job's own process beats, so a job that outlives its worker isn't started a second time."""
        done = threading.Event()
        threading.Thread(target=self._beat, args=(job, execution, done), daemon=True).start()
        try:
            return super().perform_job(job, queue, execution)
        finally:
            done.set()

    def _beat(self, job: Job, execution: Execution, done: threading.Event) -> None:
        started = job.started_job_registry
        while not done.wait(_BEAT_SECONDS):
            with suppress(RedisError), self.connection.pipeline() as together:
                self.heartbeat(pipeline=together)
                started.add_execution(execution, together, ttl=self.get_heartbeat_ttl(job), xx=True)
                together.zscore(started.key, execution.composite_key)
                if together.execute()[-1] is None and self.is_horse:
                    os._exit(0)  # it stalled and was replaced; going on would pay for each answer twice

    def run_maintenance_tasks(self) -> None:
        """The keeper does RQ's. This only signs in again, in case Redis has forgotten us."""
        self.connection.hset(self.key, mapping=self.serialize())
        worker_registration.register(self)
        self.last_cleaned_at = now()  # type: ignore[assignment]

    def subscribe(self) -> None:
        """RQ's remote commands aren't used, and would cost each worker a thread and a connection."""

    def teardown(self) -> None:
        self.connection.set_retry(Retry(NoBackoff(), 0))  # signing off isn't worth waiting for
        with suppress(RedisError):
            super().teardown()  # type: ignore[no-untyped-call]


class DebateWorker(_Worker, rq.Worker):
    """Forks for each job, so that what a large repository took is given back, and a crash costs one job."""

    queue_name = DEBATES

    def main_work_horse(self, job: Job, queue: rq.Queue) -> None:
        os.nice(10)  # acknowledgements and replies come first
        super().main_work_horse(job, queue)

    def handle_work_horse_killed(self, job: Job, retpid: int | None, ret_val: int | None, rusage: object) -> None:
        """A git that it left behind would hold up the next try. RQ loses the ID if its alarm rings at that moment."""
        if retpid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(retpid, signal.SIGKILL)


class ReplyWorker(_Worker, rq.SimpleWorker):
    """Doesn't fork: that would take longer than the job, and throw away its tokens."""

    queue_name = RECONCILE


def work(kind: type[DebateWorker | ReplyWorker], redis_url: str, settings: Settings) -> None:
    entry.services.set(Services.on(redis_url, settings, patient=True))
    worker = kind(redis_url)
    if kind is DebateWorker:
        await_recovery(worker.queues[0])
    worker.work(logging_level="WARNING")
