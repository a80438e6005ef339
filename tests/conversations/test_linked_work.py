import pytest

from debatebot.core.links import named_issues
from debatebot.trackers.linear.tracker import LinearTracker
from tests.support.seeding import finish_debate, seeded

PRIVATE = "Secret acquisition plan"


def test_a_pull_request_is_shut_while_its_issue_is_and_opens_by_itself(linear, github):
    issue = seeded(linear.new_issue(), "C1 I1")
    pull = github.open_pull(branch="author/eng-1-export-orders")
    assert (pull.check.state, pull.check.title) == ("failure", "ENG-1 has 2 open rows: C1, I1.")

    issue.reply("reject C1, I1: not in this version")
    assert pull.check.state == "success"

    issue.reply("reopen I1")
    assert pull.check.state == "failure"


def test_an_issue_that_is_debated_later_shuts_its_pull_requests(linear, github):
    issue = linear.new_issue()
    named, attached = github.open_pull("ENG-1: export"), github.open_pull(files={"a.md": "a\n"})
    linear.stand_in.attach(issue.issue, f"{github.stand_in.url}/acme/shop/pull/{attached.issue.number}")
    assert (named.check.state, attached.check.state) == ("success", "success")

    issue.label(debates=False)
    assert (named.check.state, attached.check.state) == ("failure", "failure")

    finish_debate(issue, "C1")
    assert {(it.check.state, it.check.title) for it in (named, attached)} == {("failure", "ENG-1 has 1 open row: C1.")}


def test_the_link_is_remembered_and_only_a_skip_frees_it(linear, github):
    seeded(linear.new_issue())
    pull = github.open_pull(description="Fixes ENG-1")
    pull.rewrite("Nothing to see")
    pull.reply("/debate status")
    assert pull.check.state == "failure"
    assert "has 3 open rows" in pull.last_bot_comment

    pull.reply("/debate skip: production is down")
    assert pull.check.state == "success"


def test_a_cancelled_issue_holds_nothing(linear, github):
    issue = seeded(linear.new_issue())
    pull = github.open_pull(description="Closes ENG-1")

    issue.move("Canceled")
    assert pull.check.state == "success"


def test_an_issue_that_goes_out_of_sight_still_holds(linear, github):
    issue = seeded(linear.new_issue())
    pull = github.open_pull(description="Closes ENG-1")

    linear.stand_in.issues.remove(issue.issue)
    pull.push({"notes.md": "More\n"})
    assert pull.check.state == "failure"


def test_a_deleted_issue_holds_nothing_until_it_comes_back_from_the_trash(linear, github):
    issue = seeded(linear.new_issue())
    pull = github.open_pull(description="Closes ENG-1")
    linear.stand_in.delete_issue(issue.issue)
    linear.bot.settle()
    assert pull.check.state == "success"

    with linear.stand_in.changing(issue.issue):
        issue.issue.trashed = False
    linear.bot.settle()
    assert pull.check.state == "failure"


def test_a_label_whose_webhook_was_missed_holds_and_is_picked_up(linear, github):
    issue = linear.new_issue(labels=["needs-debate"])
    linear.stand_in.take_deliveries()
    pull = github.new_issue(description="Closes ENG-1")
    finish_debate(issue)
    assert (pull.check.state, issue.labels) == ("failure", {"debate:blocked"})

    pull.reply("agree all")
    assert "The open rows belong to `ENG-1`. Reply there." in pull.last_bot_comment


def test_it_is_shut_while_the_issue_cannot_be_read(linear, github):
    linear.new_issue()
    pull = github.new_issue(description="Fixes ENG-1")
    linear.stand_in.fail_next("issue", "server_error", times=5)
    github.bot.deliver(github.bot.take_deliveries())
    github.bot.work([github.bot.services.queues.reconciles])
    assert (pull.check.state, pull.check.title) == ("pending", "The issues that this may be linked to can't be read.")

    github.bot.settle(faults=True)
    assert pull.check.state == "success"


def test_an_issue_whose_record_is_lost_still_holds(linear, github):
    seeded(linear.new_issue())
    linear.bot.redis.flushall()
    assert github.open_pull(description="Fixes ENG-1").check.state == "failure"


@pytest.mark.parametrize("public", [True, False])
def test_in_public_only_the_count_and_the_link_of_an_issue_are_shown(linear, github, public):
    github.repository.private = not public
    issue = seeded(linear.new_issue(title=PRIVATE, description=f"{PRIVATE}, in detail."))
    issue.reply("agree C1")

    pull = github.debated_issue(rows="I1", description="Fixes ENG-1")
    pull.reply("defer I1 to ENG-1")
    github.bot.let_time_pass()

    assert "ENG-1 has 2 open rows" in pull.check.title
    posted = " ".join([pull.check.title, pull.check.summary, pull.check.url, *(it.body for it in pull.bot_comments)])
    shown_to_model = " ".join(call.shared + call.prompt for call in github.model.calls)
    assert ("C2" in pull.check.title, "acquisition" in shown_to_model) == (not public, not public)
    assert not public or ("acquisition" not in posted and "Problem c1" not in posted + shown_to_model)


def test_a_linear_issue_reads_a_private_repository_with_the_github_sign_in(linear, github):
    linear.bot.configure(debatebot_repo="acme/shop")
    issue = linear.debated_issue(title="Orders", description="Change line_20 in the orders module.")

    assert "line_20 = 20" in linear.reviews[0].shared
    assert "acme/shop at [" in issue.record


@pytest.mark.parametrize(
    ("branch", "title", "description", "names"),
    [
        ("sam/eng-42-rate-limit", "", "", ["ENG-42"]),
        ("main", "[ENG-7] Export", "", ["ENG-7"]),
        ("main", "", "Fixes ENG-1, ENG-2 and OPS-3.", ["ENG-1", "ENG-2", "OPS-3"]),
        ("main", "", "**Closes:** https://linear.app/acme/issue/ENG-9/use-utf-8", ["ENG-9"]),
        ("main", "", "Resolves [ENG-9](https://linear.app/acme/issue/ENG-9/x)", ["ENG-9"]),
        ("main", "", "Similar to ENG-1. This fixes the export that ENG-2 broke.", []),
    ],
)
def test_a_passing_mention_is_no_link(branch, title, description, names):
    assert named_issues(branch, title, description) == names


def test_deferring_to_a_private_teams_issue_does_not_show_its_title(linear):
    issue = seeded(linear.new_issue(), "C1")
    linear.new_issue(title="Nightjar", team=linear.stand_in.add_team("BRD", "Board", "private"))
    issue.reply("defer C1 to BRD-1")
    assert ("/issue/BRD-1)" in issue.record, "nightjar" in issue.record.lower()) == (True, False)


def test_a_held_sub_issue_that_goes_out_of_sight_still_holds_its_pull_request(linear, github, monkeypatch):
    linear.bot.configure({"policy": {"hold_sub_issues": True}})
    child = linear.new_issue(parent=seeded(linear.new_issue(), "C1").issue)
    pull, read = github.open_pull(description="Fixes ENG-2"), LinearTracker.read
    monkeypatch.setattr(LinearTracker, "read", lambda self, id_: None if id_ == child.issue.id else read(self, id_))
    pull.push({"more.txt": "more\n"})
    assert pull.check.state == "failure"
