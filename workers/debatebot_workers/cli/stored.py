"""The service's store, for a command that runs beside the service or without it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from redis import RedisError

from debatebot.core.base import DebatebotError
from debatebot.settings import Settings
from debatebot.store import Busy, Store, connect
from debatebot_workers.processes.local_redis import LocalRedis


@contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    """A local Redis that isn't running is started, and stopped again afterwards."""
    with ExitStack() as stack:
        if settings.redis_url:
            url = settings.redis_url.get_secret_value()
        else:
            url = stack.enter_context(LocalRedis(settings.debatebot_data_dir).running())
        try:
            yield Store(stack.enter_context(closing(connect(url))))
        except RedisError as error:
            which = "the Redis at REDIS_URL" if settings.redis_url else "the local Redis"
            raise DebatebotError(f"Can't use {which}: {error} The command is safe to run again.") from error
        except Busy as error:
            raise DebatebotError("A worker took over a record in use. The command is safe to run again.") from error


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
