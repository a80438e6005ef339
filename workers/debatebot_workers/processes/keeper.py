"""The process that looks after the queues. It runs no job, so it is never too busy to."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from queue import Empty, SimpleQueue

from redis import RedisError
from rq.worker_registration import clean_worker_registry

from debatebot.core.subject import SubjectRef
from debatebot.operations.compaction import compact_all
from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import Store, connect
from debatebot.trackers.base import Event
from debatebot_workers.processes.queue_order import QueueOrder
from debatebot_workers.processes.recovery import Recovery

log = logging.getLogger(__name__)

_LAST_CALL_SECONDS = 10
_COMPACTING_SECONDS = 0.5  # of each second, at most
_REST_SECONDS = 60  # between passes over the store


class Keeper:
    def __init__(self, queues: Queues, sweep_every: timedelta) -> None:
        self._queues, self._sweep_every = queues, sweep_every
        self._recoveries = [Recovery(queue) for queue in queues.all]
        self._turns = [QueueOrder(queues.debates), QueueOrder(queues.short)]
        self._has_swept = False
        self._failed: set[str] = set()

    def look(self) -> None:
        try:
            self._look()
        except RedisError:
            self._has_swept = False  # webhooks are being refused, so sweep as soon as Redis is back
            raise

    def _look(self) -> None:
        for recovery in self._recoveries:
            recovery.look()
        for turns in self._turns:
            turns.look()
        self._report_failures()
        self._queues.sweep(self._sweep_every, now=not self._has_swept)
        self._has_swept = True
        for queue in self._queues.all:
            queue.failed_job_registry.cleanup()
            clean_worker_registry(queue)

    def _report_failures(self) -> None:
        """A paid job that has given up is shown as failed by the next look at its subject, so ask for one."""
        known, self._failed = self._failed, set()
        for queue in (self._queues.debates, self._queues.short):
            failed = set(queue.failed_job_registry.get_job_ids(cleanup=False))
            for job in filter(None, map(queue.fetch_job, failed - known)):
                self._queues.reconcile(Event(subject=SubjectRef.model_validate(job.args[0])))
            self._failed |= failed


class Compactor:
    """Goes through the store a little at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pass: Iterator[str] = compact_all(store)
        self._not_before = 0.0

    def work_until(self, deadline: float) -> None:
        while self._not_before <= time.monotonic() < deadline:
            try:
                next(self._pass)
            except StopIteration:  # as it also does after an error
                self._pass, self._not_before = compact_all(self._store), time.monotonic() + _REST_SECONDS


def keep(redis_url: str, settings: Settings) -> None:
    redis = connect(redis_url)
    queues, compactor = Queues(redis), Compactor(Store(redis))
    keeper = Keeper(queues, timedelta(minutes=settings.config.limits.sweep_minutes))
    deadlines: SimpleQueue[float] = SimpleQueue()  # unlike an Event, safe in a signal's handler
    signal.signal(signal.SIGTERM, lambda *_: deadlines.put(time.monotonic() + _LAST_CALL_SECONDS))
    was_down, deadline = False, None
    while True:
        began = time.monotonic()
        try:
            keeper.look()
            compactor.work_until(began + _COMPACTING_SECONDS)
            was_down, is_quiet = False, queues.reconciles.is_empty()
        except RedisError as error:
            if not was_down:
                log.warning("Redis isn't answering, so the jobs wait for it: %s", error)
            was_down = is_quiet = True
        # The reply workers stop after us. Until then they publish what the last debates found.
        if deadline and (is_quiet or time.monotonic() > deadline):
            return
        with suppress(Empty):
            asked = deadlines.get(timeout=max(0.5, began + 1 - time.monotonic()))
            deadline = deadline or asked
