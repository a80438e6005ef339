"""A sub-issue and its pull requests wait on the parent's gate."""

import pytest

from tests.support.seeding import finish_debate, seeded


@pytest.fixture(autouse=True)
def holding(bot):
    bot.configure({"policy": {"hold_sub_issues": True}})


def test_a_sub_issue_cannot_start_until_its_parent_passes(linear):
    parent = seeded(linear.new_issue(), "C1 I1")
    child = linear.new_issue(parent=parent.issue, state="Todo")

    for _ in range(2):
        child.move("In Progress")
        assert (child.state, child.labels) == ("Todo", set())
    assert len(child.bot_comments) == 2
    assert "Held by [ENG-1]" in child.last_bot_comment
    assert "has 2 open rows: C1, I1" in child.last_bot_comment

    parent.reply("agree all")
    child.move("In Progress")
    assert child.state == "In Progress"


def test_its_pull_request_waits_too_and_opens_by_itself(linear, github):
    parent = linear.new_issue()
    linear.new_issue(parent=linear.new_issue(parent=parent.issue).issue)
    pull = github.open_pull(description="Fixes ENG-3")
    assert pull.check.state == "success"

    seeded(parent, "C1")
    assert pull.check.state == "failure"
    assert pull.check.title.startswith("ENG-3 is held by ENG-1, which has 1 open row")

    parent.reply("reject C1: not in this version")
    assert pull.check.state == "success"


def test_a_pass_or_a_skip_of_its_own_frees_it_and_what_is_under_it(linear, github):
    parent = seeded(linear.new_issue())
    skipped, passed = (linear.new_issue(parent=parent.issue) for _ in range(2))
    issues = [skipped, passed, *(linear.new_issue(parent=it.issue) for it in (skipped, passed))]
    pulls = [github.new_issue(description=f"Fixes {it.issue.identifier}") for it in issues]
    skipped.reply("/debate status")
    assert "Held by" in skipped.last_bot_comment
    assert {pull.check.state for pull in pulls} == {"failure"}

    skipped.write("/debate skip: a hotfix")
    passed.write("/debate")
    finish_debate(passed).reply("reject C1, C2, I1: not here")
    for it in issues:
        linear.stand_in.move(it.issue, "In Progress", by=linear.author)
    linear.bot.settle()

    assert {it.state for it in issues} == {"In Progress"}
    assert {pull.check.state for pull in pulls} == {"success"}


def test_a_pull_request_follows_its_issue_to_and_from_a_parent(linear, github):
    parent, issue = seeded(linear.new_issue()), linear.new_issue()
    pull = github.open_pull(description="Fixes ENG-2")
    for above, state in ((parent.issue, "failure"), (None, "success")):
        linear.stand_in.set_parent(issue.issue, above)
        linear.bot.settle()
        assert pull.check.state == state


def test_a_cancelled_parent_holds_nothing(linear, github):
    parent = seeded(linear.new_issue())
    linear.new_issue(parent=parent.issue)
    pull = github.open_pull(description="Fixes ENG-2")
    parent.move("Canceled")
    assert pull.check.state == "success"


def test_a_private_parent_is_named_but_its_title_is_not(linear):
    board = linear.stand_in.add_team("BRD", "Board", "private")
    child = linear.new_issue(parent=seeded(linear.new_issue(title="Nightjar", team=board)).issue)
    child.move("In Progress")
    assert "BRD-1" in child.last_bot_comment
    assert "nightjar" not in child.last_bot_comment.lower()


def test_work_that_began_before_the_parent_was_debated_stays_where_it_is(linear):
    parent = linear.new_issue()
    child = linear.new_issue(parent=parent.issue)
    child.move("In Progress")
    parent.label(debates=False)
    finish_debate(parent)
    child.reply("/debate status")
    assert child.state == "In Progress"


def test_without_the_policy_nothing_is_held_or_even_read(linear, github):
    linear.bot.configure({})
    child = linear.new_issue(parent=seeded(linear.new_issue()).issue)
    linear.stand_in.calls.clear()
    child.move("In Progress")
    assert (child.state, linear.stand_in.calls) == ("In Progress", [])
    assert github.open_pull(description="Fixes ENG-2").check.state == "success"
