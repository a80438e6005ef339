from tests.support.seeding import finish_debate, seeded


def notes(issue):
    return [comment.body for comment in issue.bot_comments if "moved" in comment.body]


def test_an_issue_started_too_early_is_moved_back_once_for_each_move(linear):
    issue = linear.new_issue(state="Todo")
    issue.label(debates=False)
    finish_debate(issue)

    issue.move("In Progress")
    linear.bot.deliver(linear.bot.sent[:])
    linear.bot.settle()
    assert issue.state == "Todo"
    assert len(notes(issue)) == 1
    assert "C1, C2 and I1 need a decision" in issue.last_bot_comment

    issue.move("In Review")
    assert issue.state == "Todo"
    assert len(notes(issue)) == 2


def test_work_that_began_before_the_debate_stays_where_it_is(linear):
    issue = linear.new_issue()
    linear.stand_in.move(issue.issue, "In Progress")
    issue.label(debates=False)
    finish_debate(issue)
    linear.bot.deliver(linear.bot.sent[:])
    linear.bot.settle()
    assert (issue.state, notes(issue)) == ("In Progress", [])


def test_a_move_straight_after_the_label_is_undone(linear):
    issue = linear.new_issue(state="Todo")
    linear.stand_in.add_label(issue.issue, "needs-debate")
    issue.move("In Progress", debates=False)
    finish_debate(issue)
    assert issue.state == "Todo"


def test_so_is_one_whose_webhook_overtakes_the_labels(linear):
    issue = linear.new_issue(state="Todo")
    linear.stand_in.add_label(issue.issue, "needs-debate")
    linear.stand_in.move(issue.issue, "In Progress")
    *earlier, move = linear.bot.take_deliveries()
    linear.bot.deliver([move])
    finish_debate(issue)
    for delivery in reversed(earlier):
        linear.bot.deliver([delivery])
        linear.bot.settle()
    assert (issue.state, len(notes(issue)), len(issue.records)) == ("Todo", 1, 1)


def test_an_open_gate_lets_the_work_start_and_that_move_stands_when_it_shuts_again(linear):
    issue = linear.new_issue()
    issue.label(debates=False)
    finish_debate(issue)
    issue.write("agree all")
    issue.move("In Progress")
    assert (issue.state, notes(issue)) == ("In Progress", [])

    issue.reply("reopen C1")
    linear.bot.deliver(linear.bot.sent[:])
    linear.bot.settle()
    assert (issue.labels, issue.state) == ({"debate:blocked"}, "In Progress")


def test_a_move_back_whose_reply_is_lost_still_gives_its_reason_once(linear):
    issue = seeded(linear.new_issue(state="Todo"))
    linear.stand_in.fail_next("issueUpdate", "lost_reply")
    issue.move("In Progress", faults=True)

    assert issue.state == "Todo"
    assert len(notes(issue)) == 1


def test_a_move_that_cannot_be_undone_is_said_and_silences_nothing(linear):
    issue = seeded(linear.new_issue())
    linear.stand_in.team.states = tuple(it for it in linear.stand_in.team.states if it.type == "started")
    issue.move("In Progress")
    assert "couldn't move it back" in issue.last_bot_comment

    issue.reply("agree all")
    assert issue.labels == {"debate:passed"}
