"""What the review of a push makes of the model's answer. The repository is real, and the model is scripted."""

from functools import partial

import pytest

from tests.support.panel import listed
from tests.support.pure_debates import ReviewedPull
from tests.support.pushes import finding, quote, saying

OPEN = ("success", "Every gating row is decided.")
LIMIT, DROP = "page_limit = min(asked, 100)", "drop_table(orders_table)"


@pytest.fixture
def debated_pull(reviewers, tmp_path):
    return partial(ReviewedPull, reviewers, tmp_path / "shop")


def check(pull):
    return pull.check.state, pull.check.title


@pytest.mark.parametrize(("command", "challengers"), [("/debate", 1), ("/debate solo", 0)])
def test_a_challenger_follows_a_panel_and_not_solo(debated_pull, reviewers, command, challengers):
    pull = debated_pull("", command=command)
    pull.push({30: DROP}, saying(finding("critical", "It drops the table", DROP)))

    assert (len(reviewers.asked("PushReview")), len(reviewers.asked("PanelReview"))) == (1, challengers)
    assert check(pull) == ("failure", "C1 needs a decision.")
    assert "Verdict: REVISE" in pull.record


def test_what_the_challenger_refutes_gets_no_row(debated_pull, reviewers):
    pull, usual = debated_pull(), reviewers.answer
    pull.reply("agree all")

    def refute(call):
        if call.schema_name == "PanelRebuttal":
            conceded = {"position": "concede", "reason": "So it is."}
            return {"rebuttals": [{"finding": it} | conceded for it in listed(call.prompt)]}
        said = usual(call)
        for vote in said.get("votes", ()):
            vote |= {"category": "CONTRADICT", "evidence": [quote("line_20 = eval(text)")]}
        return said

    reviewers.answer = refute
    pull.push({30: DROP}, saying(finding("critical", "It drops the table", DROP)))

    assert (check(pull), list(pull.table)) == (OPEN, ["C1", "I1"])
    assert "“It drops the table” was refuted" in pull.record


def test_a_file_that_cannot_be_read_gets_a_row_and_no_call(debated_pull, reviewers):
    pull = debated_pull()
    pull.reply("agree all")
    pull.push({}, files={".env": "PASSWORD=hunter2\n"})
    assert (check(pull), reviewers.calls) == (("failure", "I2 needs a decision."), [])

    pull.push({}, files={".env": None})
    assert (check(pull), list(pull.table)) == (("failure", "I2 needs a decision."), ["C1", "I1", "I2"])
    assert "no longer in the diff" in pull.table["I2"][-1]


@pytest.mark.parametrize(
    ("lines", "claim"),
    [
        ({5: "something_else = 5"}, LIMIT),
        ({5: "something_else = 5"}, "line_20 = eval(text)"),
        ({5: f"# {LIMIT}"}, LIMIT),
        ({20: None}, "line_20 = eval(text)"),
    ],
    ids=["not there", "not new", "a comment", "a deletion"],
)
def test_only_a_checked_quote_of_new_code_resolves_a_row(debated_pull, lines, claim):
    pull = debated_pull("I1")
    pull.push(lines, saying(mended={"I1": claim}))
    assert check(pull) == ("failure", "I1 needs a decision.")


def test_a_fix_names_its_own_commit_and_is_gone_even_if_its_line_stands_elsewhere(debated_pull):
    pull = debated_pull("I1")
    fix = pull.commit({5: LIMIT})
    pull.push({35: "tidy_name = 35"}, saying(mended={"I1": LIMIT}))
    assert pull.table["I1"][-2].startswith(f"resolved ([{fix[:7]}]")

    pull.push({38: LIMIT})
    pull.push({5: None})
    assert check(pull) == ("failure", "I1 needs a decision.")


def test_a_later_debate_keeps_a_fix_only_while_it_is_there(debated_pull):
    pull = debated_pull("I1", on_change="keep")
    pull.push({5: LIMIT}, saying(mended={"I1": LIMIT}))
    pull.reply("/debate review")
    pull.reply("/debate solo")
    assert check(pull) == OPEN

    pull.push({5: None})
    pull.reply("/debate solo")
    assert check(pull) == ("failure", "I1 needs a decision.")
