import json
import re

import pytest
from fastapi.testclient import TestClient

from debatebot.store import Store, connect
from debatebot.web.app import create_app
from tests.support import moderated, perspectives
from tests.support.council import deliberating
from tests.support.pages import STORED, page_of, store_copies, words
from tests.support.seeding import seeded


def test_there_are_no_pages_until_a_token_is_set(bot, linear):
    store_copies(bot, 1)
    for path in ("/debates", "/debates/worth", "/debates/linear/0", "/debates/style.css"):
        assert [bot.client.request(method, path).status_code for method in ("GET", "POST")] == [404, 404], path


@pytest.mark.parametrize("path", ["/debates", "/debates/worth", "/debates/linear/0", "/debates/linear/unknown"])
def test_without_the_token_every_page_is_the_sign_in_form(bot, linear, token, path):
    store_copies(bot, 1)
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xff"}):
        response = bot.client.get(path, headers=headers)
        assert (response.status_code, "Access token" in response.text, "OLD-0" in response.text) == (401, True, False)


def test_signing_in_leads_to_the_page_asked_for_with_a_cookie_that_is_not_the_token(bot, linear, token):
    path = "/debates/github/acme/shop%237?debate=1"
    assert "set-cookie" not in bot.client.post(path, data={"token": "wrong"}).headers

    https = {"X-Forwarded-Proto": "https"}
    response = bot.client.post(path, data={"token": token}, headers=https, follow_redirects=False)

    assert (response.status_code, response.headers["location"]) == (303, path)
    assert {"HttpOnly", "SameSite=lax", "Secure", "Path=/debates"} <= set(response.headers["set-cookie"].split("; "))
    assert "a-token" not in response.headers["set-cookie"]


def test_a_session_ends_with_time_or_a_new_token_and_cannot_be_extended(bot, linear, token, monkeypatch):
    bot.client.post("/debates", data={"token": token})
    cookie = bot.client.cookies["debatebot_session"]
    until, _, signature = cookie.partition(".")

    def status(value):
        return bot.client.get("/debates", headers={"Cookie": f"debatebot_session={value}"}).status_code

    assert (status(cookie), status(f"{int(until) + 1}.{signature}")) == (200, 401)
    with monkeypatch.context() as later:
        later.setattr("debatebot.web.access.time.time", lambda: int(until) + 1)
        assert status(cookie) == 401
    bot.configure(debatebot_web_token="another token")
    assert status(cookie) == 401


def test_the_pages_follow_a_debate_from_its_votes_to_its_last_decision(sample_issue, github, get):
    github.open_pull(description="Fixes ENG-1")
    sample_issue.reply("agree C1, I1\noverride C2")
    listed, page = words(get("/debates")), words(get(page_of(sample_issue)))

    assert "ENG-1 Blocked maintainer Give a reason for C2 Any member Decide I2, I3" in listed
    assert "acme/shop#1 Blocked ENG-1 ENG-1 has 3 open rows" in listed
    assert "Waits on ENG-1" in words(get("/debates/github/acme/shop%231"))
    votes = "Critical · split · contested · escalated Raised Agree Contradict Escalate –"
    assert f"{votes} Override maintainer; needs a reason" in page
    assert "Architectural Purist on I1: critical → important" in page
    assert "Security Skeptic · Round 2" in page
    assert "C1 agreed · C2 override · I1 agreed" in page

    sample_issue.reply("override C2: internal only\nagree all")
    worth = words(get("/debates/worth"))

    assert "Waiting 0 Settled 2" in words(get("/debates"))
    assert "83% 5 of 6 decided findings" in worth
    assert "Round 2 changed the gate 100% of the time: in 1 of 1 panel debate" in worth
    assert "Security Skeptic panel 0% 0 0 1 0 0" in worth


