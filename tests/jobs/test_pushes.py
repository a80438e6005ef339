"""When a push shuts the gate, and what may open it again. No Redis, no git and no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debatebot.core.brief import write_brief
from debatebot.core.commands import Keyword, Start
from debatebot.core.evidence import Tip
from debatebot.core.gate import Status
from debatebot.core.replies import parse_reply
from tests.support.pure_pull import PurePull
from tests.support.pure_thread import PureThread


def reviewed(rows="I1", on_change="review"):
    return PurePull(rows, on_change=on_change, promises="off")


STEPS = st.one_of(
    st.tuples(st.just("push"), st.sampled_from("abc")),
    st.tuples(st.just("retarget"), st.sampled_from(["main", "release"])),
    st.tuples(st.just("reply"), st.sampled_from(["agree all", "/debate cancel", "/debate review", "/debate"])),
    st.sampled_from([("finish_review",), ("fail",), ("look",)]),
)


@given(st.lists(STEPS, max_size=14))
def test_whatever_happens_the_gate_is_open_only_on_the_head_and_base_that_were_reviewed(steps):
    pull = reviewed("")
    for act, *arguments in steps:
        getattr(pull, act)(*arguments)
        assert pull.case.gate.is_shut or pull.case.record.reviewed == Tip(head=pull.head, base=pull.base)


def test_a_reply_that_arrives_with_a_push_is_not_told_that_the_gate_is_open():
    pull = reviewed()
    pull.head = "b"
    pull.reply("agree all")
    assert (pull.status, "Gate: open" in pull.said) == (Status.RUNNING, False)


@pytest.mark.parametrize(("on_change", "status"), [("review", Status.BLOCKED), ("keep", Status.PASSED)])
def test_cancelling_a_review_leaves_what_policy_says(on_change, status):
    pull = reviewed("", on_change)
    pull.push("b")
    pull.reply("/debate review")
    pull.reply("/debate cancel")
    assert pull.status is status


def test_a_review_that_was_asked_for_follows_a_push_and_stays_owed_if_it_fails():
    pull = reviewed("", "keep")
    pull.push("b")
    pull.reply("/debate review")
    pull.push("c")
    assert pull.case.gate.review.head == "c"
    pull.fail()
    assert pull.status is Status.BLOCKED


def test_a_skip_stands_through_pushes_until_it_is_taken_back():
    pull = reviewed("")
    skip = pull.write("/debate skip: a hotfix")
    pull.push("b")
    pull.push("c")
    assert (pull.status, pull.case.gate.review) == (Status.SKIPPED, None)
    pull.delete(skip)
    assert pull.case.gate.review.head == "c"


def test_a_review_that_a_person_asks_for_ends_a_skip():
    pull = reviewed("")
    pull.reply("/debate skip: a hotfix")
    pull.push("b")
    pull.reply("/debate review")
    assert pull.status is Status.RUNNING


def test_a_job_that_gives_up_fails_the_review_and_says_so_once():
    pull = reviewed("")
    pull.push("b")
    pull.look(abandoned_debate=pull.case.gate.review.review_id)
    assert (pull.status, "The review failed" in pull.said) == (Status.BLOCKED, True)
    assert (pull.look().effects[1:], pull.said, pull.status) == ([], "", Status.BLOCKED)


def test_a_closed_pull_request_is_not_reviewed():
    pull = reviewed("")
    pull.push("b")
    pull.closed = True
    pull.look()
    assert (pull.status, pull.said) == (Status.BLOCKED, "")


def test_under_reopen_a_new_base_asks_for_a_new_debate():
    pull = reviewed("", "reopen")
    pull.retarget("release")
    assert pull.case.gate.outdated


@pytest.mark.parametrize(("on_change", "status"), [("keep", Status.PASSED), ("reopen", Status.BLOCKED)])
def test_a_new_description_shuts_the_gate_only_under_reopen_and_until_the_next_debate(on_change, status):
    pull = reviewed("I1", on_change)
    pull.reply("agree all")
    pull.rewrite("Export all customers too.")
    assert (pull.status, "This has changed since it was debated" in pull.record) == (status, True)

    pull.label()
    pull.finish_debate("I1")
    assert pull.status is Status.PASSED


def test_agree_all_passes_over_a_resolved_row_and_reopen_disputes_it():
    pull = reviewed("I1 I2")
    pull.push("b")
    pull.finish_review(fixed=("I1",))
    pull.reply("agree all")
    assert (pull.status, list(pull.decisions)) == (Status.PASSED, ["I2"])
    pull.reply("reopen I1")
    assert pull.status is Status.BLOCKED


def test_a_brief_does_not_list_a_resolved_row_as_open():
    pull = reviewed("I1 I2")
    pull.push("b")
    pull.finish_review(fixed=("I1",))
    brief = write_brief(pull.case.subject, pull.case.record, pull.case.history, pull.case.policy)
    assert [it.id for it in brief.open] == ["I2"]


@pytest.mark.parametrize(
    ("text", "has_record", "command"),
    [
        ("/debate review", True, Keyword.REVIEW),
        ("/debate review please", True, Keyword.REVIEW),
        ("/debate review", False, Start()),
        ("/debate review the migration", False, Start(focus="review the migration")),
        ("/debate review the migration", True, Start(focus="review the migration")),
    ],
)
def test_review_is_a_subcommand_only_by_itself_and_once_there_is_a_record(text, has_record, command):
    assert parse_reply(text, has_record=has_record) == (command,)


def test_only_a_pull_request_has_pushes_to_review():
    issue = PureThread()
    issue.reply("/debate review")
    assert "Only an open pull request" in issue.said
