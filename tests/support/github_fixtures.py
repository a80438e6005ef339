"""Fixtures for the GitHub client's tests. Each test that signs in runs once as an App and once with a token."""

import pytest

from debatebot.trackers.github.host import GitHubHost
from debatebot.trackers.github.tracker import GitHubTracker
from tests.support.github import CHANGE, FILES, SIGN_INS, new_github, sign_in

__all__ = ["api", "as_app", "github", "host", "mode", "pull", "tracker", "with_token"]

as_app = pytest.mark.parametrize("mode", ["app"])
with_token = pytest.mark.parametrize("mode", ["token"])


@pytest.fixture
def github():
    with new_github() as github:
        github.add_repository("Acme/Shop", FILES)
        yield github


@pytest.fixture(params=SIGN_INS)
def mode(request):
    return request.param


@pytest.fixture
def api(github, mode):
    with sign_in(github, mode) as api:
        yield api


@pytest.fixture
def tracker(api):
    return GitHubTracker(api)


@pytest.fixture
def host(api):
    return GitHubHost(api)


@pytest.fixture
def pull(github):
    return github.open_pull("Evaluate filters", files=CHANGE, branch="eng-1-filters")
