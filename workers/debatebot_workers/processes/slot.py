"""A task, and the forked process that has it at present."""

import fcntl
import logging
import multiprocessing
import os
import signal
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

from debatebot_workers.processes.watchdog import HUNG_SECONDS, LOOK_SECONDS, Watchdog

log = logging.getLogger(__name__)

Task = Callable[[], None]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Slot:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._process: BaseProcess | None = None
        self._watchdog = Watchdog()
        self._crash: str | None = None
        self._not_before = 0.0

    def poll(self) -> BaseProcess | None:
        """The process, if it is alive. A dead one's git processes are ended, or they would slow the next try."""
        if self._process and self._watchdog.has_hung():
            log.error("Process %s has hung for %d seconds. Ending it.", self._process.pid, HUNG_SECONDS)
            self._process.kill()
            self._process.join(1)
        if (process := self._process) and process.pid and not process.is_alive():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGTERM)
            self._crash = f"Process {process.pid} ended with code {process.exitcode}." if process.exitcode else None
            self._process = None
            process.close()
        return self._process

    def fill(self) -> None:
        """At most once in LOOK_SECONDS, so that a task which can't start doesn't spin. Raises OSError."""
        if self.poll() or time.monotonic() < self._not_before:
            return
        if self._crash:
            log.warning("%s Starting another.", self._crash)
        self._crash, self._not_before = None, time.monotonic() + LOOK_SECONDS
        self._watchdog = Watchdog()
        self._process = _fork(self._task, self._watchdog)

    def kill(self) -> None:
        if process := self.poll():
            process.kill()
            process.join()
            self.poll()


def _fork(task: Task, watchdog: Watchdog) -> BaseProcess:
    process = multiprocessing.get_context("fork").Process(target=_run_child, args=(task, watchdog, os.getpid()))
    # Held back until the child has dropped our handlers, or it could swallow its own stop signal.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return process


def _run_child(task: Task, watchdog: Watchdog, parent: int) -> None:
    _leave_the_terminal()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    watchdog.attach()
    task()


def _leave_the_terminal() -> None:
    """Ctrl-C goes to the supervisor alone, which stops the groups in their order.

    Not by `setsid`: Linux may give every session an equal share of the CPU, however nice its processes are.
    """
    os.setpgid(0, 0)
    with suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        fcntl.ioctl(terminal, termios.TIOCNOTTY)


def _follow(parent: int) -> None:
    """An orphan would hold the port and the queues with nobody to stop it."""
    while os.getppid() == parent:
        time.sleep(LOOK_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
