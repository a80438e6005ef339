"""Replies that a model reads, on real workers."""

import sys

import pytest

from debatebot_workers.jobs.reply_classifier import prepare_sorting
from debatebot_workers.jobs.short_job import run_short_job
from debatebot_workers.sandbox.model import Refusal
from tests.support.reviewers import sorting
from tests.support.seeding import finish_debate, ref_of, seeded


def reads(tracker, answer):
    tracker.model.answer = lambda call: answer


def readings(tracker):
    return [call for call in tracker.model.calls if call.schema_name in ("ReplyCheck", "ReplySort")]


def test_a_decision_in_own_words_is_proposed_then_recorded_on_yes(tracker):
    issue = seeded(tracker.new_issue())
    reads(tracker, sorting("decision", "reject C2: that route is staff-only, @everyone\nagree all"))

    issue.reply("All real but C2, that route is staff-only.")
    assert " agree C1\n reject C2: that route is staff-only, @everyone\n agree I1\n ```" in issue.last_bot_comment
    assert "This would open the gate." in issue.last_bot_comment
    issue.reply("yes", by=tracker.author)
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})

    assert issue.reply("yes").reactions
    assert issue.labels == {"debate:passed"}
    assert issue.decisions == {"C1": "agreed", "C2": "rejected", "I1": "agreed"}
    assert len(readings(tracker)) == 1


def test_a_command_among_other_words_is_recorded_unless_they_take_it_back(linear):
    issue = seeded(linear.new_issue())
    reads(linear, {"takes_it_back": True})
    issue.reply("Legal has to OK this first.\nagree all")
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})
    assert "What did you mean?" in issue.last_bot_comment

    reads(linear, {"takes_it_back": False})
    assert issue.reply("Legal has signed it off.\nagree all").reactions
    assert issue.labels == {"debate:passed"}


def test_talk_in_our_thread_is_read_and_left_alone_and_elsewhere_isnt_read(linear):
    issue = seeded(linear.new_issue())
    comments = len(issue.bot_comments)

    issue.reply("I will look after lunch.")
    issue.reply("agree C1", parent=issue.records[0])
    assert readings(linear) == []

    issue.reply("I will look after lunch.", parent=issue.records[0])
    assert (len(readings(linear)), len(issue.bot_comments)) == (1, comments)


def test_when_the_model_fails_the_person_is_answered(linear):
    issue = seeded(linear.new_issue())
    reads(linear, Refusal())

    issue.reply("C2 is fine as it is")
    assert "write a command by itself" in issue.last_bot_comment

    issue.reply("agree all except C2: internal only")
    assert issue.decisions == {}
    assert " override C2: internal only\n" in issue.last_bot_comment
    issue.reply("yes")
    assert issue.labels == {"debate:passed"}


def test_a_reading_counts_toward_the_limits(linear, bot):
    issue = linear.new_issue()
    issue.label(debates=False)
    finish_debate(issue)
    for limit, value in [("debates_per_person_per_hour", 1), ("day_dollars", 0.0001)]:
        bot.configure({"limits": {limit: value}})
        issue.reply("agree all except C2: internal only")

        assert readings(linear) == []
        assert f"limits.{limit}" in issue.last_bot_comment
        assert "replies `yes`" in issue.last_bot_comment


def test_a_reading_is_paid_for_once_even_if_its_worker_dies_before_storing_it(linear, bot, monkeypatch):
    issue = seeded(linear.new_issue())
    issue.write("agree all except C2: internal only")
    bot.reconcile_now()
    ref = ref_of(issue)
    [referral] = bot.services.store.load(ref).desk.referrals

    with monkeypatch.context() as dying:
        dying.setattr(bot.services.store, "save", lambda case, lease: sys.exit())
        with pytest.raises(SystemExit):
            run_short_job(ref, referral.key, bot.services, prepare_sorting, "reply sorting")
    bot.settle()

    assert issue.labels == {"debate:passed"}
    assert len(readings(linear)) == 1


def test_a_bare_agree_under_our_note_on_a_line_decides_its_row(github):
    github.sign_in("token")
    pull = seeded(github.new_issue(), "C1", lines={"C1": 20})
    [note] = pull.issue.posts("pull_request_review_comment")
    copy = github.stand_in.review_comment(pull.issue, note.body, "shop/orders.py", 20, by=github.outsider)

    pull.reply("agree")
    pull.reply("agree", parent=copy)
    assert pull.check.state == "failure"

    pull.reply("Agreed.", parent=note)
    assert pull.check.state == "success"
