"""Which workers to run."""

from contextlib import closing
from functools import partial

from debatebot.queue import DEBATES, RECONCILE
from debatebot.settings import Settings
from debatebot.trackers.registry import Clients, webhooks
from debatebot_workers.jobs.policies import operator_voices
from debatebot_workers.models import check_models, preload
from debatebot_workers.processes.supervisor import Task
from debatebot_workers.processes.worker import work
from debatebot_workers.protocols.registry import find_protocol


def prepare(settings: Settings) -> None:
    """Checks the settings, and imports the clients now, or each forked job would do it again."""
    with closing(Clients(settings)) as clients:
        for name in webhooks(settings):
            clients.tracker(name)
    operator_voices(settings)
    find_protocol(settings.config.policy.protocol)
    check_models(settings)
    preload(settings)


def workers(debaters: int, redis_url: str, settings: Settings) -> list[Task]:
    queues = [DEBATES] * debaters + [RECONCILE] * max(2, debaters // 4)
    return [partial(work, queue, redis_url, settings) for queue in queues]
