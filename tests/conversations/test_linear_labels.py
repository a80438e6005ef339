"""Who added a label, and what it is called, as Linear tells them."""

import pytest

from debatebot_workers.jobs.sweep import sweep
from debatebot_workers.sandbox.linear.entities import NO_ONE
from tests.support.seeding import finish_debate, ref_of


def test_a_label_that_nobody_added_is_not_credited_to_the_issues_creator(linear):
    issue = linear.new_issue()
    issue.label(by=NO_ONE)
    assert (issue.labels, linear.reviews) == (set(), [])
    assert "can't tell who added it" in issue.last_bot_comment


@pytest.mark.parametrize("delivered", [True, False])
def test_a_child_of_the_needs_debate_group_chooses_a_protocol(linear, delivered):
    linear.stand_in.create_label_group("needs-debate", "solo")
    issue = linear.new_issue()
    linear.stand_in.add_label(issue.issue, "solo", by=linear.maintainer)
    if not delivered:
        linear.bot.take_deliveries()
        sweep(linear.bot.services)
    linear.bot.settle()

    case = linear.bot.services.store.load(ref_of(issue))
    assert (case.record.protocol, "solo" in issue.labels) == ("solo", False)


def test_a_guest_cannot_start_a_debate_by_way_of_the_group(linear):
    linear.stand_in.create_label_group("needs-debate", "panel")
    issue = linear.new_issue()
    issue.label("panel", by=linear.outsider)
    assert (issue.labels, linear.reviews) == (set(), [])


def test_other_groups_are_left_alone_and_gate_labels_may_be_grouped(linear):
    linear.stand_in.create_label_group("area", "panel")
    linear.stand_in.create_label_group("debate", "running", "blocked")
    issue = linear.new_issue()
    issue.label("panel")
    assert issue.bot_comments == []

    issue.label(debates=False)
    finish_debate(issue)
    assert issue.labels == {"panel", "blocked"}
