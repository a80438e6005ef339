from contextlib import ExitStack

import pytest

from debatebot_workers.scan import open_codebase, parse_repository
from tests.support.repos import Repo, write_files


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def opened(cache):
    """Opens repositories, or folders, until the test ends."""
    with ExitStack() as stack:

        def open_(*places):
            repositories = [place if hasattr(place, "url") else parse_repository(str(place)) for place in places]
            return stack.enter_context(open_codebase(repositories, cache, 1000))

        yield open_


@pytest.fixture
def codebase_of(opened, tmp_path):
    return lambda files: opened(write_files(tmp_path / "tree", files))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "api")
