"""The model and the trackers answer badly. Linear's faults are in tests/conversations/test_mishaps.py."""

import time
from collections import Counter
from datetime import timedelta
from types import SimpleNamespace

import pytest

from debatebot.trackers.base import TrackerError
from debatebot.trackers.linear import webhook
from debatebot_workers.models import failures
from debatebot_workers.sandbox.model import HttpError, Overloaded, Refusal, StreamCut
from tests.support.seeding import finish_debate, seed_record

PASSING = [StreamCut(), StreamCut(cleanly=True), Overloaded(), HttpError(429), HttpError(529), HttpError(502)]
LASTING = {
    "breaking off": StreamCut(),
    "rate limit": HttpError(429),
    "overloaded": HttpError(529),
    "API failed": HttpError(500),
    "declined": Refusal(),
}


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch, tracker_pauses):
    monkeypatch.setattr(failures, "PAUSES", (0, 0, 0))


def asked_twice(calls):
    return [request for request, times in Counter((it.system, it.prompt) for it in calls).items() if times > 1]


def test_a_debate_outlasts_a_passing_fault_on_each_call(linear, model):
    answer, faults, tried, finished = model.answer, PASSING * 2, set(), []

    def fail_once(call):
        if call.prompt not in tried:
            tried.add(call.prompt)
            return faults.pop()
        finished.append(call)
        return answer(call)

    model.answer = fail_once
    issue = linear.new_issue()
    issue.label()

    assert len(faults) <= len(PASSING)
    assert (issue.labels, len(issue.records)) == ({"debate:blocked"}, 1)
    assert "3 of 4" not in issue.record
    assert asked_twice(finished) == []


def test_a_lasting_fault_fails_shut_with_its_cause_and_a_retry_pays_only_for_the_rest(linear, model):
    answer, finished = model.answer, []

    def healthy(call):
        finished.append(call)
        return answer(call)

    issue = linear.new_issue()
    for cause, fault in LASTING.items():
        model.answer = lambda call, fault=fault: healthy(call) if "You are the Security" in call.prompt else fault
        issue.reply("/debate")
        assert (issue.labels, issue.records) == ({"debate:failed"}, [])
        assert cause in issue.last_bot_comment
        assert "/debate" in issue.last_bot_comment

    model.answer = healthy
    issue.reply("/debate")
    assert (issue.labels, len(issue.records)) == ({"debate:blocked"}, 1)
    assert asked_twice(finished) == []


@pytest.mark.parametrize("fault", ["secondary_limit", "server_error", "lost_reply"])
def test_a_fault_at_github_on_each_kind_of_call_costs_no_second_record_and_no_model_call(github, fault):
    pull = github.new_issue()
    pull.label(debates=False)
    seed_record(pull)
    github.bot.work([github.bot.services.queues.debates])

    for operation in ("pulls/get", "issues/create-comment", "issues/update-comment", "issues/add-labels"):
        github.stand_in.fail_next(operation, fault)
    github.bot.settle(faults=True)

    assert (pull.labels, pull.check.state, len(pull.records)) == ({"debate:blocked"}, "failure", 1)
    assert github.model.calls == []


def test_a_tracker_that_says_no_is_not_asked_again(linear):
    linear.bot.configure(linear_api_key="revoked")
    reconciles = linear.bot.services.queues.reconciles
    linear.stand_in.add_label(linear.new_issue().issue, "needs-debate")
    linear.bot.deliver(linear.bot.take_deliveries())

    (error,) = linear.bot.work([reconciles])

    assert isinstance(error, TrackerError)
    assert "LINEAR_API_KEY" in str(error)
    assert (reconciles.scheduled_job_registry.count, reconciles.failed_job_registry.count) == (0, 1)


def test_a_label_that_is_forbidden_is_explained_once_on_the_thread(github):
    pull = github.new_issue()
    github.stand_in.fail_next("issues/add-labels", "forbidden", times=100)
    pull.label(debates=False, faults=True)
    finish_debate(pull, faults=True)

    assert sum("update the gate" in comment.body for comment in pull.bot_comments) == 1
    assert (pull.check.state, len(pull.records)) == ("failure", 1)


def test_the_same_delivery_after_a_second_a_minute_and_an_hour_starts_one_debate(tracker, monkeypatch):
    issue, bot = tracker.new_issue(), tracker.bot
    issue.label(debates=False)
    first = bot.sent[:]

    def deliver_again_after(seconds):
        tracker.stand_in.let_time_pass(timedelta(seconds=seconds))
        monkeypatch.setattr(webhook, "time", SimpleNamespace(time=lambda: time.time() + seconds))
        for key in bot.redis.scan_iter("debatebot:*"):
            if 0 <= bot.redis.ttl(key) <= seconds:
                bot.redis.delete(key)
        bot.deliver(first)

    deliver_again_after(1)
    finish_debate(issue)
    for seconds in (60, 3600):
        deliver_again_after(seconds)
        bot.settle()

    assert (issue.labels, len(issue.records)) == ({"debate:blocked"}, 1)
    assert tracker.model.calls == []
