"""The service on real processes, with ways to stop a debate at a stage and to find the process at work on it."""

import re
import threading
from collections import Counter
from contextlib import suppress

import httpx2
import psutil
from redis import RedisError

from debatebot.core.base import DebatebotError
from debatebot.queue import Queues
from debatebot_workers.processes.local_redis import LocalRedis
from debatebot_workers.sandbox.deployment import Deployment
from debatebot_workers.sandbox.github import GitHubStandIn
from debatebot_workers.sandbox.linear import LinearStandIn
from debatebot_workers.sandbox.sample import create_repository
from tests.support.conversation import GitHubPlace, LinearPlace

PATIENCE = 240  # seconds; less than the time between sweeps, which would hide a recovery that doesn't work
UP = "up --port 0 --workers 1"


class Trap:
    """Holds up whoever walks into it, until it is opened."""

    def __init__(self):
        self.sprung, self.opened = threading.Event(), threading.Event()

    def hold(self):
        self.sprung.set()
        self.opened.wait(2 * PATIENCE)


class Rig:
    """Stands in for `Bot`, so that threads read as they do in conversation tests."""

    def __init__(self, stack, folder, model, tracker="linear", commands=(UP,), config=""):
        self.tracker, self.trackers, self._unsent = tracker, {}, []
        self._variables = {"ANTHROPIC_API_KEY": "test-key", "ANTHROPIC_BASE_URL": model.url}
        self._family, self._traps, self._model_traps = set(), [], {}
        self.answered, self.held = Counter(), Counter()  # model calls, by (title, stage, voice)
        stack.callback(self._end_the_rest)
        if tracker == "linear":
            self.place = LinearPlace(self, model, stack.enter_context(LinearStandIn()))
            self.configure(debatebot_repo=create_repository(folder / "sample"))
        else:
            self.place = GitHubPlace(self, model, stack.enter_context(GitHubStandIn()), "app")
        if not commands[0].startswith("up"):
            self.own_redis = LocalRedis(folder / "apart")
            self.configure(redis_url=stack.enter_context(self.own_redis.running()))
        self._answer, model.answer = model.answer, self._answer_or_hold
        self.service = stack.enter_context(Deployment(folder, self._variables, config, commands))
        self.redis, self.queues = self.service.redis, Queues(self.service.redis)
        stack.callback(self.open_traps)
        self.until(lambda: self.redis.scard("rq:workers") >= 6 and self.redis.exists(f"debatebot:swept:{tracker}"))
        self.settle()

    def configure(self, **variables):
        self._variables |= {name.upper(): str(value) for name, value in variables.items()}

    def until(self, condition):
        """Carries webhooks meanwhile, and sends again those that were refused."""

        def is_met():
            self._unsent += self.place.stand_in.take_deliveries()
            with suppress(httpx2.HTTPError, DebatebotError):
                while self._unsent:
                    self.service.deliver(self.tracker, self._unsent[:1])
                    self._unsent.pop(0)
            with suppress(RedisError):
                return condition()

        self.service.wait_until(is_met, PATIENCE)

    def settle(self):
        def is_settled():
            was_idle = self.service.is_idle()
            self._unsent += self.place.stand_in.take_deliveries()
            return was_idle and not self._unsent

        self.until(is_settled)

    def ask(self, title):
        """Labels a new issue, and doesn't wait."""
        issue = self.place.new_issue(title=f"Case {title}.")
        self.place.stand_in.add_label(issue.issue, "needs-debate", by=self.place.maintainer)
        return issue

    def ask_and_hold(self, title, stage):
        """Returns once the debate is stuck at that stage. In a round, two voices have answered by then.

        At the "start" nothing is paid for yet: it is the fetch where there is one, and else the first model call.
        """
        if stage == "publishing":
            trap = self.trap_tracker(lambda request: b"## Debate Synthesis" in request.body)
        elif stage == "start" and self.tracker == "github":
            trap = self.trap_tracker(lambda request: "git-upload-pack" in request.path)
        else:
            trap = self.trap_model(title, stage)
        issue = self.ask(title)
        self.until(trap.sprung.is_set)
        if stage != "publishing":
            self.until(lambda: self._saved_turns() >= sum(key[0] == title for key in list(self.answered)))
        return issue, trap

    def trap_model(self, title, stage):
        self._traps.append(trap := Trap())
        self._model_traps[title, stage] = trap
        return trap

    def trap_tracker(self, matches):
        """The first such request takes effect, but its answer is held up."""
        self._traps.append(trap := Trap())
        respond = self.place.stand_in.respond

        def respond_late(request):
            response = respond(request)
            if not trap.sprung.is_set() and matches(request):
                trap.hold()
            return response

        self.place.stand_in.respond = respond_late
        return trap

    def open_traps(self):
        self.family()
        for trap in self._traps:
            trap.opened.set()

    def _answer_or_hold(self, call):
        title = re.search(r"Case (.+?)\.", call.shared + call.prompt)
        voice = re.search(r"^You are the (\w+)", call.prompt, re.MULTILINE)
        stage = {"PanelMerge": "merge", "PanelSynthesis": "synthesis"}.get(
            call.schema_name, "Round 2" if "This is Round 2" in call.prompt else "Round 1"
        )
        key = (title and title[1], stage, voice and voice[1])
        at_start = self._model_traps.get((key[0], "start"))
        trap = at_start or self._model_traps.get(key[:2])
        has_answered = sum(it[:2] == key[:2] for it in list(self.answered))
        is_early = not at_start and stage.startswith("Round") and has_answered < 2
        if trap and not trap.opened.is_set() and not is_early:
            self.held[key] += 1
            trap.hold()
        else:
            self.answered[key] += 1
        return self._answer(call)

    def _saved_turns(self):
        saved = [turn for key in self.redis.scan_iter("debatebot:scratch:*") for turn in self.redis.hvals(key)]
        return sum(b'"voice":' in turn for turn in saved)

    def family(self):
        """Every process that this test has started, also those whose parent has since died."""
        for root in [*self._family, *(psutil.Process(it.pid) for it in self.service.processes)]:
            with suppress(psutil.NoSuchProcess):
                self._family |= {root, *root.children(recursive=True)}
        return {it.pid: it for it in self._family if is_alive(it)}

    def busy_worker(self, queue, text=""):
        """The worker of the oldest running job whose description has that text."""
        jobs = map(queue.fetch_job, queue.started_job_registry.get_job_ids(cleanup=False))
        job = min((it for it in jobs if it and it.started_at and text in it.description), key=lambda it: it.started_at)
        return self.family()[int(self.redis.hget(f"rq:worker:{job.worker_name}", "pid"))]

    def receiver(self):
        children = psutil.Process(self.service.processes[0].pid).children()
        (receiver,) = filter(_is_listening, children)
        return receiver

    def kill_command(self, process):
        self.family()
        self.service.processes.remove(process)
        process.kill()
        process.wait()

    def _end_the_rest(self):
        for process in self._family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _is_listening(process):
    try:
        return any(it.status == psutil.CONN_LISTEN for it in process.net_connections())
    except psutil.NoSuchProcess:  # it ended after it was listed
        return False


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
