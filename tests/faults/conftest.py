from contextlib import ExitStack

import pytest

from tests.faults.rig import Rig


def pytest_configure(config):
    config.addinivalue_line("markers", "faults: a long run on real processes; `make faults` runs these")


def pytest_collection_modifyitems(config, items):
    if "faults" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("faults")])
        items[:] = [item for item in items if not item.get_closest_marker("faults")]


@pytest.fixture
def deploy(model, tmp_path):
    with ExitStack() as stack:
        yield lambda *tracker, **how: Rig(stack, tmp_path, model, *tracker, **how)
