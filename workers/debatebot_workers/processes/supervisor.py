"""Forks processes, replaces those that end, and drains them on the way out."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from debatebot.core.base import DebatebotError

log = logging.getLogger(__name__)

Task = Callable[[], None]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Slot:
    """A task, and the process that has it at present."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._start()

    def refill(self) -> None:
        """At most once a second, so that a task which can't start doesn't spin."""
        if self.process.is_alive() or time.monotonic() < self._started + 1:
            return
        if self.process.exitcode:
            log.warning("Process %s ended with code %s. Starting another.", self.process.pid, self.process.exitcode)
            _kill_group(self.process)
        self.process.close()
        self._start()

    def _start(self) -> None:
        self.process, self._started = _fork(self._task), time.monotonic()


class Supervisor:
    """Runs groups of tasks, a process for each. A group is asked to stop once the one before it has."""

    def __init__(self, groups: Sequence[Sequence[Task]], each_second: Callable[[], None] | None = None) -> None:
        self._groups = groups
        self._each_second = each_second
        self._slots: list[list[_Slot]] = []
        self._signals = 0

    def run_until_stopped(self) -> None:
        """The first signal lets running jobs finish. A second ends them; they resume at the next start."""
        for number in _STOP_SIGNALS:
            signal.signal(number, self._count_signal)
        gc.freeze()  # what is imported by now stays shared between the forks
        self._slots = [[_Slot(task) for task in group] for group in self._groups]
        while not self._signals:
            _await_an_end(_alive(chain(*self._slots)))
            if not self._signals:
                self._look_after(first_group=0)
        log.info("Stopping once the running jobs have finished. Signal again to stop now.")
        for group in range(len(self._groups)):
            self._drain(group)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _drain(self, group: int) -> None:
        for process in _alive(self._slots[group]):
            process.terminate()
        while alive := _alive(self._slots[group]):
            if _await_an_end(alive):
                continue
            if self._signals > 1:
                for process in alive:
                    _kill_group(process)
            else:
                self._look_after(first_group=group + 1)

    def _look_after(self, first_group: int) -> None:
        if self._each_second:
            try:
                self._each_second()
            except DebatebotError as error:  # such as a full disk, which may have room again in a second
                log.error("%s", error)
        for slot in chain(*self._slots[first_group:]):
            slot.refill()


def _alive(slots: Iterable[_Slot]) -> list[BaseProcess]:
    return [slot.process for slot in slots if slot.process.is_alive()]


def _await_an_end(processes: Iterable[BaseProcess]) -> bool:
    """For up to a second."""
    if ending := wait([process.sentinel for process in processes], timeout=1):
        time.sleep(0.01)  # it has closed its files, and is about to end
    return bool(ending)


def _kill_group(process: BaseProcess) -> None:
    """A git that it left behind would hold up the next try."""
    if process.pid:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _fork(task: Task) -> BaseProcess:
    process = multiprocessing.get_context("fork").Process(target=_run_child, args=(task, os.getpid()))
    # Held back until the child has dropped our handlers, or it could swallow its own stop signal.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    return process


def _run_child(task: Task, parent: int) -> None:
    os.setpgrp()  # Ctrl-C goes to the supervisor alone, which stops the groups in their order
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    task()


def _follow(parent: int) -> None:
    """An orphan would hold the port and the queues with nobody to stop it."""
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal.SIGTERM)
