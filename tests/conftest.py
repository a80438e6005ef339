import os

from xdist import is_xdist_controller

# Else AWS's and Google's libraries may ask a metadata address for credentials. Google's reads this on import.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
# A developer's proxy must not get loopback's traffic. It also spares `requests` a search for one at each request.
os.environ.update(NO_PROXY="127.0.0.1,localhost", no_proxy="127.0.0.1,localhost")


def pytest_sessionstart(session):
    """The fixtures import the whole product. The process that only hands out tests would keep the others waiting."""
    if not is_xdist_controller(session):
        session.config.pluginmanager.import_plugin("tests.support.fixtures")
