import csv
import json
from datetime import UTC, datetime, timedelta

import pytest

from debatebot.core.case import Case
from debatebot.core.history import Completed, Replied, last
from debatebot.operations.expenses import book_key
from debatebot.operations.statistics import count
from debatebot_workers.sandbox.model import HttpError
from tests.conversations.test_spend import spent_today
from tests.support.pages import STORED, store_copies, words
from tests.support.pushes import Pushing, saying


def lines(response):
    assert response.headers["content-type"].startswith("text/csv")
    return list(csv.DictReader(response.text.splitlines()))


def test_every_kind_of_call_is_counted_and_the_total_is_the_caps_own(bot, linear, github, get):
    usual, issue = linear.model.answer, linear.debated_issue(rows="C1")
    for reply in ("/debate ask why is C1 critical?", "I suppose C1 is fine by me", "agree C1", "/debate revise"):
        issue.reply(reply)
    linear.model.answer = lambda call: HttpError(401) if "This is Round 2" in call.prompt else usual(call)
    linear.new_issue(team=linear.stand_in.add_team("OPS", "Operations")).label()
    work, mend = Pushing(github, promises="advise"), "page_limit = min(asked, 100)"
    work.pull.reply("agree C1")
    work.push({5: mend}, saying(mended={"I1": mend}))

    spent, page = lines(get("/debates/spend.csv")), words(get("/debates/spend"))

    assert {(it["team"], it["kind"]) for it in spent} == {
        *(("ENG", kind) for kind in ("debate", "question", "reply sorting", "revision")),
        ("OPS", "debate"),
        *(("acme/shop", kind) for kind in ("debate", "push review", "promise check")),
    }
    assert sum(float(it["dollars"]) for it in spent) == pytest.approx(spent_today(bot), abs=1e-4)
    assert f"Spent ${spent_today(bot):.2f}" in page
    assert "2 of 2 decided findings; 0 rejected, 1 fixed" in page
    assert {it["team"] for it in lines(get("/debates/spend.csv?team=ops"))} == {"OPS"}


def test_a_debate_of_an_earlier_version_is_counted_on_its_own_day(bot, linear, get):
    record = Case.model_validate_json(STORED).record
    day = (datetime.now(UTC) - timedelta(days=40)).date()
    store_copies(
        bot, 2, records=[record.model_copy(update={"completed_at": datetime(*day.timetuple()[:3], tzinfo=UTC)})]
    )

    assert "Nothing was spent" in words(get("/debates/spend"))
    assert f"Spent ${2 * record.spend.dollars:.2f}" in words(get("/debates/spend?days=90"))
    [line] = lines(get(f"/debates/spend.csv?start={day}&end={day}"))
    assert (line["day"], line["team"], line["kind"]) == (str(day), "OLD", "debate")


def test_a_teams_name_stays_text_in_a_spreadsheet_and_tokens_are_shown_where_there_is_no_price(bot, linear, get):
    teams = ["=1+1", "-acme/shop", "1E5", "@x", 'a,"b"']
    bot.redis.hset(book_key(f"{datetime.now(UTC):%F}"), mapping={f"tokens\tdebate\t{it}": 200 for it in teams})

    assert {it["team"] for it in lines(get("/debates/spend.csv"))} == {"'=1+1", "'-acme/shop", "'1E5", "'@x", 'a,"b"'}
    assert "Spent 1,000 tokens" in words(get("/debates/spend"))


def test_a_period_that_makes_no_sense_gets_a_page_that_says_why(linear, get):
    for query in ("days=abc", "days=0", "days=99999999999", "start=2026-02-30", "start=9999-01-01"):
        response = get(f"/debates/spend?{query}")
        assert (response.status_code, "That is no period" in response.text) == (400, True), query


def test_the_time_to_an_open_gate_runs_from_the_record_to_the_last_decision():
    case = Case.model_validate(json.loads(STORED))
    assert count(case).seconds_shut is None

    reply, at = last(case.history, Replied), last(case.history, Completed).at + timedelta(hours=3)
    rulings = tuple(reply.rulings[0].model_copy(update={"row": it.id, "decision": "agreed"}) for it in case.record.rows)
    case.history.append(reply.model_copy(update={"comment_id": "last", "at": at, "rulings": rulings}))
    assert count(case).seconds_shut == 3 * 3600
