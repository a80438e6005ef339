import logging
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import httpcore2
import httpx
import httpx2
import pytest
import respx

from debatebot.core.toml import BadConfig
from debatebot.settings import Settings
from debatebot.trackers.base import TrackerError, TrackerUnavailable
from debatebot.trackers.linear.sign_in import App
from debatebot.trackers.linear.tracker import LinearTracker
from debatebot.trackers.registry import Clients, webhooks
from debatebot_workers.jobs.services import Services
from tests.support.linear import as_app

A_MONTH = timedelta(days=31)
SECRET, TOKEN = "the-test-secret", "the-test-token"


@pytest.fixture
def site(linear, bot):
    as_app(bot, linear.stand_in)
    return linear.stand_in


def read(bot, issue):
    with bot.services.clients() as clients:
        return clients.tracker("linear").read(issue.id)


def test_an_app_wins_over_a_key_and_writes_under_its_own_name_with_one_token(linear, site, bot, caplog):
    with caplog.at_level(logging.DEBUG):
        issue = linear.debated_issue()
        issue.reply("agree all")

    assert issue.labels == {"debate:passed"}
    assert {comment.author for comment in issue.bot_comments} == {site.app_user}
    assert site.app.scopes == {"read", "write", "app:assignable", "app:mentionable"}
    [token] = site.app.tokens
    assert token not in caplog.text
    assert site.app.client_secret not in caplog.text


def test_a_token_that_expires_twice_under_two_workers_is_renewed_once_each_time(site, bot, redis_url):
    issue, together = site.create_issue("Export"), threading.Barrier(2, action=lambda: site.let_time_pass(A_MONTH))

    def work(_):
        with Services.on(redis_url, bot.settings).clients() as clients:
            counts = []
            for _ in range(3):
                together.wait(10)
                assert clients.tracker("linear").read(issue.id)
                counts.append(len(site.app.tokens))
            return counts

    with ThreadPoolExecutor(2) as workers:
        assert list(workers.map(work, range(2))) == [[1, 2, 3], [1, 2, 3]]


def test_a_token_that_expires_between_the_debate_and_its_comment_costs_no_model_call(linear, site, bot, model):
    issue = linear.new_issue()
    issue.label(debates=False)
    assert bot.work([bot.services.queues.debates]) == []
    calls = len(model.calls)
    assert calls
    assert not issue.records

    site.let_time_pass(A_MONTH)
    bot.settle()

    assert (len(issue.records), issue.labels) == (1, {"debate:blocked"})
    assert (len(site.app.tokens), len(model.calls)) == (2, calls)


def test_a_token_revoked_by_someone_asking_for_other_scopes_is_replaced(site, bot):
    issue = site.create_issue("Export")
    read(bot, issue)
    form = {"grant_type": "client_credentials", "scope": "read"}
    httpx2.post(f"{site.url}/oauth/token", data=form, auth=(site.app.client_id, site.app.client_secret))

    assert read(bot, issue)
    assert len(site.app.tokens) == 3


def test_signing_in_without_the_store_leaves_the_workers_token_alive(site, bot):
    issue = site.create_issue("Export")
    read(bot, issue)
    with closing(Clients(bot.settings)) as clients:
        assert clients.tracker("linear").read(issue.id)

    assert read(bot, issue)
    assert len(site.app.tokens) == 2


def test_an_app_that_does_not_allow_client_credentials_says_what_to_switch_on(site, bot):
    site.app.allows_client_credentials = False
    with pytest.raises(TrackerError, match=r"does not support the client_credentials.*switched on"):
        read(bot, site.create_issue("Export"))


@pytest.mark.parametrize(
    ("answer", "passes", "says"),
    [
        (httpx.Response(400, json={"error": "invalid_client", "error_description": SECRET}), False, "CLIENT_SECRET"),
        (httpx.Response(404, text=SECRET), False, "LINEAR_API_URL"),
        (httpx.Response(200, json={"access_token": f"{TOKEN}\n"}), True, "holds no token"),
        (httpx.Response(429, headers={"Retry-After": "5"}), True, "HTTP 429"),
        (httpx.Response(503), True, "HTTP 503"),
        (httpcore2.ConnectError(f"No route for {SECRET}"), True, "can't be reached"),
        (httpx.Response(200, json={"access_token": TOKEN, "expires_in": 60}), False, "Bad [token]"),
    ],
)
def test_a_failed_sign_in_names_its_cause_and_shows_no_secret(answer, passes, says):
    url = "http://127.0.0.1/graphql"
    tracker = LinearTracker(url, App(url, "client", SECRET), 10_000)
    with respx.mock(using="httpcore2", assert_all_called=False) as mock, closing(tracker):
        mock.post("http://127.0.0.1/oauth/token").mock(side_effect=[answer, answer])
        mock.post(url).respond(401, json={"errors": [{"message": f"Bad {TOKEN}"}]})
        with pytest.raises(TrackerError) as caught:
            tracker.read("an-issue")

    shown = "".join(traceback.format_exception(caught.value))
    assert isinstance(caught.value, TrackerUnavailable) is passes
    assert says in str(caught.value)
    assert SECRET not in shown
    assert TOKEN not in shown


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        ("client_id webhook_secret", "LINEAR_CLIENT_SECRET"),
        ("client_secret api_key webhook_secret", "LINEAR_CLIENT_ID"),
        ("client_id client_secret", "LINEAR_WEBHOOK_SECRET"),
    ],
)
def test_half_an_app_is_refused_at_start_up(given, missing):
    with pytest.raises(BadConfig, match=f"{missing} is not set"):
        webhooks(Settings(**{f"linear_{name}": "x" for name in given.split()}))
