"""A real `debatebot up`, or `serve` and `work`, in a folder of its own, cut off from this machine's settings."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx2

from debatebot.core.base import DebatebotError
from debatebot.settings import Environment
from debatebot.store import connect
from debatebot_workers.processes.local_redis import LocalRedis
from debatebot_workers.sandbox.delivery import Delivery


class Deployment:
    """It has its own Redis unless `variables` names one: the workers of a demo must never take a team's real jobs.

    To run the halves apart, give `commands` such as `["serve --port 0", "work"]`, and a REDIS_URL for them to share.
    """

    url: str

    def __init__(
        self,
        folder: Path,
        variables: Mapping[str, str],
        config: str = "",
        commands: Sequence[str] = ("up --port 0 --workers 1",),
    ) -> None:
        self._folder, self._commands = folder, commands
        self.processes: list[subprocess.Popen[bytes]] = []  # those that should be running
        self._log = folder / "debatebot.log"
        (folder / "config.toml").write_text(config, encoding="utf-8")
        inherited = {name: value for name, value in os.environ.items() if name.lower() not in Environment.model_fields}
        own = {"DEBATEBOT_DATA_DIR": str(folder), "DEBATEBOT_CONFIG": str(folder / "config.toml")}
        direct = {name: f"127.0.0.1,{os.environ.get(name, '')}".strip(",") for name in ("NO_PROXY", "no_proxy")}
        self._environment = inherited | own | direct | dict(variables)
        self.redis = connect(variables.get("REDIS_URL") or LocalRedis(folder).url)
        self._http = httpx2.Client(trust_env=False, timeout=30)

    def __enter__(self) -> Self:
        self._log.write_bytes(b"")
        try:
            for command in self._commands:
                self.start(command)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
        self.redis.close()
        # The first signal drains, and a later one ends what is still running.
        while running := [process for process in self.processes if process.poll() is None]:
            for process in running:
                process.terminate()
            with suppress(subprocess.TimeoutExpired):
                running[-1].wait(3)

    def start(self, command: str) -> subprocess.Popen[bytes]:
        """Runs `debatebot COMMAND`, and waits until it says that it has started."""
        earlier = len(self.log)
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "debatebot_workers", *command.split()],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        greeting = "Working on up to" if command.startswith("work") else "Listening at"
        self.wait_until(lambda: greeting in self.log[earlier:], seconds=300)
        if addresses := re.findall(r"Listening at (http://[^/]+)", self.log):
            self.url = addresses[-1]
        return process

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def deliver(self, tracker: str, deliveries: Iterable[Delivery]) -> None:
        for delivery in deliveries:
            response = self._http.post(
                f"{self.url}/webhooks/{tracker}", content=delivery.body, headers=delivery.headers
            )
            if response.status_code != 200:
                raise DebatebotError(f"The receiver answered {response.status_code}: {response.text}")

    def is_idle(self) -> bool:
        """A job that has finished is deleted, and one that has given up is marked failed."""
        return all(
            self.redis.hget(job, "status") == b"failed" for job in self.redis.scan_iter("rq:job:*", 1000, "hash")
        )

    def wait_until(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if any(process.poll() is not None for process in self.processes):
                raise DebatebotError(f"The service stopped. {self.log[-2000:].strip()}")
            if time.monotonic() > deadline:
                raise DebatebotError(f"The service was still busy after {seconds:.0f} s. {self.log[-2000:].strip()}")
            time.sleep(0.05)
