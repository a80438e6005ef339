import pytest

from debatebot_workers.sandbox.model import CutOff, HttpError, ThinkingOnly
from tests.support.pure_debates import ReviewedIssue, Reviewers
from tests.support.reviewers import raising
from tests.support.seeding import finish_debate


@pytest.fixture(scope="module")
def calls_for_one(tmp_path_factory):
    """What a debate asks of the model when nothing goes wrong."""
    reviewers = Reviewers(tmp_path_factory.mktemp("data"))
    ReviewedIssue(reviewers).label()
    return len(reviewers.calls)


@pytest.fixture(params=["lost_reply", "server_error", "rate_limit"])
def fault(request, tracker_pauses):
    return request.param


def test_a_fault_in_reading_from_linear_costs_no_second_record_and_no_model_call(linear, calls_for_one, fault):
    issue = linear.new_issue()
    issue.label(debates=False)

    linear.stand_in.fail_next("issue", fault, times=2)
    linear.bot.settle(faults=True)

    assert issue.labels == {"debate:blocked"}
    assert len(issue.records) == 1
    assert len(linear.model.calls) == calls_for_one


@pytest.mark.parametrize("field", ["commentCreate", "commentUpdate"])
def test_a_fault_in_writing_to_linear_costs_no_second_record_and_no_model_call(linear, field, fault):
    issue = linear.new_issue(labels=["needs-debate"])

    linear.stand_in.fail_next(field, fault, times=2)
    finish_debate(issue, faults=True)

    assert issue.labels == {"debate:blocked"}
    assert len(issue.records) == len(issue.bot_comments) == 1
    assert linear.model.calls == []


def test_voices_that_only_think_fail_visibly(linear):
    issue = linear.new_issue()
    linear.model.answer = lambda call: ThinkingOnly()
    issue.label()

    assert issue.labels == {"debate:failed"}
    assert "ran out of room" in issue.last_bot_comment


def test_one_lost_voice_is_shown_and_gates(linear):
    issue, answer = linear.new_issue(), raising([])
    linear.model.answer = lambda call: CutOff() if "You are the UX" in call.prompt else answer(call)
    issue.label()

    assert issue.labels == {"debate:blocked"}
    assert "3 of 4" in issue.record
    assert "UX Advocate" in issue.table["I1"][2]


def test_trying_a_failed_debate_again_pays_only_for_what_was_missing(tracker):
    issue, answer = tracker.new_issue(), tracker.model.answer

    def two_fail(call):
        return HttpError(404) if "You are the UX" in call.prompt or "You are the Perf" in call.prompt else answer(call)

    tracker.model.answer = two_fail
    issue.label()
    assert (issue.labels, len(issue.bot_comments)) == ({"debate:failed"}, 1)

    tracker.model.answer = answer
    issue.reply("/debate")
    assert issue.labels == {"debate:blocked"}
    blind = [it for it in tracker.model.calls if "You are the Security" in it.prompt and "Round 2" not in it.prompt]
    assert len(blind) == 1


def test_an_unreachable_repository_fails_the_debate_with_the_cause(linear, tmp_path):
    linear.bot.configure(debatebot_repo=f"file://{tmp_path}/missing.git")
    issue = linear.debated_issue()

    assert issue.labels == {"debate:failed"}
    assert "missing" in issue.last_bot_comment


def test_after_redis_is_wiped_a_reply_is_told_that_the_record_is_gone(tracker):
    issue = tracker.new_issue()
    issue.write("/debate")
    finish_debate(issue)
    tracker.bot.redis.flushall()

    issue.reply("agree all")

    assert issue.labels == {"debate:failed"}
    assert "record is gone" in issue.last_bot_comment
    assert tracker.model.calls == []

    issue.reply("/debate")
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})


def test_a_very_long_synthesis_brings_every_row_within_the_limit(tracker):
    titles = [("critical", f"Problem {n} " + "with a_long | winded title " * 4) for n in range(20)]
    issue, answer = tracker.new_issue(), raising(titles)
    text = "It *goes* wrong. " * (tracker.comment_limit // 680)  # 60 of these overflow a comment by half

    def wordy(call):
        said, long = answer(call), dict.fromkeys(["problem", "consequence", "fix"], text)
        return said | ({"findings": [finding | long for finding in said["findings"]]} if "findings" in said else {})

    tracker.model.answer = wordy
    issue.label()
    issue.reply("override C1-C20: " + "a long reason " * 30)

    assert issue.decisions == {f"C{n}": "override" for n in range(1, 21)}
    assert "More follows in the next comment." in issue.record
    assert all(len(comment.body) <= tracker.comment_limit for comment in issue.bot_comments)


def test_an_issue_deleted_in_mid_debate_costs_nothing_more(linear):
    issue = linear.new_issue()
    issue.label(debates=False)
    linear.stand_in.delete_issue(issue.issue)
    linear.bot.settle()

    assert linear.model.calls == []
