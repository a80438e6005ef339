import gc
import os

import pytest
from _pytest import runner
from xdist import is_xdist_controller

# Else AWS's and Google's libraries may ask a metadata address for credentials. Google's reads this on import.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
# A developer's proxy must not get loopback's traffic. It also spares `requests` a search for one at each request.
os.environ.update(NO_PROXY="127.0.0.1,localhost", no_proxy="127.0.0.1,localhost")

gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests wait."""
    return (yield) + 1


def pytest_sessionstart(session):
    """The fixtures import the whole product. The process that only hands out tests would keep the others waiting."""
    if not is_xdist_controller(session):
        session.config.pluginmanager.import_plugin("tests.support.fixtures")


def pytest_runtest_protocol(item, nextitem):
    """Sets aside what outlives a test, such as modules and schemas. Every collection would walk it all."""
    gc.collect()
    gc.freeze()
    return runner.pytest_runtest_protocol(item, nextitem)


# CPython keeps frames in 16 KB chunks, and asks the system for a new one whenever a call crosses a chunk's end. Under
# pytest's deep stack that happens thousands of times a test. A frame of just over 1 MB gets a chunk with 1 MB to spare.
pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**17)
