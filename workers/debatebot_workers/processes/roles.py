"""The three ways to run the service. The receiver alone never imports the workers, nor they the web app."""

import logging
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from redis import RedisError

from debatebot.core.base import DebatebotError
from debatebot.logs import start_logging
from debatebot.settings import Settings, load_settings
from debatebot.store import connect
from debatebot.trackers.registry import webhooks
from debatebot_workers.processes.local_redis import LocalRedis
from debatebot_workers.processes.slot import Task
from debatebot_workers.processes.supervisor import Supervisor

log = logging.getLogger(__name__)


def run_everything(host: str, port: int, debaters: int) -> None:
    from debatebot_workers.processes import pool, receiver

    settings = _start()
    pool.prepare(settings)
    with receiver.listen(host, port) as listener, _redis(settings, must_answer=True) as (url, revive):
        receiver.announce(listener, settings)
        receive = partial(receiver.receive, listener, url, settings)
        groups = [
            [task if task is receive else partial(_without, listener, task) for task in group]
            for group in pool.task_groups(debaters, url, settings, [receive])
        ]
        Supervisor(groups, revive).run_until_stopped()


def run_receiver(host: str, port: int) -> None:
    from debatebot_workers.processes import receiver

    settings = _start()
    # Without Redis it still starts, and answers 503 so that the tracker sends the delivery again.
    with receiver.listen(host, port) as listener, _redis(settings, must_answer=False) as (url, _):
        receiver.announce(listener, settings)
        receiver.receive(listener, url, settings)


def run_workers(debaters: int) -> None:
    from debatebot_workers.processes import pool

    settings = _start()
    pool.prepare(settings)
    with _redis(settings, must_answer=True) as (url, revive):
        log.info("Working on up to %d debates at once.", debaters)
        Supervisor(pool.task_groups(debaters, url, settings), revive).run_until_stopped()


def _without(listener: socket.socket, task: Task) -> None:
    """A worker that outlives a killed supervisor must not keep the port from the next one."""
    listener.close()
    task()


def _start() -> Settings:
    start_logging()
    settings = load_settings()
    webhooks(settings)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # unwind, so that a Redis of ours is stopped too
    return settings


@contextmanager
def _redis(settings: Settings, must_answer: bool) -> Iterator[tuple[str, Callable[[], None] | None]]:
    """Its URL, and a way to start it again if it is ours."""
    if settings.redis_url is None:
        local = LocalRedis(settings.debatebot_data_dir)
        with local.running() as url:
            log.info("REDIS_URL is not set, so records are kept under %s.", settings.debatebot_data_dir)
            yield url, local.start
        return
    url = settings.redis_url.get_secret_value()
    try:
        with closing(connect(url)) as redis:
            redis.ping()
    except RedisError as error:
        if must_answer:
            raise DebatebotError(f"Can't reach the Redis at REDIS_URL: {error}") from error
        log.warning("Can't reach the Redis at REDIS_URL yet: %s", error)
    yield url, None