def test_an_earlier_debate_keeps_the_decisions_it_had_and_its_findings_count_once(bot, linear, get):
    issue = linear.debated_issue(rows="C1")
    issue.label()
    issue.reply("agree C1")
    first, second = bot.services.store.load(next(bot.services.store.refs())).records
    bot.redis.delete(f"debatebot:transcript:{first.debate_id}")
    earlier = words(get(f"{page_of(issue)}?debate={first.debate_id}"))

    assert "This is an earlier debate" in earlier
    assert "The transcript has expired" in earlier
    assert "Agreed maintainer" not in earlier
    assert "Agreed maintainer" in words(get(page_of(issue)))
    assert f"${first.spend.dollars + second.spend.dollars:.2f} for 1 agreed finding" in words(get("/debates/worth"))
    assert get(f"{page_of(issue)}?debate=unknown").status_code == 404


@pytest.mark.parametrize(
    ("command", "answer", "shown"),
    [
        ("moderated", moderated.Script, "Important · stalemate Hold"),
        ("perspectives", lambda: perspectives.Script("Reject"), "Action or question Based on Decision C1"),
        ("council Shard?", lambda: deliberating(synthesizer={"follows": "product", "rests_on": []}), "Matter Put by"),
    ],
)
def test_every_protocol_has_a_page(linear, get, command, answer, shown):
    linear.model.answer = answer()
    issue = linear.new_issue(description=moderated.PASSAGE)
    issue.reply(f"/debate {command}")
    page = words(get(page_of(issue)))

    assert shown in page
    assert "Between rounds" not in page


def test_whatever_is_stored_stays_text(bot, linear, get):
    marked = re.sub(r'("(?:title|name|text|reason|quote|cause|problem|plain)":")', r"\1<i x='>`<i>`", STORED)
    store_copies(bot, 1, **json.loads(re.sub(r'"url":"[^"]*"', '"url":"javascript:void(0)"', marked)))

    for path in ("/debates", "/debates/linear/0", "/debates?q=<i>"):
        response = get(path)
        assert "&lt;i" in response.text
        assert not re.search(r"<i[ >]|javascript:", response.text)
        assert response.headers["content-security-policy"].startswith("default-src 'none'")


def test_a_gate_is_judged_by_its_own_repositorys_policy(bot, linear, get):
    store_copies(bot, 1, policy={"consider_gates": True, "deciders": ["lead"]})
    assert "lead Decide I1, I3, N1" in words(get("/debates"))


def test_a_subject_that_was_deleted_waits_on_nobody(bot, linear, get):
    store_copies(bot, 1, desk={"deleted": True})
    assert re.search("Waiting 0 Settled 1 .* OLD-0 Deleted", words(get("/debates")))


def test_work_that_was_cancelled_waits_on_nobody(linear, get):
    issue = seeded(linear.new_issue())
    assert "Waiting 1 Settled 0" in words(get("/debates"))

    issue.move("Canceled")
    assert "Waiting 0 Settled 1" in words(get("/debates"))


def test_a_long_list_is_paged_and_only_what_changed_is_read_again(bot, linear, get, monkeypatch):
    store_copies(bot, 60)
    assert words(get("/debates")).count("OLD-") == 50
    assert "Page 2 of 2" in words(get("/debates?page=9"))
    assert words(get("/debates?page=2")).count("OLD-") == 10
    assert re.findall(r"OLD-\d+", words(get("/debates?q=old-42+finance"))) == ["OLD-42"]

    loads, load = [], Store.load
    monkeypatch.setattr(Store, "load", lambda store, ref: loads.append(ref) or load(store, ref))
    store_copies(bot, 30, history=[], records=[])
    bot.redis.delete("debatebot:case:linear:59")
    assert "All 59 Waiting 29 Settled 30" in words(get("/debates"))
    loads.clear()
    get("/debates")
    assert len(loads) <= 10


def test_a_record_that_cannot_be_read_spoils_no_other(bot, linear, get):
    store_copies(bot, 1)
    bot.redis.set("debatebot:case:linear:new", '{"format": 99}')

    assert re.search("Left out: 1 record .* OLD-0", words(get("/debates")))
    assert "Upgrade debatebot" in get("/debates/linear/new").text


def test_with_redis_down_the_pages_say_so(bot, linear, token, tmp_path):
    client = TestClient(create_app(bot.settings, connect(f"unix://{tmp_path}/nothing.sock")))
    response = client.post("/debates", data={"token": token})
    assert (response.status_code, "Redis is unavailable" in response.text) == (503, True)
