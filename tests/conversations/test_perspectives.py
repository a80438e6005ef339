from tests.support.perspectives import Script, statement


def test_the_command_starts_a_debate_whose_questions_each_need_an_answer(tracker):
    questions = [statement("Who asked for it?", "SilencerVoice point 1"), statement("What does it cost?")]
    tracker.model.answer = Script("Reconsider", actions=questions)
    issue = tracker.new_issue()

    issue.reply("/debate perspectives")
    assert "Verdict: Reconsider" in issue.record
    assert issue.table["I1"][2:4] == ["Who asked for it?", "Silencer"]

    issue.reply("reject I1: three customers did")
    assert issue.labels == {"debate:blocked"}

    issue.reply("agree I2")
    assert issue.labels == {"debate:passed"}
