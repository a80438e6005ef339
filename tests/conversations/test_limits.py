import threading

import pytest

from debatebot_workers.jobs import long_job
from debatebot_workers.sandbox.model import HttpError
from debatebot_workers.scan import PinnedCodebase, changes, source
from debatebot_workers.scan.visible_text import LONGEST_SUBJECT


def lasting_keys(bot):
    return {key.decode() for key in bot.redis.scan_iter("debatebot:*") if bot.redis.ttl(key) == -1}


def test_a_subject_over_the_limit_is_refused_before_any_call(linear, model):
    issue = linear.debated_issue(description="x" * (LONGEST_SUBJECT + 1))
    assert (issue.labels, model.calls) == ({"debate:failed"}, [])
    assert "has 500,001 characters, and the most that can be debated is 500,000" in issue.last_bot_comment


def test_of_a_long_thread_the_end_is_read_and_the_cut_is_disclosed(linear, model):
    issue = linear.new_issue()
    for n in range(30):
        issue.write(f"Remark {n}: " + "and so on " * 100)
    issue.label("needs-debate:solo")

    assert "Remark 29:" in model.calls[0].shared
    assert "Remark 0:" not in model.calls[0].shared
    assert any("Too long to read in full: the discussion" in it.body for it in issue.bot_comments)


@pytest.mark.parametrize(
    ("module", "limit", "refusal"),
    [(source, "MOST_FILES", "the most that can be scanned is 1."), (changes, "MOST_CHANGED_FILES", "Check its base")],
)
def test_a_repository_or_a_diff_over_its_limit_is_refused(github, model, monkeypatch, module, limit, refusal):
    monkeypatch.setattr(module, limit, 1)
    pull = github.debated_issue(files={"a.py": "a = 1\n", "b.py": "b = 2\n"})
    assert (pull.labels, model.calls) == ({"debate:failed"}, [])
    assert refusal in pull.last_bot_comment


def test_a_cancelled_debate_frees_its_worker_while_the_scan_is_still_going(linear, bot, model, monkeypatch):
    issue, test_is_over, scan_ended = linear.new_issue(), threading.Event(), threading.Event()

    def slow_scan(*_, **__):
        issue.write("/debate cancel")
        bot.reconcile_now()
        test_is_over.wait(20)
        scan_ended.set()

    monkeypatch.setattr(PinnedCodebase, "gather", slow_scan)
    monkeypatch.setattr(long_job, "_CANCEL_POLL_SECONDS", 0.05)
    issue.label()

    assert not scan_ended.is_set()
    assert (issue.labels, model.calls) == ({"debate:failed"}, [])
    test_is_over.set()
    assert scan_ended.wait(20)  # or its worker could take the next test's jobs


def test_saved_turns_expire_and_decisions_do_not(linear, bot, model):
    issue = linear.debated_issue()
    issue.reply("agree all")
    kept = lasting_keys(bot)
    assert any(key.startswith("debatebot:case:") for key in kept)
    assert not [key for key in kept if key.split(":")[1] in ("scratch", "transcript", "steps", "spend")]

    usual = model.answer
    model.answer = lambda call: usual(call) if "You are the UX" in call.prompt else HttpError(401)
    issue.reply("/debate")
    [turns] = bot.redis.scan_iter("debatebot:scratch:*")
    assert 0 < bot.redis.ttl(turns) <= 7 * 86_400

    for key in {key.decode() for key in bot.redis.scan_iter("debatebot:*")} - kept:
        bot.redis.delete(key)  # as time would
    issue.reply("/debate status")
    assert issue.labels == {"debate:passed"}


def test_redis_does_not_grow_with_events_that_are_ignored(tracker, bot):
    issue = tracker.new_issue()

    def chatter():
        issue.write("Looks good to me.")
        issue.write("agree all")
        issue.label("bug")
        issue.unlabel("bug")
        return {key: len(bot.redis.dump(key)) for key in bot.redis.scan_iter() if not key.startswith(b"rq:worker:")}

    before = chatter()
    for _ in range(2):
        after = chatter()
    assert after.keys() == before.keys()
    assert sum(after.values()) <= sum(before.values()) + 20  # counters gain digits
