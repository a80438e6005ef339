"""How many requests the everyday things cost, and that saving one never opens a gate."""

import html
import random
import re
import threading
import time
import tomllib
from importlib.resources import files

import pytest
from pydantic import SecretStr

from debatebot.trackers.rate_limits import reached_limits
from debatebot_workers.jobs.sweep import sweep
from debatebot_workers.onboarding.doctor.service import check_service
from tests.support.github import SIGN_INS
from tests.support.reviewers import citing
from tests.support.seeding import finish_debate, seeded

INIT_POLICY = tomllib.loads((files("debatebot_workers.onboarding.init") / "debatebot.toml").read_text())["policy"]


@pytest.fixture(params=SIGN_INS)
def sign_in(request):
    return request.param


@pytest.fixture
def place(github, sign_in):
    """As `init` sets it up, and signed in already."""
    github.bot.configure({"policy": INIT_POLICY})
    github.open_pull()
    return github


def cost(place, act, *arguments, **details):
    """The requests for an act and its echoes."""
    place.bot.settle()
    before = len(place.stand_in.calls)
    act(*arguments, **details)
    place.bot.settle()
    return len(place.stand_in.calls) - before


def test_a_new_head_costs_three_requests_with_a_thread_and_a_policy_of_its_own(place):
    assert cost(place, place.new_issue) == 3

    place.set_policy("consider_gates = true")
    pull = place.open_pull()
    pull.write("Thanks, all")
    place.stand_in.review_comment(pull.issue, "Why this?", "shop/orders.py", 20)

    assert cost(place, pull.push, {"a": "a"}) == 3
    assert pull.check.state == "success"


def test_what_cannot_change_a_gate_costs_nothing_on_either_tracker(place, linear):
    linear.new_issue()
    pull, issue, hub = place.open_pull(branch="eng-1-export"), place.plain_issue(), place.stand_in
    linear.stand_in.calls.clear()

    def talk():
        pull.edit(pull.write("@author I agree with all of it"), "I agree")
        issue.write("@author I agree with all of it")
        hub.review(pull.issue, "Reject C1?", comments=[("shop/orders.py", 20, "See /docs")])
        hub.edit_issue(pull.issue, title="Better", description="Clearer")
        hub.add_label(pull.issue, "bug")
        hub.remove_label(pull.issue, "bug")
        hub.ready(pull.issue)
        hub.close(pull.issue)

    assert (cost(place, talk), linear.stand_in.calls) == (0, [])


def test_a_debate_costs_at_most_forty_requests_and_a_reply_ten(place):
    seeded(place.new_issue()).reply("agree all")  # this creates the labels
    answer = citing({"Input is evaluated": ("line_20 = eval(text)", "shop/orders.py", 21)})

    def answer_once_progress_is_shown(call):
        with one_at_a_time:
            place.bot.reconcile_now()
        return answer(call)

    one_at_a_time, place.model.answer = threading.Lock(), answer_once_progress_is_shown
    pull = place.open_pull()

    assert cost(place, pull.label) <= 40
    assert (pull.check.state, len(pull.issue.posts("pull_request_review_comment"))) == ("failure", 1)
    for reply, state in [("agree all", "success"), ("reopen C1", "failure")]:
        assert cost(place, pull.write, reply) <= 10
        assert pull.check.state == state


@pytest.mark.parametrize(
    "change",
    [
        lambda hub, pull: hub.edit_issue(pull, description="needsDebate: true"),
        lambda hub, pull: hub.retarget(pull, "strict"),
        lambda hub, pull: hub.add_label(pull, "debate:passed"),
        lambda hub, pull: hub.comment(pull, "/DEBATE"),
    ],
)
def test_what_can_change_the_gate_of_an_undebated_pull_request_does(github, change):
    github.stand_in.commit(github.repository, {".debatebot.toml": 'require_paths = ["shop"]'}, "strict")
    pull = github.open_pull()
    assert pull.check.state == "success"

    change(github.stand_in, pull.issue)
    github.bot.settle(debates=False)

    assert pull.check.state != "success"


def test_an_edit_that_visibly_names_a_shut_issue_shuts_an_undebated_pull_request(github, linear):
    seeded(linear.new_issue())
    for edit in ({"description": "Fixes ENG-1"}, {"title": "ENG-1: Export"}):
        pull = github.open_pull(description="<!-- Fixes ENG-1 -->")
        assert pull.check.state == "success"

        github.stand_in.edit_issue(pull.issue, **edit)
        github.bot.settle(debates=False)
        assert pull.check.state != "success"


def written(place, sha):
    """Every state that a commit has been given."""
    runs = [it.fields.get("conclusion", "pending") for it in place.repository.check_runs if it.sha == sha]
    return runs + [it.state for it in place.repository.statuses if it.sha == sha]


@pytest.mark.parametrize("forgets", [False, True])
def test_late_and_reordered_payloads_never_write_success_over_a_shut_gate(place, forgets):
    bot, hub, pull = place.bot, place.stand_in, place.open_pull()
    late = bot.sent[:]
    hub.push(pull.issue, {"a": "a"})
    hub.edit_issue(pull.issue, title="Better")
    hub.add_label(pull.issue, "bug")
    pull.write("I agree with all of it")
    twin = place.new_issue(head=pull.issue.head, fork=True, by=place.outsider)
    hub.close(twin.issue)
    hub.reopen(twin.issue)
    late += bot.take_deliveries()
    pull.write("/debate")
    finish_debate(pull)
    if forgets:
        bot.redis.flushall()

    for delivery in random.Random(0).sample(late * 2, 2 * len(late)):
        bot.deliver([delivery])
        bot.settle()

    assert pull.check.state == "failure"
    assert "success" not in written(place, pull.issue.head)


