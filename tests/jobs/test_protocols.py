"""What the other protocols' outcomes do to the gate. The debates are real, and the model is scripted."""

import re

from tests.support import moderated, perspectives
from tests.support.moderated import PASSAGE, note
from tests.support.pure_debates import ReviewedIssue


def test_the_command_names_the_piece_and_a_resolved_tension_holds_nothing(reviewers):
    notes = {"sedaris": [note("keep", "I needed this.")], "sorkin": [note("cut", "Dead weight.")]}
    reviewers.answer, issue = moderated.Script(notes, moves={"sorkin": ["concede"]}), ReviewedIssue(reviewers)
    issue.rewrite(PASSAGE)

    issue.reply("/debate moderated essay")

    asked = sorted(re.match(r"You are (\w+)", call.prompt)[1] for call in reviewers.asked("ModeratedReview"))
    assert asked == ["Reader", "Sedaris", "Sorkin", "Vonnegut"]
    assert list(issue.table) == ["N1"]
    assert issue.labels == {"debate:passed"}


def test_the_label_starts_a_debate_and_proceed_opens_the_gate(reviewers):
    reviewers.answer, issue = perspectives.Script("Proceed"), ReviewedIssue(reviewers)

    issue.label("needs-debate:perspectives")

    assert "There is nothing to decide." in issue.record
    assert issue.labels == {"debate:passed"}


def test_reject_holds_the_gate_until_someone_answers_it(reviewers):
    reviewers.answer, issue = perspectives.Script("Reject"), ReviewedIssue(reviewers)

    issue.reply("/debate perspectives")
    assert (list(issue.table), issue.labels) == (["C1"], {"debate:blocked"})

    issue.reply("override C1: the contract requires it")
    assert issue.labels == {"debate:passed"}
