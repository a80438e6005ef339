import re

from debatebot.operations.summary import Summary
from tests.support import perspectives
from tests.support.pages import store_copies, words
from tests.support.pure_thread import PureIssue
from tests.support.seeding import seeded


def test_each_filter_narrows_the_list_and_is_kept_in_its_links(bot, linear, github, get):
    bot.configure({"policy": {"deciders": ["maintainer"]}})
    seeded(linear.new_issue("Refunds"))
    github.open_pull(description="Fixes ENG-1")
    linear.model.answer = perspectives.Script("Proceed")
    linear.new_issue(team=linear.stand_in.add_team("OPS", "Operations")).reply("/debate perspectives")

    def listed(query):
        return set(re.findall(r'</a><span class="under">(.*?)</span></th>', get(f"/debates?{query}").text))

    assert listed("gate=blocked") == {"ENG-1", "acme/shop#1"}
    assert listed("gate=passed") == listed("team=ops") == listed("protocol=perspectives") == {"OPS-1"}
    assert listed("team=acme/shop") == {"acme/shop#1"}
    assert listed("person=@Maintainer&show=waiting") == listed("q=refund") == {"ENG-1"}
    assert listed("gate=passed&team=ENG") == listed("gate=nonsense") == set()
    assert "/debates?gate=blocked&amp;team=ENG&amp;show=waiting" in get("/debates?gate=blocked&team=ENG").text


def test_the_list_shows_the_gate_that_the_check_does(bot, linear, github, get):
    bot.configure({"policy": {"hold_sub_issues": True}})
    linear.new_issue(parent=seeded(linear.new_issue(), "C1").issue)
    pull = github.open_pull(description="Fixes ENG-2")
    assert "acme/shop#1 Blocked ENG-1 ENG-2 is held by ENG-1, which has 1 open row" in words(get("/debates"))

    github.set_policy('mode = "advise"')
    pull.reply("/debate status")
    assert pull.check.state == "success"
    assert "acme/shop#1 Blocked Advice only" in words(get("/debates"))

    pull.reply("/debate skip: a hotfix")
    assert "acme/shop#1 Skipped" in words(get("/debates?show=settled"))


def test_a_gate_is_shut_for_as_long_as_it_has_not_been_open():
    issue = PureIssue("C1")
    issue.label()
    issue.finish_debate("C1")
    asked = issue.case.history[0].at
    assert Summary.of(issue.case).shut_since == asked

    issue.reply("agree all")
    assert Summary.of(issue.case).shut_since is None
    issue.reply("reopen C1")
    assert Summary.of(issue.case).shut_since == issue.case.history[-1].at > asked


def test_a_query_that_makes_no_sense_still_gives_the_list(bot, linear, get):
    store_copies(bot, 1)
    for query in ("page=abc", "page=-1", "page=", "page=" + "9" * 5000, "show=%00&q=%ff"):
        assert "Waiting" in words(get(f"/debates?{query}")), query


def test_short_addresses_lead_to_pages(bot, linear, github, get):
    store_copies(bot, 2)
    github.new_issue().reply("/debate skip: a hotfix")
    leads = {
        "/": "/debates",
        "/debates/?gate=passed": "/debates?gate=passed",
        "/debates/old-1": "/debates/linear/1",
        "/debates/linear/OLD-1/": "/debates/linear/1",
        "/debates/acme/shop%231": "/debates/github/acme/shop%231",
        "/debates/acme/shop/1": "/debates/github/acme/shop%231",
        "/debates/OLD": "/debates?team=OLD",
    }
    assert {path: get(path).url.raw_path.decode() for path in leads} == leads

    missing = get("/debates/ENG-404")
    assert (missing.status_code, 'href="/debates?q=ENG-404"' in missing.text) == (404, True)


def test_with_no_token_the_front_page_says_how_to_turn_the_pages_on(bot, linear):
    assert "<code>DEBATEBOT_WEB_TOKEN</code>" in bot.client.get("/").text
