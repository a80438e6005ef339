import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from rq import Worker

ROOT = Path(__file__).parents[1]


def compose_command():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            return command
    pytest.skip("needs Docker Compose")


@pytest.mark.parametrize("shared", [False, True])
def test_compose_gives_every_service_the_settings_and_a_redis_that_keeps_everything(tmp_path, shared):
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    (tmp_path / ".env").write_text("GITHUB_TOKEN=token\nREDIS_URL=unix:///on/the/host\n")
    files = ["--file=deploy/compose.yaml", *["--file=deploy/compose.shared.yaml"] * shared]
    variables = os.environ | {"REDIS_PASSWORD": "word", "REDIS_ADDRESS": "127.0.0.1"}
    config = subprocess.check_output(
        [*compose_command(), *files, "config", "--format=json"], cwd=tmp_path, env=variables
    )
    services = json.loads(config)["services"]

    assert all(it["healthcheck"] and it["stop_grace_period"] for it in services.values())
    assert "--appendonly yes --appendfsync always --maxmemory-policy noeviction" in " ".join(
        services["redis"]["command"]
    )
    assert ("ports" in services["redis"], "--requirepass" in services["redis"]["command"]) == (shared, shared)
    for name in ("receiver", "worker"):
        assert services[name]["environment"]["GITHUB_TOKEN"] == "token"
        assert services[name]["environment"]["REDIS_URL"] == f"redis://{':word@' * shared}redis:6379/0"


def test_the_image_is_given_all_that_it_is_built_from_and_no_secrets():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    rules = re.findall(r"^[^#\n]+", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    needed = {
        "pyproject.toml",
        "requirements.lock",
        project["project"]["readme"],
        *(it.split("/")[0] for it in packages),
    }

    assert (rules[0], rules[-1]) == ("*", "**/.env")
    assert {f"!{it}" for it in needed} <= set(rules)


def test_a_worker_container_is_healthy_only_with_its_own_workers_on_every_queue(bot, redis_url, monkeypatch):
    check = ROOT / "deploy" / "worker_health.py"
    monkeypatch.setenv("REDIS_URL", redis_url)
    elsewhere = Worker(["debates", "reconcile", "short"], connection=bot.redis)
    elsewhere.hostname = "another-machine"
    for worker in (elsewhere, Worker(["reconcile", "short"], connection=bot.redis)):
        worker.register_birth()
    with pytest.raises(SystemExit, match=r"^This host has no live worker for: debates\.$"):
        runpy.run_path(str(check))

    Worker(["debates"], connection=bot.redis).register_birth()
    assert subprocess.run([sys.executable, check]).returncode == 0
