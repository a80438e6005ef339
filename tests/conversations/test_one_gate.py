"""Whatever holds the work, the comment, the label and the check agree."""

from debatebot.core.history import Held
from debatebot.core.subject import SubjectRef
from debatebot_workers.jobs.sweep import sweep
from tests.support.seeding import seeded


def case_of(bot, name):
    store = bot.services.store
    return next(case for case in map(store.load, store.refs()) if case.subject.name == name)


def signs(pull):
    gate = case_of(pull.bot, "acme/shop#1").gate
    return gate.overall, "Gate: open" in pull.record, pull.labels, pull.check.state


def test_a_pull_request_that_passed_is_shown_shut_everywhere_while_its_issue_holds_it(linear, github):
    issue = seeded(linear.new_issue(), "C1")
    pull = seeded(github.new_issue(description="Fixes ENG-1"), "I1")

    pull.reply("reject I1: not here")
    assert signs(pull) == ("blocked", False, {"debate:blocked"}, "failure")
    assert "has 1 open row" in pull.record
    assert "Gate: open" not in pull.last_bot_comment

    skip = pull.reply("/debate skip: production is down")
    assert signs(pull) == ("skipped", True, {"debate:skipped"}, "success")

    pull.delete(skip)
    assert signs(pull) == ("blocked", False, {"debate:blocked"}, "failure")
    assert "Gate: open" not in pull.last_bot_comment

    issue.reply("reject C1: not in this version")
    assert signs(pull) == ("passed", True, {"debate:passed"}, "success")


def test_a_broken_policy_file_shuts_every_sign(github):
    pull = seeded(github.new_issue(), "N1")
    github.set_policy("mode = ")
    pull.reply("/debate status")
    assert signs(pull) == ("blocked", False, {"debate:blocked"}, "failure")


def test_a_sub_issue_follows_its_parent_with_no_event_of_its_own(linear, bot):
    bot.configure({"policy": {"hold_sub_issues": True}})
    parent = seeded(linear.new_issue(), "C1")
    linear.new_issue(parent=parent.issue).move("In Progress")
    assert case_of(bot, "ENG-2").gate.overall == "blocked"

    parent.reply("agree all")
    assert case_of(bot, "ENG-2").gate.overall == "unasked"


def test_a_hold_that_an_earlier_version_showed_only_on_the_check_is_noted_by_the_first_sweep(linear, github, bot):
    seeded(linear.new_issue())
    github.open_pull(description="Fixes ENG-1")
    store, case = bot.services.store, case_of(bot, "acme/shop#1")
    case.history = [it for it in case.history if not isinstance(it, Held)]
    with store.lease(case.subject.ref.key) as lease:
        store.save(case, lease)

    sweep(bot.services)
    assert bot.services.relations.unsettled() == [SubjectRef(tracker="github", id="acme/shop#1")]
    bot.settle()
    assert case_of(bot, "acme/shop#1").gate.overall == "blocked"