def test_a_push_that_is_heard_before_the_request_that_came_first_does_not_pass(place):
    pull = place.open_pull()
    place.stand_in.review(pull.issue, "/debate", by=place.maintainer)
    place.bot.take_deliveries()

    pull.push({"a": "a"}, debates=False)
    finish_debate(pull)

    assert pull.check.state == "failure"
    assert "success" not in written(place, pull.issue.head)


def test_a_gate_that_is_shut_while_its_twin_is_being_read_stays_shut(github, monkeypatch):
    plain, host = github.open_pull(), "debatebot.trackers.github.host.GitHubHost.read_file"
    twins = []

    def debate_a_twin_meanwhile(*_):
        monkeypatch.undo()
        twins.append(github.new_issue(head=plain.issue.head, fork=True, draft=True))
        twins[0].label()

    monkeypatch.setattr(host, debate_a_twin_meanwhile)
    github.stand_in.rerequest(plain.issue)
    github.bot.settle()

    assert (twins[0].labels, plain.check.state) == ({"debate:blocked"}, "failure")


def test_among_more_than_a_page_of_open_pull_requests_an_old_twin_still_holds_a_commit(github):
    debated, plain = seeded(github.new_issue()), github.open_pull()
    for _ in range(101):
        github.new_issue(head=github.repository.tip("main"))
    github.bot.take_deliveries()
    github.bot.redis.flushall()
    plain.push({"a": "a"})
    assert cost(github, plain.push, {"a": "b"}) == 3

    github.stand_in.reset(plain.issue, debated.issue.head)
    github.bot.settle()

    assert "success" not in written(github, debated.issue.head)[1:]
    assert plain.check.state == "failure"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_is_read_however_it_was_saved(github, encoding):
    github.set_policy('require_paths = ["shop"]\r\n'.encode(encoding))
    assert "because this changes" in github.open_pull(by=github.outsider).last_bot_comment


def test_a_policy_that_may_not_be_read_is_not_taken_for_none(github):
    github.set_policy('require_paths = ["shop"]')
    del github.stand_in.permissions["contents"]
    pull = github.new_issue()
    github.bot.settle(faults=True)
    assert pull.check is None


def test_waiting_edits_merge_and_replies_and_new_heads_go_first(github):
    bot, hub = github.bot, github.stand_in
    edited, pushed, replied = seeded(github.new_issue()), github.open_pull(), seeded(github.new_issue())
    for n in range(20):
        hub.edit_issue(edited.issue, description=f"Version {n}")
    hub.push(pushed.issue, {"a": "a"})
    replied.write("agree all")
    bot.deliver(bot.take_deliveries())

    waiting = [job.args[0]["subject"]["id"] for job in bot.services.queues.reconciles.jobs]

    assert waiting == [it.issue.subject_id for it in (replied, pushed, edited)]


def test_a_rate_limit_stops_all_requests_and_is_shown_until_it_ends(github, caplog, redis_url):
    bot, hub, pull = github.bot, github.stand_in, seeded(github.new_issue())
    bot.configure(debatebot_web_token="t" * 32)
    hub.limit_seconds = 600
    hub.fail_next("pulls/get", "rate_limit")
    pull.rewrite("One")

    assert sum(cost(github, pull.write, text) for text in ("Hm", "Well", "agree all")) == 0
    (said,) = {str(it) for it in reached_limits(bot.redis)}
    assert said.startswith("GitHub's rate limit for acme is reached, until ")
    assert said in caplog.text
    assert said in [
        it.text for it in check_service(bot.settings.model_copy(update={"redis_url": SecretStr(redis_url)}))
    ]
    headers = {"Authorization": f"Bearer {'t' * 32}"}
    for page in ("/debates", "/debates/github/acme/shop%231"):
        assert said in html.unescape(bot.client.get(page, headers=headers).text)
    metric = re.search(
        r'rate_limited_until_seconds{tracker="github"} (\S+)', bot.client.get("/metrics", headers=headers).text
    )
    assert float(metric[1]) == pytest.approx(time.time() + 600, abs=60)

    bot.redis.delete("debatebot:rate-limits")
    before = len(hub.calls)
    bot.settle(faults=True)
    assert (pull.check.state, hub.calls[before:].count("pulls/get")) == ("success", 1)
    assert "rate limit" not in bot.client.get("/debates", headers=headers).text


def test_the_sweep_spends_at_most_a_tenth_of_the_allowance_and_puts_requests_first(github):
    bot, hub = github.bot, github.stand_in
    bot.configure({"github": {"repositories": ["acme/shop", *(f"acme/gone-{n}" for n in range(60))]}})
    for _ in range(150):
        github.plain_issue().write("Me too")
    asking = github.plain_issue(labels=["needs-debate"])
    hub.take_deliveries()

    for _ in range(30):
        sweep(bot.services)
        bot.settle(debates=False)

    assert 300 < len(hub.calls) <= 500
    assert asking.labels == {"debate:running"}
