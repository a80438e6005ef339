from debatebot_workers.jobs.sweep import sweep
from tests.support.seeding import finish_debate


def miss_the_webhooks_then_sweep(place, **how):
    place.stand_in.take_deliveries()
    sweep(place.bot.services)
    place.bot.settle(**how)


def test_a_label_and_a_reply_whose_webhooks_never_came_are_picked_up(tracker):
    tracker.bot.configure({"github": {"repositories": ["acme/shop"]}})
    issue = tracker.new_issue()

    tracker.stand_in.add_label(issue.issue, "needs-debate", by=tracker.maintainer)
    miss_the_webhooks_then_sweep(tracker, debates=False)
    finish_debate(issue)
    assert issue.labels == {"debate:blocked"}

    issue.write("agree all")
    miss_the_webhooks_then_sweep(tracker)
    assert issue.labels == {"debate:passed"}
    assert len(issue.records) == 1


def test_a_running_debate_whose_job_has_vanished_is_resumed(linear):
    issue = linear.new_issue()
    issue.label(debates=False)
    linear.bot.services.queues.debates.empty()
    linear.stand_in.fail_next("issues", "server_error")

    miss_the_webhooks_then_sweep(linear)

    assert issue.labels == {"debate:blocked"}
    assert linear.bot.services.relations.unsettled() == []


def test_a_debate_that_was_running_when_redis_was_wiped_is_failed(linear):
    issue = linear.new_issue()
    issue.label(debates=False)
    linear.bot.redis.flushall()

    miss_the_webhooks_then_sweep(linear)

    assert issue.labels == {"debate:failed"}
    assert "record is gone" in issue.last_bot_comment


def test_a_long_outage_is_caught_up_a_share_at_a_time(linear):
    linear.bot.configure({"limits": {"sweep_minutes": 1}})
    for _ in range(25):
        linear.new_issue(labels=["needs-debate"])
        linear.new_issue()
    queue = linear.bot.services.queues.reconciles

    sweep(linear.bot.services)
    assert queue.count == 10

    for _ in range(2):
        sweep(linear.bot.services)
    looked_at = {job.description for job in queue.jobs}
    assert len(looked_at) == 25
