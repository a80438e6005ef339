"""A Linear team, or a GitHub repository, with a policy and daily dollars of its own."""

from datetime import UTC, datetime

import pytest

from debatebot.config import Config
from debatebot.core.toml import BadConfig, parse_toml
from tests.support.pushes import Pushing
from tests.support.seeding import seeded


def spent(bot, whose=""):
    return sum(map(float, bot.redis.hvals(f"debatebot:spend:{whose}day:{datetime.now(UTC):%F}:dollars")))


@pytest.mark.parametrize("name", ["pay", "Payments"])
def test_a_teams_policy_lies_over_the_installations_and_touches_no_other_team(linear, bot, name):
    route = {"team": name, "policy": {"consider_gates": True}}
    bot.configure({"policy": {"deciders": ["maintainer"]}, "routes": [route]})
    theirs = seeded(linear.new_issue(team=linear.stand_in.add_team("PAY", "Payments")), "N1")

    assert (theirs.labels, seeded(linear.new_issue(), "N1").labels) == ({"debate:blocked"}, {"debate:passed"})
    theirs.reply("agree all", by=linear.author)
    assert theirs.labels == {"debate:blocked"}


def test_a_route_can_hold_sub_issues_where_the_installation_does_not(linear, bot):
    bot.configure({"routes": [{"team": "ENG", "policy": {"hold_sub_issues": True}}]})
    child = linear.new_issue(parent=seeded(linear.new_issue()).issue, state="Todo")

    child.move("In Progress")
    assert child.state == "Todo"


def test_a_repositorys_file_goes_over_its_route_but_cannot_widen_it(github, bot):
    named = {"repository": "Acme/Shop", "policy": {"consider_gates": True, "deciders": ["maintainer"]}}
    bot.configure({"routes": [{"repository": "acme/*", "day_dollars": 0}, named]})
    github.set_policy("consider_gates = false")
    assert github.debated_issue("N1").labels == {"debate:passed"}

    github.set_policy('deciders = ["author"]')
    pull = github.debated_issue("N1")
    assert any("can only narrow" in comment.body for comment in pull.bot_comments)
    assert pull.check.state != "success"


def test_a_team_that_has_spent_its_day_stops_no_other_and_the_installations_cap_stops_all(linear, bot, model):
    payments = linear.stand_in.add_team("PAY", "Payments")
    routes = [{"team": "PAY", "day_dollars": 0}, {"team": "ENG", "day_dollars": 50}]
    bot.configure({"routes": routes})

    refused = linear.debated_issue(team=payments)
    assert (refused.labels, model.calls) == ({"debate:failed"}, [])
    assert "PAY's cap of $0.00 for one day was reached" in refused.last_bot_comment
    assert "in the route of PAY" in refused.last_bot_comment
    assert linear.debated_issue().labels == {"debate:blocked"}

    bot.configure({"routes": routes, "limits": {"day_dollars": spent(bot)}})
    assert "The cap of" in linear.debated_issue().last_bot_comment


def test_every_kind_of_paid_job_is_charged_to_the_route(github, bot):
    work = Pushing(github, debate=False)
    bot.configure({"routes": [{"repository": "acme/shop", "day_dollars": 50, "policy": {"on_change": "review"}}]})
    work.pull.reply("/debate ask why is C1 critical")
    work.pull.reply("I could live with C1, I suppose")
    work.pull.reply("agree all")
    work.push({5: "page_limit = 100"})
    bot.let_time_pass()
    github.set_policy('on_change = "keep"')
    other = github.debated_issue("C1")
    other.reply("agree all")
    other.push({"shop/limits.py": "LIMIT = 10\n"})
    bot.let_time_pass()

    jobs = {key.decode().split(":")[3].partition("-")[0] for key in bot.redis.scan_iter("debatebot:spend:debate:*")}
    assert {"short", "promises"} < jobs
    assert work.reviews
    assert spent(bot, "route:acme/shop:") == pytest.approx(spent(bot))


@pytest.mark.parametrize(
    ("route", "said"),
    [
        ('team = "ENG"', "needs repositories, a policy or a daily cap"),
        ('repositories = ["acme/api"]\nday_dollars = 5', "is for a `team` or a `repository`"),
        ('team = "ENG"\nlabel = "big"\nday_dollars = 5', "which anyone can change"),
        ('repository = "https://github.com/acme/api"\nday_dollars = 5', "must be owner/name"),
        ('team = "ENG"\nrepository = "acme/api"', "goes in `repositories`"),
        ('repository = "acme/api"\nrepositories = ["acme/web"]\nday_dollars = 5', "needs a `team`"),
        ('team = "ENG"\nday_dollars = -1', "line 5: routes.day_dollars"),
        ('team = "ENG"\npolicy.mod = "advise"', "Did you mean mode?"),
        ('team = "ENG"\npolicy.deciders = ["bo"]', "ENG: deciders can only narrow"),
        ('team = "ENG"\nday_dollars = 5\n[[routes]]\nteam = "eng"\nday_tokens = 5', "two routes give eng"),
    ],
)
def test_a_route_that_would_not_do_what_it_seems_to_is_refused(route, said):
    with pytest.raises(BadConfig, match=f"^config.toml, .*{said}" if "line" not in said else said):
        parse_toml(f'[policy]\ndeciders = ["ana"]\n[[routes]]\n{route}\n', Config, "config.toml")
