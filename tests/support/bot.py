"""The whole service inside the test process: the real receiver, real Redis and real RQ workers, run on demand."""

import asyncio
import logging
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice

import anyio.to_thread
import uvicorn
from fastapi.testclient import TestClient
from rq import Queue, SimpleWorker
from rq.executions import Execution
from rq.serializers import JSONSerializer
from rq.timeouts import BaseDeathPenalty
from rq.utils import now

from debatebot.config import Config
from debatebot.settings import Settings
from debatebot.web.app import create_app
from debatebot_workers.jobs import entry
from debatebot_workers.jobs.services import Services
from debatebot_workers.processes.receiver import address, listen

logging.getLogger("rq.worker").setLevel(logging.WARNING)


class _NoTimeLimit(BaseDeathPenalty):
    """RQ's own needs the main thread, or a thread for each job."""

    def setup_death_penalty(self):
        pass

    cancel_death_penalty = setup_death_penalty


class _Worker(SimpleWorker):
    """Runs, retries and fails jobs as any worker does, but leaves no record of itself or its runs in Redis."""

    death_penalty_class = _NoTimeLimit

    def heartbeat(self, *_, **__):
        pass

    set_state = heartbeat

    def prepare_execution(self, job):
        return Execution(job.id, job.id, self.connection)

    def handle_execution_ended(self, job, *_):
        job.ended_at = now()

    def handle_job_success(self, job, **_):
        assert job.result_ttl == 0
        self.connection.delete(job.key)

    def drain(self, most):
        take = partial(Queue.dequeue_any, self.queues, None, self.connection, serializer=JSONSerializer)
        for job, queue in islice(iter(take, None), most):
            self.execute_job(job, queue)


def _post(app, path, delivery):
    """Straight to the application, in this thread and with no event loop. Returns the status and the body."""
    said = []

    async def receive():
        return {"type": "http.request", "body": delivery.body}

    async def send(message):
        said.append(message)

    headers = [(name.lower().encode(), value.encode()) for name, value in delivery.headers.items()]
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}
    with suppress(StopIteration):
        app(scope, receive, send).send(None)
        raise AssertionError("The receiver waited for an event loop.")
    return said[0]["status"], said[1]["body"]


async def run_sync(work, *arguments, usually=anyio.to_thread.run_sync, **options):
    """Stands in for anyio's, since `_post` has no event loop from which to hand work to a thread."""
    return await usually(work, *arguments, **options) if asyncio._get_running_loop() else work(*arguments)


def _unpaced(settings):
    """Tests write faster than GitHub allows, unless they set a pace."""
    github = settings.config.github
    if "writes_per_minute" not in github.model_fields_set:
        github = github.model_copy(update={"writes_per_minute": 100_000})
    return settings.model_copy(update={"config": settings.config.model_copy(update={"github": github})})


class Bot:
    def __init__(self, redis, data_dir):
        self.redis = redis
        self._values = {"debatebot_data_dir": data_dir}
        self.trackers = {}  # stand-ins, by name
        self.sent = []  # (tracker, delivery), all that were ever delivered
        self._clients = ExitStack()
        self.configure()
        self.redis.flushall()

    def configure(self, config=None, **variables):
        """As a restart with new settings would."""
        self._values |= variables | ({} if config is None else {"config": Config.model_validate(config)})
        self.settings = _unpaced(Settings(**self._values))
        self.services = Services.using(self.redis, self.settings)
        self._app = self._client = None

    @property
    def app(self):
        self._app = self._app or create_app(self.settings, self.redis)
        return self._app

    @property
    def client(self):
        """Entered, or it would start a thread and an event loop for each request."""
        self._client = self._client or self._clients.enter_context(TestClient(self.app))
        return self._client

    def close(self):
        self._clients.close()

    @contextmanager
    def serving(self):
        """The receiver on a port of its own. Yields its address. It stops, and frees the port, in its own time."""
        server = uvicorn.Server(uvicorn.Config(create_app(self.settings, self.redis), log_config=None))
        url = address(listener := listen("127.0.0.1", 0))
        threading.Thread(target=server.run, args=([listener],)).start()
        try:
            yield url
        finally:
            server.should_exit = True

    def take_deliveries(self):
        return [(name, it) for name, stand_in in self.trackers.items() for it in stand_in.take_deliveries()]

    def deliver(self, deliveries):
        for tracker, delivery in deliveries:
            status, body = _post(self.app, f"/webhooks/{tracker}", delivery)
            assert status == 200, body
            self.sent.append((tracker, delivery))

    def settle(self, debates=True, faults=False):
        """Delivers and works until nothing is left. With `faults`, jobs may fail, and are retried without a wait."""
        queues = [
            self.services.queues.reconciles,
            self.services.queues.short,
            *[self.services.queues.debates] * debates,
        ]
        for _ in range(50):
            self.deliver(self.take_deliveries())
            for queue in queues if faults else ():
                for job_id in queue.scheduled_job_registry.get_job_ids():
                    queue.scheduled_job_registry.requeue(job_id)
            if not self.redis.exists(*(queue.key for queue in queues)):
                return
            errors = self.work(queues)
            if errors and not faults:
                raise errors[0]
        raise AssertionError("The bot keeps making work for itself.")

    def let_time_pass(self):
        """Runs what was scheduled for later."""
        self.settle()
        queue = self.services.queues.debates
        for job_id in queue.scheduled_job_registry.get_job_ids():
            queue.scheduled_job_registry.requeue(job_id)
        self.settle()

    def reconcile_now(self):
        """For the stand-in model to call in mid-debate, as a reply worker would be running alongside."""
        self.deliver(self.take_deliveries())
        assert self.work([self.services.queues.reconciles]) == []

    def work(self, queues, most=None):
        errors = []
        entry.services.set(self.services)
        worker = _Worker(
            queues,
            serializer=JSONSerializer,
            prepare_for_work=False,
            exception_handlers=[lambda job, kind, error, traceback: errors.append(error)],
        )
        worker.drain(most)
        return errors
