"""Whose reasons count, and replies that count for nothing, through the real rules."""

import pytest

from tests.support.pure_thread import AUTHOR, MAINTAINER, OUTSIDER, PureIssue


def test_only_the_same_person_can_supply_a_bare_reason():
    issue = PureIssue()
    issue.reply("agree all except C2")

    issue.reply("C2: I think it is fine", by=AUTHOR)
    assert issue.labels == {"debate:blocked"}

    issue.reply("C2: internal only")
    assert issue.labels == {"debate:passed"}


def test_an_earlier_remark_never_becomes_a_reason():
    issue = PureIssue()
    issue.reply("C2: this one worries me")
    issue.reply("agree all except C2")
    issue.reply("/debate status")

    assert issue.labels == {"debate:blocked"}
    assert "C2 needs a reason" in issue.answers[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("agree C1, C9", "There is no row C9"), ("agree all if legal signs off", "Nothing was recorded")],
)
def test_an_unclear_reply_changes_nothing_and_says_why(text, cause):
    issue = PureIssue()
    issue.reply(text)

    assert (issue.decided, issue.plan.case.desk.to_acknowledge) == ({}, [])
    assert cause in issue.answers[-1]


def test_authority_is_as_it_was_when_the_reply_was_first_seen():
    issue = PureIssue()
    issue.reply("agree all", by=OUTSIDER)
    issue.reply("agree C1")

    issue.non_members = {MAINTAINER}
    issue.reply("/debate status", by=AUTHOR)

    assert issue.decided == {"C1": "agreed"}
