"""When each tracker was last heard from, so that a broken webhook can be told from a quiet day."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast

from redis import Redis, RedisError


@dataclass(frozen=True)
class LastDelivery:
    accepted_at: datetime | None = None  # its signature was right, whether or not it called for any work
    refused_at: datetime | None = None  # its signature was wrong, missing or too old


def last_delivery(redis: Redis, tracker: str) -> LastDelivery:
    stored = cast(dict[bytes, bytes], redis.hgetall(_key(tracker)))
    times = {name.decode(): datetime.fromisoformat(value.decode()) for name, value in stored.items()}
    return LastDelivery(times.get("accepted_at"), times.get("refused_at"))


def note_delivery(redis: Redis, tracker: str, at: datetime, *, accepted: bool) -> None:
    redis.hset(_key(tracker), "accepted_at" if accepted else "refused_at", at.isoformat())


class DeliveryNotes:
    """The receiver's side. Each write waits for the disk, so a flood of deliveries makes only one a second."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._next: dict[tuple[str, bool], float] = {}

    def is_due(self, tracker: str, *, accepted: bool) -> bool:
        """True once a second, for each tracker and outcome."""
        if time.monotonic() < self._next.get((tracker, accepted), 0):
            return False
        self._next[tracker, accepted] = time.monotonic() + 1
        return True

    def write(self, tracker: str, *, accepted: bool) -> None:
        with suppress(RedisError):
            note_delivery(self._redis, tracker, datetime.now(UTC), accepted=accepted)


def _key(tracker: str) -> str:
    return f"debatebot:deliveries:{tracker}"
