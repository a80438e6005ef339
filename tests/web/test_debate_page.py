import re

import pytest

from debatebot_workers.sandbox.model import HttpError
from tests.support import moderated
from tests.support.council import deliberating
from tests.support.pages import page_of, store_copies, words
from tests.support.pure_debates import ReviewedIssue, Reviewers
from tests.support.seeding import finish_debate


@pytest.fixture
def debated(bot, linear, tmp_path):
    """Holds a debate without the tracker, and stores its case. Gives the record."""

    def debate(command, answer):
        reviewers = Reviewers(tmp_path)
        reviewers.answer = answer
        issue = ReviewedIssue(reviewers)
        issue.rewrite(moderated.PASSAGE)
        issue.reply(command)
        store_copies(bot, 1, **dict(issue.case))
        return issue.case.record

    return debate


def detail(response, row):
    return re.search(rf'id="{row}">.*?(?=<summary><span class="id|<h2)', response.text, re.DOTALL)[0]


def test_a_row_keeps_its_votes_reasons_challenge_and_look_ups_when_it_is_carried(sample_issue, linear, get):
    first = detail(get(page_of(sample_issue)), "C2")
    linear.panel_raises("")
    sample_issue.label()
    carried = detail(get(page_of(sample_issue)), "C2")

    assert "an earlier panel debate" in carried
    assert carried.partition("Who said what")[2] == first.partition("Who said what")[2]
    for shown in ("Contradict", "the challenger", "answering the objection", "What they looked up"):
        assert shown in carried
    assert "A reviewer quoted evidence against it" in carried


def test_code_is_linked_at_the_commit_that_was_debated(bot, linear, get):
    store_copies(bot, 1)
    store = bot.services.store
    case = store.load(next(store.refs()))
    record, commit = case.record, case.record.pins[0].commit
    url = f"https://code.example/blob/{commit}/a.py#L3"
    quote = record.rows[0].evidence[0].model_copy(update={"path": "a.py", "line": 3, "url": url, "verified": True})
    rows = (record.rows[0].model_copy(update={"evidence": (quote,)}),)
    store_copies(bot, 1, records=[record.model_copy(update={"rows": rows, "notes": ("A file went unread.",)})])
    page = get("/debates/linear/0").text

    assert f'<a href="{url}">a.py:3 at {commit[:7]}</a>' in page
    assert page.index("A file went unread.") < page.index("<dt>Gate")


def test_a_council_reads_in_its_own_terms(debated, get):
    debated("/debate council Shard?", deliberating())
    page = words(get("/debates/linear/0"))

    assert "Outcome UNRESOLVED The council couldn't choose" in page
    assert page.count("The trade-off:") >= 3
    assert not re.search("Finding|Raised by|Round 2|Fix:", page.partition(" Report ")[2].partition(" Report ")[0])


def test_a_moderated_row_shows_each_reply(debated, get):
    tension = debated("/debate moderated", moderated.Script()).details["tensions"][0]

    assert tension["responses"][0]["reply"]
    assert tension["responses"][0]["reply"] in detail(get("/debates/linear/0"), tension["row"])


def test_a_debate_that_runs_fails_or_is_skipped_says_so_at_the_top(linear, get):
    def top():
        return words(get(page_of(issue))).partition(" Gate ")[0]

    issue, usual = linear.new_issue(), linear.model.answer
    issue.label(debates=False)
    assert "The debate is running" in top()

    linear.model.answer = lambda call: usual(call) if "You are the UX" in call.prompt else HttpError(401)
    linear.bot.settle()
    assert "The debate failed." in top()
    assert "/debate skip: reason" in top()

    issue.reply("/debate skip: a hotfix")
    assert re.search("Skipped by maintainer, .*: a hotfix", top())

    issue.label(debates=False)
    finish_debate(issue, "C1")
    issue.label(debates=False)
    issue.reply("/debate cancel")
    assert "A later debate was cancelled by maintainer. Below is the last one that was completed." in top()
    failed = re.search(r'href="(\?debate=[^"]+)"[^>]*>Failed', get(page_of(issue)).text)[1]
    assert "This is an earlier debate. The latest one governs the gate. The debate failed." in words(
        get(page_of(issue) + failed)
    )
