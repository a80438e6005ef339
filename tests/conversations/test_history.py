"""Who decided what, and what edits, deletions, skips and policy do to it."""

import pytest


def history(issue):
    return "".join(comment.body for comment in issue.bot_comments).rpartition("Decision history")[2]


def test_each_decision_names_who_and_when_and_links_to_the_reply(tracker):
    issue = tracker.debated_issue()
    reply = issue.reply("reject I1: we have no such page")

    assert issue.table["I1"][-2].startswith("rejected ([maintainer](")
    assert str(reply.id)[:8] in issue.table["I1"][-2]
    assert f"| {reply.created_at:%Y-%m-%d %H:%M} | [maintainer](" in history(issue)
    assert "rejected I1 (we have no such page)" in history(issue)


def test_deleting_a_reply_takes_it_back_leaves_a_trace_and_revives_nothing(tracker):
    issue = tracker.debated_issue(rows="C1")
    issue.reply("reject C1: not ours")
    issue.delete(issue.reply("agree C1"))

    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})
    assert "takes back its decision on C1" in issue.last_bot_comment
    assert "The reply by maintainer was deleted." in history(issue)


def test_an_edit_replaces_what_the_reply_decided(tracker):
    issue = tracker.debated_issue()
    reply = issue.reply("agree all")

    issue.edit(reply, "agree C1")
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {"C1": "agreed"})
    assert "Edited. Now: agreed C1" in history(issue)

    issue.edit(reply, "On second thoughts, let me read it again.")
    assert issue.decisions == {}


def test_mending_a_typo_in_an_old_reply_undoes_nothing_later(tracker):
    issue = tracker.debated_issue()
    old = issue.reply("Thnaks.\n\nagree all except C1")
    reason = issue.reply("C1: intrenal only")
    issue.reply("reopen C2", by=tracker.author)

    issue.edit(old, "Thanks.\n\nagree all except C1")
    issue.edit(reason, "C1: internal only")

    assert issue.decisions == {"C1": "override", "I1": "agreed"}
    assert issue.table["C1"][-1] == "internal only"


def test_a_skip_opens_the_gate_on_the_record_until_the_next_debate(tracker):
    issue = tracker.debated_issue()

    issue.reply("/debate skip")
    assert issue.labels == {"debate:blocked"}

    skip = issue.reply("/debate skip: production is down")
    assert issue.labels == {"debate:skipped"}
    assert "production is down" in issue.record

    issue.reply("/debate")
    issue.edit(skip, "/debate skip: production was down")
    assert issue.labels == {"debate:blocked"}


def test_a_skip_stops_a_running_debate_and_deleting_it_shuts_the_gate(tracker):
    issue = tracker.new_issue()
    issue.label(debates=False)
    skip = issue.write("/debate skip: hotfix")
    tracker.bot.settle(debates=False)
    tracker.bot.settle()
    assert (issue.labels, tracker.model.calls) == ({"debate:skipped"}, [])

    issue.delete(skip)
    assert issue.labels == {"debate:failed"}


@pytest.mark.parametrize(("first", "label"), [("label", "debate:skipped"), ("skip", "debate:blocked")])
def test_of_a_label_and_a_skip_that_arrive_together_the_later_wins(tracker, first, label):
    issue = tracker.new_issue()
    acts = [
        lambda: tracker.stand_in.add_label(issue.issue, "needs-debate", by=tracker.maintainer),
        lambda: issue.write("/debate skip: hotfix"),
    ]
    for act in acts if first == "label" else reversed(acts):
        act()
    tracker.bot.settle()
    assert issue.labels == {label}


def test_after_a_cancelled_debate_the_last_record_governs_with_a_notice(tracker):
    issue = tracker.debated_issue()
    issue.reply("agree all")
    issue.label(debates=False)
    assert issue.labels == {"debate:running"}

    issue.write("/debate cancel")
    tracker.bot.settle(debates=False)
    tracker.bot.settle()

    assert (issue.labels, len(issue.records)) == ({"debate:passed"}, 1)
    assert "A later debate was cancelled" in issue.record


def test_status_and_help_answer(tracker):
    issue = tracker.debated_issue()
    issue.reply("agree C1\n/debate status")
    assert "C2 and I1 need a decision" in issue.last_bot_comment

    issue.reply("/debate help")
    assert "`reopen C2`" in issue.last_bot_comment


def test_policy_narrows_who_may_start_decide_and_skip(tracker):
    tracker.bot.configure({"policy": {"starters": ["@Maintainer"], "deciders": ["author"]}})
    issue = tracker.new_issue()

    issue.reply("/debate", by=tracker.author)
    assert "Policy names who can start a debate" in issue.last_bot_comment

    issue.reply("/debate")
    issue.reply("agree all")
    issue.reply("/debate skip: in a hurry")
    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})

    issue.reply("agree all", by=tracker.author)
    assert issue.labels == {"debate:passed"}


def test_policy_can_keep_authors_from_setting_aside_their_own_critical_rows(tracker):
    tracker.bot.configure({"policy": {"authors_may_set_aside_critical": False}})
    issue = tracker.debated_issue()

    for attempt in ("agree all except C2: fine by me", "defer C1", "/debate skip: hurry"):
        issue.reply(attempt, by=tracker.author)
        assert "their own Critical rows" in issue.last_bot_comment
    assert (issue.decisions, len(tracker.stand_in.issues)) == ({}, 1)

    issue.reply("agree C1\nreject I1: not ours", by=tracker.author)
    issue.reply("override C2: accepted risk")
    assert issue.labels == {"debate:passed"}


def test_policy_can_make_consider_rows_gate(tracker):
    tracker.bot.configure({"policy": {"consider_gates": True}})
    assert tracker.debated_issue(rows="N1").labels == {"debate:blocked"}


class TestFollowUps:
    def test_a_bare_deferral_files_the_finding_exactly_once(self, tracker):
        issue = tracker.debated_issue(rows="I1")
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
        tracker.panel_raises("C1 I1 I2 N1")
        issue = tracker.plain_issue()
        issue.label()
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
