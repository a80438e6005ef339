import os
import socket
import stat
import subprocess
import sys

import psutil
import pytest
from pytest_socket import SocketConnectBlockedError

from debatebot.store import connect
from debatebot_workers.processes import roles
from debatebot_workers.processes.local_redis import LocalRedis
from tests.support.repos import write_files

STORY = [
    "SAMPLES",
    "Review Decision Record",
    "debate:blocked",
    "C2 needs a reason",
    "debate:passed",
    "gate is open",
    "+2. It queues the report",
    "description is revised",
    "Brief:",
    ": failure.",
    ": success.",
]


@pytest.fixture
def cloud_is_loaded(terminal):
    """A file that appears if any new process imports AWS's or Google's library."""
    mark = terminal.folder / "loaded"
    modules = dict.fromkeys(("boto3.py", "botocore.py", "google/auth.py"), f"open({str(mark)!r}, 'w')\n")
    folder = write_files(terminal.folder / "modules", modules)
    terminal.export(PYTHONPATH=os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")])))
    return mark


def test_the_demo_goes_from_a_spec_to_its_pull_request_on_real_processes_and_leaves_none_behind(cloud_is_loaded):
    command = [sys.executable, "-m", "debatebot_workers", "demo", "--github"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as demo:
        told, children = "", set()
        for line in demo.stdout:
            told += line
            if line.startswith("You reply"):
                children |= set(psutil.Process(demo.pid).children(recursive=True))

    assert demo.returncode == 0
    places = [told.index(moment) for moment in STORY]
    assert places == sorted(places)
    assert len(children) >= 5
    assert psutil.wait_procs(children, timeout=10)[1] == []
    assert not cloud_is_loaded.exists()


@pytest.mark.parametrize("server", ["on PATH", "embedded"])
def test_our_own_redis_is_private_and_keeps_what_it_stored_through_a_kill(tmp_path, monkeypatch, server):
    if server == "embedded":
        monkeypatch.setenv("PATH", str(tmp_path))
    local = LocalRedis(tmp_path / "a folder")
    with local.running() as url:
        connect(url).set("kept", "yes")
        assert connect(url).config_get("port") == {"port": "0"}
        local.process.kill()

    with local.running() as url:
        assert connect(url).get("kept") == b"yes"
    assert stat.S_IMODE((tmp_path / "a folder" / "redis").stat().st_mode) == 0o700


@pytest.mark.parametrize("command", ["up", "serve", "work"])
def test_a_tracker_without_its_secret_refuses_to_start(terminal, monkeypatch, command):
    monkeypatch.setattr(roles, "start_logging", lambda: None)  # it would outlast the test
    terminal.export(LINEAR_API_KEY="key", ANTHROPIC_API_KEY="key")
    result = terminal.run(command)

    assert result.code == 2
    assert "LINEAR_WEBHOOK_SECRET is not set" in result.err


@pytest.mark.filterwarnings("ignore:A test tried to use socket")
@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_the_suite_connects_only_to_the_addresses_on_its_list():
    with socket.create_server(("127.0.0.2", 0)) as unlisted, pytest.raises(SocketConnectBlockedError):
        socket.create_connection(unlisted.getsockname())
