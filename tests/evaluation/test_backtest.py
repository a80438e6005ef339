import json
import re
from dataclasses import asdict

import pytest

from tests.support.repos import Repo

HOSTILE = '<img src="x" onerror="alert(1)"> divides by zero'
BRIEFLY = ("--repo", "shop", "--protocol", "solo", "--unblamed", "0")  # one review, by one voice


def test_listing_needs_no_model(terminal, shop, model):
    listing = terminal.run("backtest", "--repo", "shop", "--list")
    found = json.loads(terminal.run("backtest", "--repo", "shop", "--list", "--json").out)

    assert (listing.code, model.calls) == (0, [])
    assert re.search(rf"{shop.blamed[:10]} .* Tidy mean\n    blamed by {shop.fix[:10]}, .*: Fixes: ", listing.out)
    assert [it["commit"] for it in (*found["blamed"], *found["unblamed"])] == [shop.blamed, shop.ordinary]


def test_without_a_terminal_or_yes_it_only_estimates(terminal, shop, model):
    run = terminal.run("backtest", "--repo", "shop", "--max-dollars", "0.01")

    assert (run.code, model.calls, list(terminal.folder.glob("*.html"))) == (2, [], [])
    assert re.search(r"Estimate: about \$\d+\.\d\d for 2 panel reviews and their grading", run.err)
    assert "more than the cap" in run.err
    assert "Nothing was spent: there is no terminal to ask in. Add --yes" in run.err


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("\n", 2)])
def test_in_a_terminal_it_asks(terminal, shop, script, model, answer, code):
    script([])
    run = terminal.run("backtest", *BRIEFLY, stdin=answer, typed=True)
    assert (run.code, bool(model.calls)) == (code, code == 0)


def test_it_replaces_only_its_own_files(terminal, shop, script):
    script([])
    command = ("backtest", *BRIEFLY, "--yes", "--records", "records")
    assert [terminal.run(*command).code for _ in range(2)] == [0, 0]
    paths = [min(terminal.folder.glob(it)) for it in ("backtest.html", "records/*.solo.json", "records/*.solo.md")]

    for path in paths:
        its_own = path.read_bytes()
        path.write_text("Mine")
        assert (terminal.run(*command).code, path.read_text()) == (2, "Mine")
        path.write_bytes(its_own)

    for path in paths:
        path.write_text("Mine")
    assert terminal.run(*command, "--force").code == 0


def test_a_backtest_reports_each_row_beside_its_fix_and_resumes(terminal, shop, script, model):
    script([("critical", HOSTILE)], stating=[HOSTILE], looks=[("history", {"path": "shop/orders.py"})])

    run = terminal.run("backtest", "--repo", "shop", "--yes")

    assert run.code == 0
    assert re.search(rf"{shop.blamed[:10]}  caught  C1 .*Tidy mean\n{shop.ordinary[:10]}  held ", run.out)
    assert [call.schema_name for call in model.calls if "LATER" in str(asdict(call))] == ["Grades"]
    page = (terminal.folder / "backtest.html").read_text()
    assert re.search(r"&lt;img src=&#34;x&#34; .*The later fix.*Guard mean, LATER", page, re.DOTALL)
    assert not re.search(r'<img|<script|<link|url\(|href="[^#]', page)

    model.calls.clear()
    found = json.loads(terminal.run("backtest", "--repo", "shop", "--yes", "--json").out)
    assert (model.calls, found["paid"]["dollars"], found["review_dollars"] > 0) == ([], 0, True)
    assert (found["caught"]["count"], found["held"]["count"], found["blamed"][0]["outcome"]) == (1, 1, "caught")


@pytest.mark.parametrize(
    ("severity", "explained", "outcome"), [("consider", True, "noted"), ("critical", False, "missed")]
)
def test_only_a_gating_row_that_names_a_known_fault_is_a_catch(terminal, shop, script, severity, explained, outcome):
    script([(severity, "Zero")], stating=["Zero"], explained=explained, solo=True)
    found = json.loads(terminal.run("backtest", *BRIEFLY, "--yes", "--json").out)
    assert (found["blamed"][0]["outcome"], found["caught"]["count"]) == (outcome, 0)
    assert found["unexplained"] == (not explained)


def test_the_cap_leaves_a_report_that_says_it_is_partial(terminal, shop, model):
    run = terminal.run("backtest", *BRIEFLY, "--yes", "--max-dollars", "0")

    assert (run.code, model.calls) == (1, [])
    assert f"{shop.blamed[:10]}  stopped" in run.out
    assert "This report is partial" in (terminal.folder / "backtest.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--repo", "plain"], "plain is not a git repository with commits"),
        (["--repo", "blameless"], "There is nothing to replay. A message blames a commit with a revert"),
        (["--repo", "shop", "--html", "absent/report.html"], "Can't save to absent/report.html"),
    ],
)
def test_bad_input_is_refused_before_anything_is_spent(terminal, shop, model, arguments, complaint):
    (terminal.folder / "plain").mkdir()
    Repo(terminal.folder / "blameless", {"a.txt": "a"})
    run = terminal.run("backtest", "--yes", *arguments)
    assert (run.code, model.calls) == (2, [])
    assert complaint in run.err
