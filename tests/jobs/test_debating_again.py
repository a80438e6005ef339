"""What a later debate keeps of an earlier one. The debates are real, and the model is scripted."""

import pytest

from debatebot_workers.engine.model import ModelError
from tests.support.pure_debates import ReviewedIssue
from tests.support.reviewers import findings_for, raising, raising_again

FIX = "Exports are streamed in batches of one thousand rows."


def debated_issue(reviewers, rows="C1 C2 I1", **policy):
    reviewers.answer, issue = raising(findings_for(rows)), ReviewedIssue(reviewers, **policy)
    issue.label()
    return issue


def debate_again(issue, findings, same=(), addressed=()):
    issue.reviewers.answer = raising_again(findings, same, addressed)
    issue.reply("/debate")


def test_an_old_agree_all_never_covers_new_rows_even_when_edited(reviewers):
    issue = debated_issue(reviewers, "C1")
    old = issue.reply("agree all")

    debate_again(issue, [("critical", "Something else"), ("critical", "Problem c1")])
    issue.edit(old, "agree all, thanks")

    assert (issue.labels, issue.decided) == ({"debate:blocked"}, {"C1": "agreed"})
    assert "**New:** C2.\n\n**Resolved:** nothing.\n\n**Still stands:** C1." in issue.record


def test_a_row_whose_severity_rose_is_new_and_undecided(reviewers):
    issue = debated_issue(reviewers, "I1")
    issue.reply("override I1: rare")

    debate_again(issue, [("critical", "It happens daily")], same=[("F1", "I1")])

    assert (list(issue.table), issue.decided) == (["C1"], {})
    assert "more severe than I1" in issue.table["C1"][2]


def test_no_blocker_is_lost_to_a_lucky_rerun(reviewers):
    issue = debated_issue(reviewers, "C1 C2")
    unchanged = "Add a CSV export of all orders."

    debate_again(issue, [("consider", "A nit")], same=[("F1", "C1")], addressed=[("C2", unchanged)])

    assert [cells[1] for cells in issue.table.values()] == ["Critical", "Critical"]
    assert issue.labels == {"debate:blocked"}


def test_a_row_is_resolved_only_by_a_checked_quote_of_what_changed_and_its_number_is_not_reused(reviewers):
    issue = debated_issue(reviewers, "C1 C2 C3")
    issue.rewrite(f"Add a CSV export of all orders.\n\n{FIX}")
    claims = [("C1", "Add a CSV export of all orders."), ("C2", "Only finance may export."), ("C3", FIX)]

    debate_again(issue, [], addressed=claims)
    assert list(issue.table) == ["C1", "C2"]
    assert "**Resolved:** C3." in issue.record
    assert FIX in issue.record

    debate_again(issue, [("critical", "Something new")])
    assert list(issue.table) == ["C1", "C2", "C4"]


def test_when_the_comparison_fails_everything_stands(reviewers):
    issue, panel = debated_issue(reviewers, "C1"), raising([("important", "Something new")])

    def fail_to_compare(call):
        if call.schema_name == "RowMatches":
            raise ModelError("The request was refused.")
        return panel(call)

    reviewers.answer = fail_to_compare
    issue.reply("/debate")
    assert list(issue.table) == ["C1", "I1"]


@pytest.mark.parametrize(("on_change", "label"), [("keep", "debate:passed"), ("reopen", "debate:blocked")])
def test_when_the_subject_changes_decisions_stand_unless_policy_reopens(reviewers, on_change, label):
    issue = debated_issue(reviewers, on_change=on_change)
    issue.reply("agree all")

    issue.rewrite("Export all customers too.")
    assert (issue.labels, len(issue.decided)) == ({label}, 3)
    assert "This has changed since it was debated" in issue.record

    issue.label()
    assert issue.labels == {"debate:passed"}
