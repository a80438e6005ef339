import pytest

from debatebot.trackers.base import RateLimited
from debatebot.trackers.rate_limits import Throttle, reached_limits
from tests.support.seeding import finish_debate


def test_workers_share_a_pace_for_each_credential(bot, tracker_pauses):
    for account in ["acme"] * 8 + ["other"] * 2:
        with Throttle(bot.redis).request("github", account, per_minute=8):
            pass

    assert tracker_pauses == pytest.approx([10, 20, 30, 40, 50, 60], abs=5)


def test_a_limit_holds_every_worker_on_that_credential_and_no_other(bot):
    with pytest.raises(RateLimited), Throttle(bot.redis).request("github", "acme"):
        raise RateLimited("Too many.", 600)
    other_worker = Throttle(bot.redis)

    with pytest.raises(RateLimited, match="for acme is reached") as held, other_worker.request("github", "acme"):
        pass
    with other_worker.request("github", "other"), other_worker.request("linear"):
        pass

    assert held.value.retry_after == pytest.approx(600, abs=60)
    assert other_worker.requests == {"github": 1, "linear": 1}
    assert [it.account for it in reached_limits(bot.redis)] == ["acme"]


def test_only_writes_are_paced(github, tracker_pauses):
    github.bot.configure({"github": {"writes_per_minute": 4}})
    github.open_pull()
    assert tracker_pauses == []

    github.open_pull()
    assert len(tracker_pauses) == 1


def test_linears_limit_is_noted_too(linear, caplog, tracker_pauses):
    linear.stand_in.fail_next("issue", "rate_limit")
    issue = linear.new_issue()
    issue.label(debates=False, faults=True)
    finish_debate(issue)

    assert 0 < max(tracker_pauses) <= 1
    assert "Linear's rate limit is reached, until" in caplog.text
    assert issue.labels == {"debate:blocked"}
