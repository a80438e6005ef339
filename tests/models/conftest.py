from types import SimpleNamespace

import pytest
import respx

from debatebot_workers.models import failures
from debatebot_workers.sandbox.model import ModelStandIn


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between tries, recorded instead of slept."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(failures, "asyncio", SimpleNamespace(sleep=sleep))
    return waits


@pytest.fixture
def stand_in():
    with ModelStandIn(lambda call: {"summary": "Sound."}) as server:
        yield server


@pytest.fixture
def mock():
    with respx.mock(using="httpcore2", base_url="http://127.0.0.1:9", assert_all_called=False) as router:
        yield router
