"""What starts a debate and what doesn't, through the real rules."""

import pytest

from debatebot.core.commands import Start
from debatebot.core.history import Cancelled, Requested, entries
from debatebot_workers.jobs.reconcile.decide.mentions import read_mention
from tests.support.pure_pull import PurePull
from tests.support.pure_thread import OUTSIDER, PureIssue

SOLO_IF_SMALL = [{"max_lines": 10, "protocol": "solo"}, {"protocol": "panel"}]


def requests(issue):
    return entries(issue.case.history, Requested)


def test_the_label_and_a_comment_together_are_one_debate():
    issue = PureIssue(None)
    issue.write("/debate")
    issue.label()
    issue.finish_debate()
    assert len(requests(issue)) == 1


def test_deleting_the_request_opens_nothing():
    issue = PureIssue(None)
    request = issue.reply("/debate")
    issue.finish_debate()
    issue.delete(request)
    assert issue.labels == {"debate:blocked"}


def test_editing_the_request_is_not_another_debate():
    issue = PureIssue(None)
    request = issue.reply("/debate the exprot")
    issue.finish_debate()
    issue.edit(request, "/debate the export")
    assert len(requests(issue)) == 1


def test_a_debate_with_nothing_serious_passes():
    issue = PureIssue(None)
    issue.label()
    issue.finish_debate("N1")
    assert issue.labels == {"debate:passed"}


def test_a_near_miss_is_not_a_paid_debate():
    issue = PureIssue(None)
    issue.reply("/debate stauts")

    assert issue.plan.effects == []
    assert "status" in issue.answers[-1]


@pytest.mark.parametrize(
    ("text", "protocol", "focus"),
    [
        ("@debatebot", None, ""),
        ("@debatebot debate", None, ""),
        ("@debatebot debate this please", None, ""),
        ("@debatebot council Should we shard?", "council", "Should we shard?"),
        ("@debatebot /debate perspectives", "perspectives", ""),
    ],
)
def test_a_mention_with_no_other_command_asks_for_one_debate(text, protocol, focus):
    assert read_mention(PureIssue(None).case, text).commands == (Start(protocol, focus),)


def test_a_refused_request_to_debate_again_does_not_leave_the_old_pass_showing():
    issue = PureIssue("N1")
    issue.limited_until = issue.facts.now

    issue.reply("/debate")
    assert issue.labels == {"debate:blocked"}
    assert "can ask again from" in issue.answers[-1]

    issue.reply("/debate skip: the last debate will do")
    assert issue.labels == {"debate:skipped"}


def test_a_strangers_required_debate_is_shut_and_free_until_a_member_starts_it():
    pull = PurePull(None, by=OUTSIDER, require_paths=["shop"])
    assert (pull.check.state, pull.labels, requests(pull)) == ("failure", {"debate:blocked"}, [])
    assert "because this changes shop/orders.py" in pull.answers[-1]

    pull.reply("/debate")
    assert len(requests(pull)) == 1


def test_a_strangers_automatic_review_waits_for_a_member_and_a_drafts_for_its_author():
    strangers = PurePull(None, by=OUTSIDER, automatic=SOLO_IF_SMALL)
    draft = PurePull(None, draft=True, automatic=SOLO_IF_SMALL)
    assert [(it.check.state, requests(it)) for it in (strangers, draft)] == [("failure", [])] * 2
    assert "A member of the team can start it" in strangers.answers[-1]
    assert draft.answers == []

    draft.ready()
    draft.finish_debate("")
    assert (draft.check.state, [it.protocol for it in requests(draft)]) == ("success", ["solo"])


def test_a_label_takes_the_place_of_an_automatic_review_that_is_under_way():
    pull = PurePull(None, automatic=SOLO_IF_SMALL)

    pull.label()
    pull.finish_debate()

    automatic, asked = requests(pull)
    assert [it.debate_id for it in entries(pull.case.history, Cancelled)] == [automatic.debate_id]
    assert (pull.labels, pull.case.record.debate_id) == ({"debate:blocked"}, asked.debate_id)
