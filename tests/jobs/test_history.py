"""What edits, deletions, skips and policy do to decisions, through the real rules."""

import pytest

from debatebot.core.comments.record_comment import record_comments
from debatebot.core.markdown import Dialect
from tests.support.pure_thread import AUTHOR, PureIssue
from tests.support.record_table import decisions_in, table_in


def history(issue):
    return issue.record.rpartition("Decision history")[2]


def test_deleting_a_reply_takes_it_back_leaves_a_trace_and_revives_nothing():
    issue = PureIssue("C1")
    issue.reply("reject C1: not ours")
    issue.delete(issue.reply("agree C1"))

    assert (issue.labels, issue.decided) == ({"debate:blocked"}, {})
    assert "takes back its decision on C1" in issue.answers[-1]
    assert "The reply by maintainer was deleted." in history(issue)


def test_an_edit_replaces_what_the_reply_decided():
    issue = PureIssue()
    reply = issue.reply("agree all")

    issue.edit(reply, "agree C1")
    assert (issue.labels, issue.decided) == ({"debate:blocked"}, {"C1": "agreed"})
    assert "Edited. Now: agreed C1" in history(issue)

    issue.edit(reply, "On second thoughts, let me read it again.")
    assert issue.decided == {}


def test_mending_a_typo_in_an_old_reply_undoes_nothing_later():
    issue = PureIssue()
    old = issue.reply("Thnaks.\n\nagree all except C1")
    reason = issue.reply("C1: intrenal only")
    issue.reply("reopen C2", by=AUTHOR)

    issue.edit(old, "Thanks.\n\nagree all except C1")
    issue.edit(reason, "C1: internal only")

    assert issue.decided == {"C1": "override", "I1": "agreed"}
    assert issue.table["C1"][-1] == "internal only"


def test_a_skip_opens_the_gate_on_the_record_until_the_next_debate():
    issue = PureIssue()

    issue.reply("/debate skip")
    assert issue.labels == {"debate:blocked"}

    skip = issue.reply("/debate skip: production is down")
    assert issue.labels == {"debate:skipped"}
    assert "production is down" in issue.record

    issue.reply("/debate")
    issue.finish_debate()
    issue.edit(skip, "/debate skip: production was down")
    assert issue.labels == {"debate:blocked"}


def test_after_a_cancelled_debate_the_last_record_governs_with_a_notice():
    issue = PureIssue()
    issue.reply("agree all")
    issue.label()
    assert issue.labels == {"debate:running"}

    issue.reply("/debate cancel")

    assert (issue.labels, len(issue.case.records), issue.plan.effects) == ({"debate:passed"}, 1, [])
    assert "A later debate was cancelled" in issue.record


def test_after_a_failed_debate_the_last_record_governs_with_a_notice():
    issue = PureIssue()
    issue.label()
    issue.fail_debate()
    assert "A later debate failed" in issue.record

    issue.reply("agree all")
    assert issue.labels == {"debate:passed"}


def test_status_and_help_answer():
    issue = PureIssue()
    issue.reply("agree C1\n/debate status")
    assert "C2 and I1 need a decision" in issue.answers[-1]

    issue.reply("/debate help")
    assert "`reopen C2`" in issue.answers[-1]


def test_policy_can_keep_authors_from_setting_aside_their_own_critical_rows():
    issue = PureIssue(authors_may_set_aside_critical=False)

    for attempt in ("agree all except C2: fine by me", "defer C1", "/debate skip: hurry"):
        issue.reply(attempt, by=AUTHOR)
        assert "their own Critical rows" in issue.answers[-1]
    assert (issue.decided, issue.filed) == ({}, [])

    issue.reply("agree C1\nreject I1: not ours", by=AUTHOR)
    issue.reply("override C2: accepted risk")
    assert issue.labels == {"debate:passed"}


def test_policy_can_make_consider_rows_gate():
    assert PureIssue("N1", consider_gates=True).labels == {"debate:blocked"}


@pytest.mark.parametrize("dialect", [Dialect("plus", 10_000), Dialect("details", 65_400)], ids=["linear", "github"])
def test_very_long_findings_and_reasons_leave_every_decision_in_comments_within_the_limit(dialect):
    rows = [f"C{n}" for n in range(1, 21)]
    issue = PureIssue(" ".join(rows))
    issue.reply("override C1-C20: " + "a long reason " * 30)
    case, long = issue.case, dict.fromkeys(["problem", "consequence", "fix"], "It *goes* wrong. " * 200)
    wordy = case.record.model_copy(update={"rows": [row.model_copy(update=long) for row in case.record.rows]})

    comments = record_comments(wordy, case.history, case.policy, dialect)

    assert decisions_in(table_in("\n".join(comments))) == dict.fromkeys(rows, "override")
    assert max(map(len, comments)) <= dialect.limit
