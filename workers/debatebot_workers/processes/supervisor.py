"""Forks processes, replaces those that die, and drains them on the way out."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from debatebot.core.base import DebatebotError

log = logging.getLogger(__name__)

Task = Callable[[], None]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Supervisor:
    """Runs groups of tasks, a process for each. A group is asked to stop once the one before it has."""

    def __init__(self, groups: Sequence[Sequence[Task]], each_second: Callable[[], None] | None = None) -> None:
        self._groups = groups
        self._each_second = each_second
        self._processes: list[list[BaseProcess]] = []
        self._signals = 0

    def run_until_stopped(self) -> None:
        """The first signal lets running jobs finish. A second ends them; they resume at the next start."""
        for number in _STOP_SIGNALS:
            signal.signal(number, self._count_signal)
        gc.freeze()  # what is imported by now stays shared between the forks
        self._processes = [[_fork(task) for task in group] for group in self._groups]
        while not self._signals:
            time.sleep(1)
            if not self._signals:
                self._look_after(first_group=0)
        log.info("Stopping once the running jobs have finished. Signal again to stop now.")
        for group in range(len(self._groups)):
            self._drain(group)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _drain(self, group: int) -> None:
        for process in self._processes[group]:
            process.terminate()
        while alive := [process for process in self._processes[group] if process.is_alive()]:
            if wait([process.sentinel for process in alive], timeout=1):
                time.sleep(0.01)  # it has closed its files, and is about to end
            elif self._signals > 1:
                for process in alive:
                    process.terminate()
            else:
                self._look_after(first_group=group + 1)

    def _look_after(self, first_group: int) -> None:
        if self._each_second:
            try:
                self._each_second()
            except DebatebotError as error:  # such as a full disk, which may have room again in a second
                log.error("%s", error)
        for tasks, processes in zip(self._groups[first_group:], self._processes[first_group:], strict=True):
            for n, process in enumerate(processes):
                if not process.is_alive():
                    log.warning("Process %s ended with code %s. Starting another.", process.pid, process.exitcode)
                    processes[n] = _fork(tasks[n])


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
    os.setpgrp()  # Ctrl-C goes to the supervisor alone: RQ takes a second signal to mean "kill the job"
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
