import re

from tests.support.moderated import PASSAGE, Script, note


def reviewers(tracker):
    reviews = [call.prompt for call in tracker.model.calls if call.schema_name == "ModeratedReview"]
    return sorted(re.match(r"You are (\w+)", prompt)[1] for prompt in reviews)


def test_the_label_starts_a_debate_whose_stalemate_the_writer_decides(tracker):
    tracker.model.answer = Script()
    issue = tracker.new_issue(description=PASSAGE)

    issue.label("needs-debate:moderated")
    assert issue.labels == {"debate:blocked"}
    assert issue.table["I1"][2:4] == ["Stalemate: The opening", "Reader, Hemingway"]
    assert "Whom is it for?" in issue.record

    issue.reply("override I1: the opening stays")
    assert issue.labels == {"debate:passed"}


def test_the_command_names_the_piece_and_a_resolved_tension_holds_nothing(tracker):
    notes = {"sedaris": [note("keep", "I needed this.")], "sorkin": [note("cut", "Dead weight.")]}
    tracker.model.answer = Script(notes, moves={"sorkin": ["concede"]})
    issue = tracker.new_issue(description=PASSAGE)

    issue.reply("/debate moderated essay")

    assert reviewers(tracker) == ["Reader", "Sedaris", "Sorkin", "Vonnegut"]
    assert list(issue.table) == ["N1"]
    assert issue.labels == {"debate:passed"}


def test_a_misspelt_reviewer_is_named_and_no_review_is_paid_for(tracker):
    tracker.model.answer = Script()
    issue = tracker.new_issue(description=PASSAGE)

    issue.reply("/debate moderated mom, reader, hemmingway")

    assert "no reviewer called “hemmingway”" in issue.last_bot_comment
    assert issue.labels == {"debate:failed"}
    assert reviewers(tracker) == []
