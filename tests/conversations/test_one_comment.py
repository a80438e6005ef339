from debatebot.core.comments import answers
from debatebot.core.history import running
from tests.support.seeding import finish_debate, ref_of, seed_record


def as_an_earlier_release_left_it(place, issue):
    """Its progress comment had a key of its own."""
    bot, ref = place.bot, ref_of(issue)
    with bot.services.store.lease(ref.key) as lease, bot.services.clients() as clients:
        case, tracker = bot.services.store.load(ref), clients.tracker(ref.tracker)
        key, (post,) = f"progress:{running(case.history).debate_id}", case.desk.posts.values()
        issue.issue.comments = []
        progress = tracker.put_comment(tracker.read(ref.id), key, answers.signed("**A debate has started**"))
        case.desk.posts = {key: post.model_copy(update={"comment_id": progress.id})}
        bot.services.store.save(case, lease)


def test_a_debate_that_was_running_at_the_upgrade_ends_in_its_progress_comment(tracker):
    issue = tracker.new_issue()
    issue.label(debates=False)
    as_an_earlier_release_left_it(tracker, issue)
    (progress,) = issue.bot_comments

    finish_debate(issue)
    assert issue.bot_comments == issue.records == [progress]

    issue.reply("agree all")
    assert (issue.labels, len(issue.decisions)) == ({"debate:passed"}, 3)


def test_a_reply_written_before_the_record_covers_nothing_even_if_it_is_seen_or_edited_later(tracker):
    issue = tracker.new_issue()
    issue.label(debates=False)
    early = issue.write("agree all")
    seed_record(issue)
    issue.write("agree all")
    tracker.bot.work([tracker.bot.services.queues.debates])
    tracker.bot.settle()
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})
    assert "before the rows were published" in issue.last_bot_comment

    issue.edit(early, "agree all!")
    assert issue.labels == {"debate:blocked"}


def test_a_reply_counts_though_the_bot_never_heard_that_its_record_was_posted(tracker):
    issue = tracker.new_issue()
    issue.label(debates=False)
    seed_record(issue)
    tracker.bot.work([tracker.bot.services.queues.debates])
    edit = "commentUpdate" if "linear" in tracker.bot.trackers else "issues/update-comment"
    tracker.stand_in.fail_next(edit, "lost_reply")
    assert tracker.bot.work([tracker.bot.services.queues.reconciles], most=1)

    issue.write("agree all")
    tracker.bot.settle(faults=True)

    assert (issue.labels, len(issue.records)) == ({"debate:passed"}, 1)
