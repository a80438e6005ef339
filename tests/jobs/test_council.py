"""When a council's files are not written and its work is not filed. The council is real, and the model is scripted."""

import pytest

from tests.support.council import SLUG, UNRESOLVED, deliberating
from tests.support.pure_debates import ReviewedIssue
from tests.support.pure_thread import OUTSIDER, PureIssue


def deciding(**changes):
    """The verdict needs no particular code."""
    return deliberating(synthesizer={"follows": "product", "rests_on": []} | changes)


def convened(reviewers, **changes):
    """It fails the test if `decide` asks for files to be delivered."""
    reviewers.answer, issue = deciding(**changes), ReviewedIssue(reviewers)
    issue.reply("/debate council Should we shard by tenant?")
    return issue


def said(issue):
    return "\n".join([issue.record, *issue.answers])


def test_agree_all_opens_the_gate_and_writes_nothing(reviewers):
    issue = convened(reviewers)
    issue.reply("agree all")

    assert issue.labels == {"debate:passed"}
    assert SLUG not in said(issue)
    assert "pull request" not in issue.answers[-1]
    assert issue.filed == []


def test_a_rejection_after_an_approval_in_one_reply_writes_nothing(reviewers):
    issue = convened(reviewers)
    issue.reply("/debate approve\nreject I1: we changed our minds")

    assert issue.decided == {"I1": "rejected"}
    assert SLUG not in said(issue)


@pytest.mark.parametrize(
    ("changes", "first", "reply", "cause"),
    [
        (UNRESOLVED, "", "/debate approve", "The council is unresolved"),
        (UNRESOLVED, "", "/debate accept", "The council is unresolved"),
        ({"work": []}, "", "/debate accept", "implies no work"),
        ({}, "reject I1", "/debate accept", "I1 was turned down"),
    ],
)
def test_a_command_with_nothing_to_act_on_changes_nothing(reviewers, changes, first, reply, cause):
    issue = convened(reviewers, **changes)
    issue.reply(first or "Thanks.")
    issue.reply(reply)

    assert cause in issue.answers[-1]
    assert (issue.labels, issue.filed) == ({"debate:blocked"}, [])


def test_a_panel_has_nothing_to_approve():
    issue = PureIssue()
    issue.reply("/debate approve")

    assert "nothing to approve" in issue.answers[-1]
    assert issue.decided == {}


def test_an_outsider_can_neither_approve_nor_accept(reviewers):
    issue = convened(reviewers)
    issue.reply("/debate approve\n/debate accept", by=OUTSIDER)

    assert (issue.labels, issue.filed) == ({"debate:blocked"}, [])


def test_an_approval_covers_only_the_decision_that_its_author_could_read(reviewers):
    issue = convened(reviewers)
    old = issue.reply("agree all")
    reviewers.answer = deciding(decision="Shard.")
    issue.reply("/debate council Think again.")
    assert issue.labels == {"debate:blocked"}

    issue.edit(old, "/debate approve")
    assert "written before the latest record" in said(issue)
    assert "I2" not in issue.decided
