from debatebot_workers.sandbox.model import HttpError
from debatebot_workers.sandbox.sample import ISSUE_DESCRIPTION, ISSUE_TITLE, create_repository
from tests.support.seeding import finish_debate, ref_of, seeded


def test_the_label_shuts_the_gate_at_once_and_starts_one_debate_however_often_it_is_delivered(tracker):
    issue = tracker.new_issue()

    issue.label(debates=False)
    assert issue.labels == {"debate:running"}
    assert "A debate has started" in issue.last_bot_comment

    tracker.bot.deliver(tracker.bot.sent * 2)
    tracker.bot.settle()
    assert issue.labels == {"debate:blocked"}
    assert list(issue.table) == ["C1", "C2", "I1"]
    assert "C1, C2 and I1 need a decision" in issue.record
    calls, comments = len(tracker.model.calls), len(issue.bot_comments)

    tracker.bot.deliver(tracker.bot.sent[::-1])
    tracker.bot.settle()
    assert len(issue.records) == 1
    assert (len(tracker.model.calls), len(issue.bot_comments)) == (calls, comments)


def test_a_seeded_record_stands_in_for_a_real_one(tracker):
    def essentials(issue):
        case = tracker.bot.services.store.load(ref_of(issue))
        known = {"subject", "revision", "documents", "pins", "reviewed"}
        fields = {name for name in known if getattr(case.record, name)}
        return [it.kind for it in case.history], fields, list(issue.table), issue.labels

    assert essentials(seeded(tracker.new_issue())) == essentials(tracker.debated_issue())


def test_an_issue_created_with_the_label_is_debated_on_its_text_alone_and_keeps_its_other_labels(linear):
    issue = linear.new_issue(labels=["needs-debate", "backend"])
    linear.bot.settle()
    assert issue.labels == {"debate:blocked", "backend"}
    assert "text alone" in issue.record


def test_a_comment_starts_a_debate_with_its_text_as_the_focus_and_progress_is_shown_round_by_round(tracker):
    issue, answer, seen = tracker.new_issue(), tracker.model.answer, []

    def look_then_answer(call):
        if call.schema_name == "PanelSynthesis":
            tracker.bot.reconcile_now()
            seen.append(issue.last_bot_comment)
        return answer(call)

    tracker.model.answer = look_then_answer
    comment = issue.write("/debate the memory use of big exports")
    tracker.bot.settle(debates=False)
    (progress,) = issue.bot_comments
    tracker.bot.settle()

    assert issue.labels == {"debate:blocked"}
    assert comment.reactions
    assert "the memory use of big exports" in tracker.reviews[0].shared
    assert "Round 1: four blind reviews and an investigation ✓" in seen[0]
    assert "Round 2: cross-examination ✓" in seen[0]
    assert issue.bot_comments == issue.records == [progress]


def test_a_label_taken_off_before_the_bot_looks_still_asks(tracker):
    issue = tracker.new_issue()
    tracker.stand_in.add_label(issue.issue, "needs-debate", by=tracker.maintainer)
    tracker.stand_in.remove_label(issue.issue, "needs-debate", by=tracker.maintainer)
    tracker.bot.settle(debates=False)
    assert issue.labels == {"debate:running"}


def test_the_panel_reads_the_parent_and_what_people_said(linear):
    parent = linear.new_issue("Finance tooling", "Everything must be auditable.")
    issue = linear.new_issue(parent=parent.issue)
    issue.write("We have 40 million orders.")
    issue.write("Build passed", by=linear.other_bot)
    issue.label()

    shown = linear.model.calls[0].shared
    assert "Everything must be auditable." in shown
    assert "We have 40 million orders." in shown
    assert "Build passed" not in shown


def test_with_a_repository_the_panel_sees_its_code_at_the_commit_in_the_footer(linear, tmp_path):
    linear.bot.configure(debatebot_repo=str(create_repository(tmp_path / "shop")))
    issue = linear.debated_issue(title=ISSUE_TITLE, description=ISSUE_DESCRIPTION)

    review = next(call for call in linear.model.calls if call.schema_name == "PanelReview")
    assert "def " in review.shared
    assert "shop at `" in issue.record.splitlines()[-1]
    assert str(tmp_path) not in "".join(comment.body for comment in issue.bot_comments)


def test_an_issue_is_routed_to_its_code_and_the_record_says_how(linear, tmp_path):
    routes = [{"label": "shop", "repositories": [str(create_repository(tmp_path / "shop"))]}]
    linear.bot.configure({"routes": routes}, debatebot_repo=str(create_repository(tmp_path / "other")))
    issue = linear.solo_reviewed_issue(labels=["shop"])

    assert 'The code was chosen by the label "shop".' in issue.record
    assert "shop at `" in issue.record.splitlines()[-1]


def test_an_outsider_can_start_nothing_and_is_told_once(tracker):
    issue = tracker.new_issue()
    issue.reply("/debate", by=tracker.outsider)
    issue.reply("/debate please", by=tracker.outsider)

    assert (issue.labels, tracker.model.calls) == (set(), [])
    assert len(issue.bot_comments) == 1
    assert "Only members" in issue.last_bot_comment


def test_an_outsiders_label_is_taken_off_with_the_reason(tracker):
    issue = tracker.new_issue()
    issue.label(by=tracker.outsider)

    assert (issue.labels, tracker.model.calls) == (set(), [])
    assert "Only members" in issue.last_bot_comment


def test_another_bot_starts_nothing_and_gets_no_answer(tracker):
    issue = tracker.new_issue()
    issue.reply("/debate", by=tracker.other_bot)
    assert (issue.labels, issue.bot_comments) == (set(), [])


def test_a_label_for_an_unknown_protocol_names_the_known_ones(tracker):
    issue = tracker.new_issue()
    issue.label("needs-debate:tribunal")

    assert tracker.model.calls == []
    assert "There is no protocol called tribunal. Choose from: panel" in issue.last_bot_comment


def test_talk_on_an_undebated_issue_gets_no_answer_and_is_not_stored(linear):
    issue = linear.new_issue()
    issue.reply("agree all")
    issue.move("In Progress")

    assert issue.bot_comments == []
    mark = f"debatebot:unread:linear:{issue.issue.id}".encode()  # the queue's note that it has looked
    keys = sorted(linear.bot.redis.keys(f"*{issue.issue.id}*"))
    assert keys == [mark, mark + b":person"]
    assert all(linear.bot.redis.ttl(key) > 0 for key in keys)


def test_a_failed_debate_says_why_and_stays_shut_until_a_new_one(linear):
    issue = linear.new_issue()
    linear.model.answer = lambda call: HttpError(401)
    issue.label()
    assert issue.labels == {"debate:failed"}
    assert len(issue.bot_comments) == 1  # in place of the progress
    assert "The debate failed" in issue.last_bot_comment
    assert "ANTHROPIC_API_KEY" in issue.last_bot_comment

    issue.reply("agree all")
    assert issue.labels == {"debate:failed"}
    assert "There is no record" in issue.last_bot_comment

    issue.write("/debate")
    finish_debate(issue)
    assert issue.labels == {"debate:blocked"}
    assert issue.decisions == {}
