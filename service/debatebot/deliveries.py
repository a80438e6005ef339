"""When each tracker was last heard from, so that a broken webhook can be told from a quiet day."""

from dataclasses import dataclass
from datetime import datetime
from typing import cast

from redis import Redis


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


def _key(tracker: str) -> str:
    return f"debatebot:deliveries:{tracker}"
