"""What a shut gate does to the work itself, through the real rules."""

import pytest

from debatebot.trackers.base import WorkflowState
from debatebot_workers.jobs.reconcile.plan import DropPromiseCheck, MoveBack, QueuePromiseCheck
from tests.support.pure_pull import PurePull
from tests.support.pure_thread import AUTHOR, PureIssue


def effects(thread):
    return [type(effect) for effect in thread.plan.effects]


def move(issue, name, phase):
    issue.state = WorkflowState(id=name, name=name, phase=phase)
    issue.hear(actor=AUTHOR, left_state="Todo")


def test_an_issue_moved_to_done_only_gets_a_note():
    issue = PureIssue()
    move(issue, "Done", "done")

    assert effects(issue) == []
    assert "moved to Done before its gate opened" in issue.answers[-1]


@pytest.mark.parametrize(("mode", "moves", "notes"), [("advise", [], 0), ("enforce", [MoveBack], 1)])
def test_advise_mode_only_labels(mode, moves, notes):
    issue = PureIssue(mode=mode)
    move(issue, "In Progress", "started")

    assert (issue.labels, effects(issue), len(issue.answers)) == ({"debate:blocked"}, moves, notes)


def test_advise_mode_passes_and_says_what_is_open():
    pull = PurePull("C1", mode="advise")

    assert (pull.check.state, pull.check.title) == ("success", "Advice only. C1 needs a decision.")
    assert pull.labels == {"debate:blocked"}


@pytest.mark.parametrize(("promises", "effect"), [("off", DropPromiseCheck), ("enforce", QueuePromiseCheck)])
def test_policy_can_turn_the_check_of_promises_off(promises, effect):
    pull = PurePull("C1", promises=promises)
    pull.reply("agree all")
    pull.push("b")
    assert effects(pull) == [effect]
