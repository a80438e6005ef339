"""Who decided what, and what edits, deletions, skips and policy do to it."""

import pytest

from tests.support.seeding import finish_debate, seeded


def history(issue):
    return "".join(comment.body for comment in issue.bot_comments).rpartition("Decision history")[2]


def test_a_decision_names_who_and_when_and_follows_edits_and_deletions_of_its_reply(tracker):
    issue = seeded(tracker.new_issue())
    reply = issue.reply("reject I1: we have no such page")
    assert issue.table["I1"][-2].startswith("rejected ([maintainer](")
    assert str(reply.id)[:8] in issue.table["I1"][-2]
    assert f"| {reply.created_at:%Y-%m-%d %H:%M} | [maintainer](" in history(issue)
    assert "rejected I1 (we have no such page)" in history(issue)

    issue.edit(reply, "agree all")
    assert issue.labels == {"debate:passed"}
    assert "Edited. Now: agreed C1" in history(issue)

    issue.delete(reply)
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})
    assert "The reply by maintainer was deleted." in history(issue)


def test_a_cancel_or_a_skip_stops_a_running_debate_and_deleting_the_skip_shuts_the_gate(tracker):
    issue = tracker.new_issue()
    for command, label in [("/debate cancel", "debate:failed"), ("/debate skip: hotfix", "debate:skipped")]:
        issue.label(debates=False)
        stop = issue.write(command)
        tracker.bot.settle(debates=False)
        tracker.bot.settle()
        assert (issue.labels, tracker.model.calls) == ({label}, [])

    issue.delete(stop)
    assert issue.labels == {"debate:failed"}


def test_of_a_label_and_a_skip_that_arrive_together_the_later_wins(tracker):
    skipped, debated = tracker.new_issue(), tracker.new_issue()
    tracker.stand_in.add_label(skipped.issue, "needs-debate", by=tracker.maintainer)
    skipped.write("/debate skip: hotfix")
    debated.write("/debate skip: hotfix")
    tracker.stand_in.add_label(debated.issue, "needs-debate", by=tracker.maintainer)

    finish_debate(debated)
    assert (skipped.labels, debated.labels) == ({"debate:skipped"}, {"debate:blocked"})


def test_policy_narrows_who_may_start_decide_and_skip(tracker):
    policy = {"starters": ["@Maintainer"], "deciders": ["author"], "authors_may_set_aside_critical": False}
    tracker.bot.configure({"policy": policy})
    issue = tracker.new_issue()

    issue.reply("/debate", by=tracker.author)
    assert "Policy names who can start a debate" in issue.last_bot_comment

    issue.write("/debate")
    tracker.bot.settle(debates=False)
    assert issue.labels == {"debate:running"}

    finish_debate(issue).write("agree all")
    issue.reply("/debate skip: in a hurry")
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})

    issue.reply("defer C1", by=tracker.author)
    assert "their own Critical rows" in issue.last_bot_comment
    assert (issue.decisions, len(tracker.stand_in.issues)) == ({}, 1)

    issue.reply("agree all", by=tracker.author)
    assert issue.labels == {"debate:passed"}


class TestFollowUps:
    def test_a_bare_deferral_files_the_finding_exactly_once(self, tracker):
        issue = seeded(tracker.new_issue(), "I1")
        tracker.stand_in.fail_next(tracker.creates_an_issue, "lost_reply")
        reply = issue.write("defer I1: after the audit")
        tracker.bot.settle(faults=True)
        issue.edit(reply, "defer I1: after the yearly audit")

        (filed,) = tracker.stand_in.issues[1:]
        assert issue.labels == {"debate:passed"}
        assert filed.identifier in issue.table["I1"][-1]
        assert (filed.title, filed.parent) == ("Problem i1", None)
        assert all(part in filed.description for part in ("It goes wrong.", "after the audit", issue.issue.identifier))

    @pytest.mark.parametrize("place", ["linear", "github"])
    def test_by_policy_agreed_serious_rows_become_sub_issues(self, place, request):
        tracker = request.getfixturevalue(place)
        tracker.bot.configure({"policy": {"sub_issues": True}})
        issue = seeded(tracker.plain_issue(), "C1 I1 I2 N1")
        issue.reply("agree all except I2: rare")
        issue.reply("reopen C1")
        issue.reply("agree C1")

        critical, important = tracker.stand_in.issues[1:]
        assert (critical.parent, important.parent) == (issue.issue, issue.issue)
        assert critical.identifier in issue.table["C1"][-1]
        if place == "linear":
            assert (critical.priority, important.priority) == (1, 2)
        else:
            assert (critical.labels, important.labels) == ({"severity:critical"}, {"severity:important"})
