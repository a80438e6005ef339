"""Keeps all workers, on any machine, within what a tracker allows each of our credentials."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast

from redis import Redis

from debatebot.trackers.base import RateLimited

log = logging.getLogger(__name__)

_REACHED = "debatebot:rate-limits"  # credentials, by when their limit ends
_NAMES = {"github": "GitHub", "linear": "Linear"}
_UNSTATED_SECONDS = 60.0
_WORTH_WAITING = 3.0  # for longer than this, a job gives up its worker

# The key lives for as many milliseconds as the writes so far are ahead of the pace.
_TAKE_SLOT = """
local ahead = math.max(redis.call('pttl', KEYS[1]), 0) + ARGV[1]
redis.call('set', KEYS[1], 1, 'px', ahead)
return ahead
"""


@dataclass(frozen=True)
class Limit:
    """A rate limit that has been reached."""

    tracker: str
    account: str  # where the App is installed; empty for a key or a token
    until: datetime

    def __str__(self) -> str:
        whose = f" for {self.account}" if self.account else ""
        return f"{_NAMES[self.tracker]}'s rate limit{whose} is reached, until {self.until:%H:%M:%S} UTC."


def reached_limits(redis: Redis) -> list[Limit]:
    found = cast(list[tuple[bytes, float]], redis.zrangebyscore(_REACHED, time.time(), "+inf", withscores=True))
    return [_limit(credential.decode(), until) for credential, until in found]


class Throttle:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.requests: Counter[str] = Counter()  # sent through this, by tracker

    @contextmanager
    def request(self, tracker: str, account: str = "", per_minute: int | None = None) -> Iterator[None]:
        """Around one request. None is sent while a limit lasts, and those that give `per_minute` share that pace."""
        credential = f"{tracker}:{account}"
        self._await_end_of_limit(credential)
        if per_minute:
            self._await_slot(credential, per_minute)
        self.requests[tracker] += 1
        try:
            yield
        except RateLimited as error:
            error.retry_after = _UNSTATED_SECONDS if error.retry_after is None else error.retry_after
            until = time.time() + error.retry_after
            self._redis.zadd(_REACHED, {credential: until}, gt=True)
            log.warning("%s Its jobs wait, and none is lost.", _limit(credential, until))
            raise

    def _await_end_of_limit(self, credential: str) -> None:
        until = self._redis.zscore(_REACHED, credential) or 0
        if (seconds := until - time.time()) > _WORTH_WAITING:
            raise RateLimited(str(_limit(credential, until)), seconds)
        if seconds > 0:
            time.sleep(seconds)

    def _await_slot(self, credential: str, per_minute: int) -> None:
        """A quarter may go at once, so that a reply is answered with no pause. The rest are spread over the minute."""
        at_once = per_minute // 4
        gap = -(-60_000 // (per_minute - at_once))
        ahead = cast(int, self._redis.eval(_TAKE_SLOT, 1, f"debatebot:pace:{credential}", str(gap)))
        if (excess := ahead - max(at_once, 1) * gap) > 0:
            time.sleep(excess / 1000)


def _limit(credential: str, until: float) -> Limit:
    tracker, _, account = credential.partition(":")
    return Limit(tracker, account, datetime.fromtimestamp(until, UTC))
