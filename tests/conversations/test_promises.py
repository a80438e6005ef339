"""Agreed rows are checked against the code, and settled ones are remembered."""

import pytest

from debatebot.core.evidence import Pin
from debatebot_workers.sandbox.model import HttpError
from tests.support.github import FILES
from tests.support.seeding import seeded

FIXED = {"shop/orders.py": FILES["shop/orders.py"].replace("line_20 = 20", "line_20 = int(text.strip())")}


def checker_says(place, *judgements):
    """Each is a status, or a (quote, line) that is claimed to address the row."""
    panel = place.model.answer
    said = [
        {"promise": f"P{n}", "status": it, "remark": "See the diff.", "path": "", "line": 0, "quote": ""}
        | (
            {"status": "addressed", "path": "shop/orders.py", "quote": it[0], "line": it[1]}
            if it[1] in (20, 39)
            else {}
        )
        for n, it in enumerate(judgements, 1)
    ]
    place.model.answer = lambda call: {"judgements": said} if call.schema_name == "PromiseCheck" else panel(call)


def checks(place):
    return [call for call in place.model.calls if call.schema_name == "PromiseCheck"]


def test_a_burst_of_pushes_costs_one_call_and_only_a_verified_quote_counts(github):
    pull = seeded(github.new_issue(), "C1 C2 I1 I2 I3")
    pull.write("agree C1: by paging, and not with a job")
    pull.reply("agree all except I3: rare")
    checker_says(github, ("int(text.strip())", 20), ("validate_input(text)", 20), ("line_39 = 39", 39), "not addressed")

    for n in range(3):
        pull.push(FIXED | {"notes.md": f"Try {n}\n"})
    github.bot.let_time_pass()
    pull.reply("/debate status")
    github.bot.let_time_pass()

    assert [call.model for call in checks(github)] == ["claude-haiku-5-5"]
    assert "by paging, and not with a job" in checks(github)[0].prompt
    for text in (pull.record, pull.check.summary):
        statuses = ["| C1 | addressed |", "| C2 | unclear |", "| I1 | unclear |", "| I2 | not addressed |"]
        assert all(status in text for status in statuses)
        assert f"{pull.issue.head}/shop/orders.py#L20" in text
    assert pull.check.state == "success"
    assert "1 of 4 agreed rows addressed." in pull.check.title


def test_by_policy_an_agreed_critical_row_holds_the_check_until_it_is_addressed(github):
    github.set_policy('promises = "enforce"')
    pull = seeded(github.new_issue(), "C1 I1")
    github.panel_raises("C1 I1")
    checker_says(github, ("int(text.strip())", 20), "not addressed")

    pull.reply("agree all")
    assert pull.check.state == "failure"
    assert "Agreed, but not shown to be addressed: C1." in pull.check.title
    assert "**Gate: shut,** though nothing here" in pull.last_bot_comment

    pull.push(FIXED)
    assert pull.check.state == "pending"

    github.bot.let_time_pass()
    assert pull.check.state == "success"

    pull.reply("/debate")
    github.bot.let_time_pass()
    assert (pull.check.state, len(checks(github))) == ("success", 1)


def test_a_check_that_fails_can_be_retried_and_holds_until_a_person_decides_otherwise(github):
    github.set_policy('promises = "enforce"')
    pull = seeded(github.new_issue(), "C1")
    pull.reply("agree all")
    github.model.answer = lambda call: HttpError(401)
    pull.push(FIXED)
    github.bot.let_time_pass()
    assert pull.check.state == "failure"
    assert "couldn't be checked" in pull.check.summary

    checker_says(github, "not addressed")
    pull.reply("/debate status")
    github.bot.let_time_pass()
    assert "| C1 | not addressed |" in pull.check.summary

    pull.reply("override C1: I read the fix myself")
    assert pull.check.state == "success"


def test_a_linked_issues_promises_are_checked_and_shown_on_both_sides(linear, github):
    issue = seeded(linear.new_issue(), "C1")
    issue.reply("agree all")
    checker_says(github, ("int(text.strip())", 20))

    pull = github.open_pull(description="Fixes ENG-1", files=FIXED)
    github.bot.let_time_pass()

    assert "| `ENG-1` C1 | addressed |" in pull.check.summary
    assert "| C1 | addressed |" in issue.record
    assert "acme/shop#1" in issue.record


def test_a_private_teams_promises_are_checked_and_only_that_team_reads_the_remarks(linear, github):
    issue = seeded(linear.new_issue(team=linear.stand_in.add_team("BRD", "Board", "private")), "C1")
    issue.reply("agree all")
    checker_says(github, "not addressed")

    pull = github.open_pull(description="Fixes BRD-1")
    github.bot.let_time_pass()

    assert pull.check.title == "The gate is open on BRD-1. 0 of 1 agreed rows addressed."
    assert ["See the diff." in it for it in (issue.record, pull.check.summary)] == [True, False]
    assert "Nobody" not in pull.check.summary


def overridden_on_linear(linear, github, **details):
    shop = Pin(repository="acme/shop", commit=github.repository.tip("main"))
    linear.bot.configure(debatebot_repo="acme/shop")
    seeded(linear.new_issue(**details), "C1", pins=[shop]).reply("override C1: we are selling that division")


class TestPrecedent:
    def test_the_next_panel_hears_what_was_set_aside_and_why_while_it_stands(self, tracker, github):
        tracker.bot.configure(debatebot_repo="acme/shop")
        first = tracker.debated_issue(rows="C1 C2")
        rejection = first.reply("agree C1\nreject C2: all traffic is behind the VPN")

        tracker.debated_issue(title="Export customers")
        assert "Problem c2" in tracker.reviews[-1].shared
        assert "rejected. Reason: all traffic is behind the VPN" in tracker.reviews[-1].shared
        assert "Problem c1" not in tracker.reviews[-1].shared

        relations = tracker.bot.services.relations
        assert len(relations.precedents("acme/shop")) == 1
        first.delete(rejection)
        assert relations.precedents("acme/shop") == {}

    @pytest.mark.parametrize("public", [True, False])
    def test_a_private_decision_never_reaches_a_public_thread(self, linear, github, public):
        github.repository.private = not public
        overridden_on_linear(linear, github)

        github.solo_reviewed_issue()
        assert ("selling that division" in github.model.calls.pop().shared) != public

    def test_a_private_teams_decision_stays_in_that_team(self, linear, github):
        board = linear.stand_in.add_team("BRD", "Board", "private")
        overridden_on_linear(linear, github, team=board)

        for place, details in ((linear, {}), (github, {}), (linear, {"team": board})):
            place.solo_reviewed_issue(**details)
            assert ("selling that division" in place.model.calls.pop().shared) == bool(details)
