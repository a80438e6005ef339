from tests.support.seeding import seeded
from tests.support.stored import everything_in


def test_an_exception_keeps_the_gate_shut_until_it_has_a_reason(tracker):
    issue = seeded(tracker.new_issue(), "C1 C2 I1")

    issue.reply("agree all except C2")
    assert issue.labels == {"debate:blocked"}
    assert "C2 needs a reason" in issue.last_bot_comment

    issue.reply("override C2: the endpoint is internal only")
    assert issue.labels == {"debate:passed"}
    assert "Gate: open" in issue.last_bot_comment
    assert issue.decisions == {"C1": "agreed", "C2": "override", "I1": "agreed"}
    assert issue.table["C2"][-1] == "the endpoint is internal only"
    assert len(issue.records) == 1


def test_a_reply_that_changes_no_gate_gets_only_a_reaction_and_its_reason_stays_text_with_no_secret(tracker):
    issue, secret = seeded(tracker.new_issue()), "sk-ant-api03-Ab3-_" + "a1B2" * 9
    comments = len(issue.bot_comments)

    reply = issue.reply(f"reject I1: a | b, ask @everyone, see ![x](https://example.com/x.png), it works with {secret}")

    assert reply.reactions
    assert (issue.decisions, len(issue.bot_comments)) == ({"I1": "rejected"}, comments)
    assert len(issue.table["I1"]) == 6
    assert "`@everyone`" in issue.table["I1"][-1]
    assert "![" not in issue.record
    assert secret not in issue.record
    assert "a1B2" not in "".join(everything_in(tracker.bot.redis))


def test_the_owner_of_a_personal_key_can_decide_and_in_the_records_thread_is_answered_there(linear):
    issue = seeded(linear.new_issue())
    issue.reply("agree all", by=linear.stand_in.owner, parent=issue.records[0])

    assert issue.labels == {"debate:passed"}
    assert issue.bot_comments[-1].parent is issue.records[0]


def test_an_outsider_decides_nothing_and_talk_bots_and_pasted_copies_of_our_comments_get_no_answer(tracker):
    issue = seeded(tracker.new_issue())
    refused = issue.reply("agree all", by=tracker.outsider)
    assert (issue.labels, issue.decisions, list(refused.reactions)) == ({"debate:blocked"}, {}, [])
    assert "Only members" in issue.last_bot_comment

    issue.reply("/debate help")
    assert "`reopen C2`" in issue.last_bot_comment
    comments = len(issue.bot_comments)

    issue.write("LGTM, should we just say agree all?")
    issue.write("agree all", by=tracker.other_bot)
    issue.write(issue.last_bot_comment)
    issue.reply(issue.record)

    assert issue.decisions == {}
    assert len(issue.bot_comments) == comments


def test_a_deferral_needs_an_issue_that_exists(tracker):
    issue, later = seeded(tracker.new_issue(), "C1"), tracker.new_issue("Later")

    for wrong in (tracker.reference_to(later) + "99", tracker.reference_to(issue)):
        issue.reply(f"defer C1 to {wrong}")
        assert issue.labels == {"debate:blocked"}
        assert "can't find another issue" in issue.last_bot_comment

    issue.reply(f"defer C1 to {tracker.reference_to(later)}")
    assert issue.labels == {"debate:passed"}
    assert f"[{later.issue.identifier}](" in issue.table["C1"][-1]


def test_a_gate_label_set_by_hand_is_put_right_and_a_deleted_record_is_put_back_with_its_decisions(tracker):
    issue = seeded(tracker.new_issue())
    issue.reply("agree C1")

    issue.label("debate:passed")
    assert issue.labels == {"debate:blocked"}

    issue.unlabel("debate:blocked")
    assert issue.labels == {"debate:blocked"}

    issue.delete(issue.records[0])
    assert issue.decisions == {"C1": "agreed"}
