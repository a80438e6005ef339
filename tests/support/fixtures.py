"""The fixtures that any test may use."""

import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from debatebot.store import connect
from debatebot.trackers import rate_limits
from debatebot_workers.processes.local_redis import LocalRedis
from debatebot_workers.sandbox.model import ModelStandIn
from tests.support.bot import Bot, run_sync
from tests.support.conversation import GitHubPlace, LinearPlace
from tests.support.github import new_github
from tests.support.linear import new_linear
from tests.support.reviewers import findings_for, raising
from tests.support.shortcut import Shortcut
from tests.support.terminal import Terminal

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with LocalRedis(tmp_path_factory.mktemp("redis")).running() as url:
        with connect(url) as redis:
            redis.config_set("appendonly", "no")  # no wait for the disk: a test that kills Redis starts its own
        yield url


@pytest.fixture(scope="session")
def shared_redis(redis_url):
    """It keeps one connection. To take one from the pool costs as much as a command."""
    with connect(redis_url).client() as redis:
        yield redis


@pytest.fixture
def shortcut(monkeypatch):
    return Shortcut(monkeypatch)


@pytest.fixture
def model(shortcut):
    with ModelStandIn(raising(findings_for("C1 C2 I1"))) as stand_in:
        yield shortcut.to(stand_in)


@pytest.fixture
def bot(shared_redis, model, tmp_path):
    with patch("anyio.to_thread.run_sync", run_sync), closing(Bot(shared_redis, tmp_path / "data")) as bot:
        bot.configure(anthropic_api_key="test-key", anthropic_base_url=model.url)
        yield bot


@pytest.fixture
def linear(bot, model, shortcut):
    with new_linear() as stand_in:
        yield LinearPlace(bot, model, shortcut.to(stand_in))


@pytest.fixture
def github(bot, model, shortcut, request):
    """Signed in as an App, unless the test is parametrised with `sign_in`."""
    sign_in = request.getfixturevalue("sign_in") if "sign_in" in request.fixturenames else "app"
    with new_github() as stand_in:
        yield GitHubPlace(bot, model, shortcut.to(stand_in), sign_in)


@pytest.fixture(params=["linear", "github"])
def tracker(request):
    """For what must work the same everywhere."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def tracker_pauses(monkeypatch):
    """The waits for a tracker's rate limit, recorded instead of slept."""
    asked = []
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(time=time.time, sleep=asked.append))
    return asked


@pytest.fixture
def terminal(tmp_path, monkeypatch, capsys):
    return Terminal(tmp_path, monkeypatch, capsys)
