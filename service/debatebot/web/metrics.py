"""Prometheus metrics. Every label comes from a fixed set, so none holds anything from a subject."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import Redis, RedisError
from rq import Queue

from debatebot.core.gate import Status
from debatebot.operations.catalogue import Catalogue
from debatebot.operations.expenses import Kind, expenses
from debatebot.operations.health import QUEUES, live_workers, oldest_wait
from debatebot.operations.statistics import ENDINGS
from debatebot.operations.summary import DELETED
from debatebot.trackers.rate_limits import reached_limits

_OUTCOMES = {200: "queued", 400: "malformed", 401: "refused", 413: "too_large", 503: "unavailable"}
_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)


class Metrics:
    def __init__(self, trackers: Collection[str], redis: Redis, catalogue: Catalogue) -> None:
        self._registry = registry = CollectorRegistry()
        self._deliveries = Counter("debatebot_deliveries", "Webhooks.", ["tracker", "outcome"], registry=registry)
        self._ignored = Counter(
            "debatebot_ignored_deliveries", "Webhooks that needed no work.", ["tracker", "reason"], registry=registry
        )
        self._seconds = Histogram(
            "debatebot_acknowledgement_seconds", "Time to answer.", ["tracker"], buckets=_BUCKETS, registry=registry
        )
        registry.register(_Stored(redis, catalogue, trackers))
        for tracker in trackers:  # from zero, or an alert on an increase would miss the first
            for outcome in (*_OUTCOMES.values(), "ignored"):
                self._deliveries.labels(tracker, outcome)

    def delivered(self, tracker: str, status: int, seconds: float, ignored_for: str | None) -> None:
        self._deliveries.labels(tracker, "ignored" if ignored_for else _OUTCOMES[status]).inc()
        self._seconds.labels(tracker).observe(seconds)
        if ignored_for:
            self._ignored.labels(tracker, ignored_for).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)


class _Stored(Collector):
    """The workers' figures. They run in other processes, on other machines, so these are read from Redis."""

    def __init__(self, redis: Redis, catalogue: Catalogue, trackers: Collection[str]) -> None:
        self._redis, self._catalogue, self._trackers = redis, catalogue, trackers

    def collect(self) -> list[Metric]:
        try:
            found = [*self._queues(), self._limits(), *self._cases(), self._spent_today()]
        except RedisError:
            found = []
        return [GaugeMetricFamily("debatebot_redis_up", "Whether Redis answered.", value=bool(found)), *found]

    def _queues(self) -> Iterator[Metric]:
        queues = {name: Queue(name, connection=self._redis) for name in QUEUES}
        yield _gauge("queue_jobs", "Jobs waiting.", "queue", {name: it.count for name, it in queues.items()})
        waits = {name: oldest_wait(it).total_seconds() for name, it in queues.items()}
        yield _gauge("queue_oldest_seconds", "How long the oldest job has waited.", "queue", waits)
        failed = {name: it.failed_job_registry.get_job_count(cleanup=False) for name, it in queues.items()}
        yield _gauge("queue_failed_jobs", "Jobs that used up their retries.", "queue", failed)
        yield _gauge("workers", "Live workers.", "queue", {it: len(live_workers(self._redis, it)) for it in queues})

    def _limits(self) -> Metric:
        ends = dict.fromkeys(self._trackers, 0.0) | {
            it.tracker: it.until.timestamp() for it in reached_limits(self._redis)
        }
        return _gauge(
            "rate_limited_until_seconds", "When a reached rate limit ends (Unix time), or 0.", "tracker", ends
        )

    def _cases(self) -> Iterator[Metric]:
        tally = self._catalogue.tally()
        states = {str(it): tally.statuses[it] for it in (*Status, DELETED)} | {"unreadable": tally.unreadable}
        yield _gauge("gates", "Stored subjects.", "state", states)
        totals = tally.totals
        yield _gauge("debates", "Debates of stored subjects.", "outcome", {it: totals[it] for it in ENDINGS})
        tokens = {"input": totals["input_tokens"], "output": totals["output_tokens"]}
        yield _gauge("spend_tokens", "Tokens of completed debates.", "direction", tokens)
        yield GaugeMetricFamily("debatebot_spend_dollars", "Known cost of completed debates.", value=totals["dollars"])

    def _spent_today(self) -> Metric:
        dollars: dict[str, float] = dict.fromkeys(get_args(Kind), 0.0)
        for it in expenses(self._redis, [datetime.now(UTC).date()], debates=()):
            dollars[it.kind] += it.amount.dollars
        return _gauge("spend_today_dollars", "Known cost of every model call since midnight UTC.", "kind", dollars)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"debatebot_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
