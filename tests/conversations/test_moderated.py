from tests.support.moderated import PASSAGE, Script


def test_the_label_starts_a_debate_whose_stalemate_the_writer_decides(tracker):
    tracker.model.answer = Script()
    issue = tracker.new_issue(description=PASSAGE)

    issue.label("needs-debate:moderated")
    assert issue.labels == {"debate:blocked"}
    assert issue.table["I1"][2:4] == ["Stalemate: The opening", "Reader, Hemingway"]
    assert "Whom is it for?" in issue.record

    issue.reply("override I1: the opening stays")
    assert issue.labels == {"debate:passed"}


def test_a_misspelt_reviewer_is_named_and_no_review_is_paid_for(linear):
    linear.model.answer = Script()
    issue = linear.new_issue(description=PASSAGE)

    issue.reply("/debate moderated mom, reader, hemmingway")

    assert "no reviewer called “hemmingway”" in issue.last_bot_comment
    assert issue.labels == {"debate:failed"}
    assert "ModeratedReview" not in [call.schema_name for call in linear.model.calls]
