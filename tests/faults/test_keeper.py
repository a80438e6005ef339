"""The keeper counts its looks rather than seconds, so these needn't wait."""

from datetime import timedelta

import pytest
from redis import RedisError
from rq import Queue
from rq.executions import Execution

from debatebot.core.subject import Person, SubjectRef
from debatebot.queue import Queues
from debatebot.trackers.base import Event
from debatebot_workers.processes import recovery
from debatebot_workers.processes.keeper import Keeper
from debatebot_workers.processes.queue_order import Place, in_turn
from debatebot_workers.processes.recovery import SILENT_LOOKS, Recovery
from tests.support.seeding import finish_debate

REF = SubjectRef(tracker="linear", id="1")
MAINTAINER = Person(id="1", name="maintainer")


@pytest.fixture
def queues(bot):
    return bot.services.queues


@pytest.fixture
def debates(queues):
    for name in ("first", "second"):
        queues.debate(REF, name, 60)
    return queues.debates


def take(queue):
    """As a worker does, up to the moment before it begins."""
    job, _ = Queue.dequeue_any([queue], None, queue.connection, serializer=queue.serializer)
    return job


def begin(queue):
    job = take(queue)
    with queue.connection.pipeline() as together:
        execution = Execution.create(job, 60, together)
        job.prepare_for_execution("a worker", together)
        together.lrem(queue.intermediate_queue_key, 1, job.id)
        together.execute()
    return execution


def down(queue):
    raise RedisError


def watch(*lookers, times=SILENT_LOOKS + 1):
    for _ in range(times):
        for looker in lookers:
            looker.look()


@pytest.mark.parametrize("die_after", [take, begin])
def test_a_dead_workers_job_goes_to_the_front_once_whatever_locks_it_left(debates, die_after):
    die_after(debates)
    debates.acquire_maintenance_lock()
    debates.connection.set(debates.started_job_registry.cleanup_lock_key, 1)

    watch(Recovery(debates), Recovery(debates), times=3 * SILENT_LOOKS)

    assert debates.job_ids == ["debate-first", "debate-second"]


def test_neither_a_job_that_beats_nor_one_that_waits_is_taken_for_dead(debates):
    execution, looker = begin(debates), Recovery(debates)
    for beat in range(5):
        debates.connection.zadd(debates.started_job_registry.key, {execution.composite_key: beat})
        watch(looker, times=SILENT_LOOKS)

    assert debates.job_ids == ["debate-second"]


def test_after_an_outage_a_job_has_its_full_time_to_show_life(debates, monkeypatch):
    begin(debates)
    watch(looker := Recovery(debates), times=SILENT_LOOKS)
    with monkeypatch.context() as outage:
        outage.setattr(recovery, "_pulses", down)
        with pytest.raises(RedisError):
            looker.look()
    watch(looker, times=SILENT_LOOKS)

    assert debates.job_ids == ["debate-second"]


def test_a_job_for_later_is_queued_once_when_its_time_has_come(queues):
    queues.promises(REF, "due", 0)
    queues.promises(REF, "not yet", 600)

    watch(Recovery(queues.debates), Recovery(queues.debates), times=2)

    assert [job.args[1] for job in queues.debates.jobs] == ["due"]


def test_a_debate_whose_job_has_no_tries_left_is_shown_as_failed_without_a_sweep(linear, queues, monkeypatch):
    monkeypatch.setattr(Queues, "sweep", lambda *_, **__: None)
    issue, keeper = linear.new_issue(), Keeper(queues, timedelta(minutes=5))
    issue.label(debates=False)

    while queues.debates.count:
        begin(queues.debates)
        watch(keeper)
    linear.bot.settle()

    assert issue.labels == {"debate:failed"}
    assert "/debate" in issue.last_bot_comment


def test_two_machines_sweep_once_at_start_up_and_once_each_period(linear, queues):
    keepers = [Keeper(queues, timedelta(minutes=5)) for _ in range(2)]
    for period in (1, 2):
        for _ in range(2):
            watch(*keepers, times=2)
            linear.bot.settle()
        assert linear.bot.redis.ttl("debatebot:swept") in range(200, 301)
        assert linear.stand_in.calls.count("issues") == period
        linear.bot.redis.delete("debatebot:swept")


def test_a_sweep_starts_as_soon_as_redis_is_back(linear, queues, monkeypatch):
    watch(keeper := Keeper(queues, timedelta(minutes=5)), times=1)
    linear.bot.settle()
    issue = linear.new_issue()
    linear.stand_in.add_label(issue.issue, "needs-debate", by=linear.maintainer)
    linear.stand_in.take_deliveries()
    with monkeypatch.context() as outage:
        outage.setattr(recovery, "_pulses", down)
        with pytest.raises(RedisError):
            keeper.look()

    keeper.look()
    finish_debate(issue)

    assert issue.labels == {"debate:blocked"}


def test_teams_and_repositories_take_turns_behind_an_interrupted_debate(linear, github, queues):
    payments = linear.stand_in.add_team("PAY", "Payments")
    threads = [linear.new_issue() for _ in range(4)] + [linear.new_issue(team=payments) for _ in range(2)]
    for thread in (*threads, github.new_issue()):
        thread.label(debates=False)
    begin(queues.debates)
    keeper = Keeper(queues, timedelta(minutes=5))

    def order():
        cases = (linear.bot.services.store.load(SubjectRef(**job.args[0])) for job in queues.debates.jobs)
        return " ".join(case.subject.name for case in cases)

    keeper.look()
    assert order() == "PAY-1 acme/shop#1 ENG-2 PAY-2 ENG-3 ENG-4"

    watch(keeper)  # ENG-1's worker has died
    assert order() == "ENG-1 PAY-1 acme/shop#1 ENG-2 PAY-2 ENG-3 ENG-4"


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_no_team_waits_for_more_than_one_debate_of_each_other_team(workers):
    waiting = [Place(f"{team}{n}", team) for team in "abc" for n in range(12)]
    running, started = [], []
    while waiting:
        waiting = in_turn(waiting, running)
        started.append(waiting.pop(0).team)
        running = [*running, started[-1]][-workers:]

    assert all(set(started[n : n + 3]) == set("abc") for n in range(0, 36, 3))


def test_hints_join_one_that_waits_but_never_one_that_has_begun(queues):
    hint, echo = Event(subject=REF), Event(subject=REF, actor=Person(id="2", name="debatebot", is_bot=True))
    for event in (hint, echo, hint):
        queues.reconcile(event)
    assert queues.reconciles.count == 1

    queues.begin(Event(**take(queues.reconciles).args[0]))
    queues.reconcile(hint)
    assert queues.reconciles.count == 1


def test_an_event_that_carries_news_never_joins_a_hint(queues):
    for news in ({}, {"deleted": True}, {"left_state": "1"}, {"actor": MAINTAINER}):
        queues.reconcile(Event(subject=REF, **news))

    assert queues.reconciles.count == 4


def test_a_reply_goes_ahead_of_labels_and_hints(queues):
    label = Event(subject=REF, actor=MAINTAINER, request_label="needs-debate")
    reply = Event(subject=REF, actor=MAINTAINER)
    for event in (label, Event(subject=REF), reply):
        queues.reconcile(event)

    assert [Event(**job.args[0]) for job in queues.reconciles.jobs] == [
        Event(subject=REF, actor=MAINTAINER, may_merge=True),
        label,
        Event(subject=REF, may_merge=True),
    ]
