"""How many debates one person may start in an hour."""

from datetime import UTC, datetime
from typing import cast

from redis import Redis

_HOUR = 3600

_CLAIM = """
local now, hour, most = tonumber(redis.call('time')[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
redis.call('zremrangebyscore', KEYS[1], '-inf', now - hour)
if not redis.call('zscore', KEYS[1], ARGV[1]) and redis.call('zcard', KEYS[1]) >= most then
    return redis.call('zrange', KEYS[1], -most, -most, 'withscores')[2] + hour
end
redis.call('zadd', KEYS[1], 'nx', now, ARGV[1])
redis.call('expire', KEYS[1], hour)
"""


def claim_debate(redis: Redis, person: str, request: str, most: int) -> datetime | None:
    """None if they may start it, or else when they next may. Claiming one request twice counts once."""
    free_at = cast(int | None, redis.eval(_CLAIM, 1, f"debatebot:spend:person:{person}", request, _HOUR, most))
    return None if free_at is None else datetime.fromtimestamp(free_at, UTC)
