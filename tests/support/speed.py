"""A pytest plugin with which `make test` gets more from the machine."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

from _pytest import runner

_IN_MEMORY = Path("/dev/shm")


def pytest_configure(config):
    gc.disable()  # collecting the tests makes many objects, and little garbage
    _keep_files_in_memory()
    if worker := getattr(config, "workerinput", None):
        _take_own_cores(int(worker["workerid"].removeprefix("gw")), worker["workercount"])


def _keep_files_in_memory():
    """Git and SQLite wait for the disk. In a container, this folder may be too small, or may not run scripts."""
    if "TMPDIR" in os.environ or not os.access(_IN_MEMORY, os.W_OK):
        return
    if shutil.disk_usage(_IN_MEMORY).free > 1e9 and not os.statvfs(_IN_MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = str(_IN_MEMORY)


def _take_own_cores(worker, workers):
    """A test, its Redis and its git take turns, and handing over is quickest within one core."""
    if hasattr(os, "sched_setaffinity") and len(cores := sorted(os.sched_getaffinity(0))) >= workers:
        os.sched_setaffinity(0, cores[worker % workers :: workers])  # a crashed one's successor has a new number


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def pytest_runtest_protocol(item, nextitem):
    """Sets aside what outlives a test, such as modules and schemas. Every collection would walk it all."""
    gc.collect()
    gc.freeze()
    return runner.pytest_runtest_protocol(item, nextitem)


# CPython keeps frames in 16 KB chunks, and asks the system for a new one whenever a call crosses a chunk's end. Under
# pytest's deep stack that happens thousands of times a test. A frame of just over 1 MB gets a chunk with 1 MB to spare.
pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**17)
