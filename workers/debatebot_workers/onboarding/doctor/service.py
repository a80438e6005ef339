"""Checks the running service: Redis, the workers, and whether webhooks get through."""

from contextlib import closing
from datetime import UTC, datetime
from typing import Any, cast

import httpx2
from redis import AuthenticationError, Redis, RedisError, ResponseError

from debatebot.operations.deliveries import last_delivery
from debatebot.operations.health import live_workers
from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import connect
from debatebot.tls import tls_context
from debatebot.trackers.rate_limits import reached_limits
from debatebot_workers.onboarding.doctor.findings import Finding, Findings, attempt, fail, ok, warn
from debatebot_workers.processes.local_redis import LocalRedis

_NO_EVICTION = "Set `maxmemory-policy noeviction`."
_LIMIT_ADVICE = (
    "Work waits, and then resumes by itself. If this recurs, give debatebot a credential that nothing else uses."
)


def check_service(settings: Settings) -> Findings:
    yield from attempt(_check_redis(settings))
    if settings.debatebot_public_url:
        yield _check_address(settings.debatebot_public_url)


def _check_redis(settings: Settings) -> Findings:
    if settings.redis_url:
        name, url = "The Redis at REDIS_URL", settings.redis_url.get_secret_value()
    else:
        name, local = "The local Redis", LocalRedis(settings.debatebot_data_dir)
        if not local.answers():
            fix = "Run `debatebot up` in this folder, and leave it running. If it runs elsewhere, set REDIS_URL."
            yield fail("debatebot is not running here, so Redis, workers and deliveries can't be checked.", fix)
            return
        url = local.url
    try:
        with closing(connect(url)) as redis:
            redis.ping()
            yield ok(f"{name} answers.")
            yield from _check_durability(redis)
            yield from _check_workers(redis)
            yield from (warn(str(limit), _LIMIT_ADVICE) for limit in reached_limits(redis))
            trackers = {"Linear": settings.has_linear, "GitHub": settings.has_github}
            yield from (_check_delivery(redis, tracker) for tracker, is_used in trackers.items() if is_used)
    except AuthenticationError:
        yield fail(f"{name} refused our password.", "Write it as redis://:PASSWORD@host:6379/0.")
    except RedisError as error:
        yield fail(f"{name} can't be used: {error}", "Start it, or correct REDIS_URL.")


def _check_durability(redis: Redis) -> Findings:
    """Prefers INFO, because managed servers forbid CONFIG."""
    try:
        info = redis.info()
    except ResponseError:
        info = {}
    yield _check_persistence(redis, info)
    policy = info.get("maxmemory_policy")
    if policy is None:
        yield warn("Redis doesn't say whether it evicts keys.", _NO_EVICTION)
    elif policy == "noeviction":
        yield ok("Redis evicts nothing.")
    elif info.get("maxmemory"):
        yield fail(f"Redis drops records and jobs when it is full ({policy}).", _NO_EVICTION)
    else:
        yield warn(f"Redis will drop records and jobs if it is given a memory limit ({policy}).", _NO_EVICTION)
    if info.get("role") == "slave":
        yield fail("This Redis is a replica.", "Point REDIS_URL at the primary.")


def _check_persistence(redis: Redis, info: dict[str, Any]) -> Finding:
    fix = "Set `appendonly yes` and `appendfsync always`."
    if "aof_enabled" not in info:
        return warn("Redis doesn't say whether it writes to disk.", fix)
    if not info["aof_enabled"]:
        return fail("Redis keeps no append-only file, so a restart can lose decisions.", fix)
    if info.get("aof_last_write_status") == "err":
        return fail("Redis can't write to its disk.", "Free some space there, and read its log.")
    try:
        sync = cast("dict[str, str]", redis.config_get("appendfsync")).get("appendfsync")
    except ResponseError:
        sync = None
    if sync is None:
        return ok("Redis keeps an append-only file. It doesn't say how often that is synced.")
    if sync != "always":
        return warn(f"A power cut can lose Redis's latest changes (appendfsync {sync}).", "Set `appendfsync always`.")
    return ok("Redis writes every change to disk.")


def _check_workers(redis: Redis) -> Findings:
    queues = Queues(redis)
    for queue in (queues.debates, queues.reconciles):
        if live := len(live_workers(redis, queue.name)):
            yield ok(f"Workers on the {queue.name} queue: {live}. Jobs waiting: {queue.count}.")
        else:
            yield fail(f"No worker is on the {queue.name} queue.", "Run `debatebot up` or `debatebot work`.")


def _check_delivery(redis: Redis, tracker: str) -> Finding:
    last = last_delivery(redis, tracker.lower())
    if last.refused_at and not (last.accepted_at and last.accepted_at >= last.refused_at):
        return fail(
            f"The last delivery for {tracker} was refused, {_ago(last.refused_at)}.",
            f"Make {tracker.upper()}_WEBHOOK_SECRET the webhook's secret, restart debatebot, and check the clock. "
            "Then comment on an issue, to send another.",
        )
    if last.accepted_at:
        return ok(f"The last delivery from {tracker} was accepted, {_ago(last.accepted_at)}.")
    return warn(f"{tracker} has delivered nothing yet.", "Comment on any issue there, then run this again.")


def _ago(then: datetime) -> str:
    seconds = max(0, (datetime.now(UTC) - then).total_seconds())
    units = (("days", 86_400), ("hours", 3600), ("minutes", 60))
    return next((f"{seconds // size:.0f} {unit} ago" for unit, size in units if seconds >= 2 * size), "just now")


def _check_address(url: str) -> Finding:
    """A proxy may forward only the webhooks' paths, so this GETs one. The receiver answers that it takes only POST."""
    fix = (
        "Run `debatebot up`, and the tunnel or proxy to it. If the address has changed, run `debatebot init --url NEW`."
    )
    try:
        response = httpx2.get(f"{url}/webhooks/linear", timeout=10, verify=tls_context())
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return fail(f"{url} can't be reached from here ({str(error) or type(error).__name__}).", fix)
    if response.status_code == httpx2.codes.METHOD_NOT_ALLOWED and "POST" in response.headers.get("allow", ""):
        return ok(f"{url} reaches the receiver.")
    return fail(f"Something other than the receiver answers at {url} (HTTP {response.status_code}).", fix)
