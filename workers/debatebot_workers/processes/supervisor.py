"""Forks processes, replaces those that die, and drains them on the way out."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

log = logging.getLogger(__name__)

Task = Callable[[], None]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Supervisor:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._processes: list[BaseProcess] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        gc.freeze()  # what is imported by now stays shared between the forks
        self._processes = [_fork(task) for task in self._tasks]
        try:
            yield
        finally:
            self._signal_all()
            for process in self._processes:
                process.join()

    def run_until_stopped(self, each_second: Callable[[], None] | None = None) -> None:
        """The first signal lets running jobs finish. A second ends them; they resume at the next start."""
        signals: list[int] = []

        def stop(number: int, _: object) -> None:
            signals.append(number)
            if signals[1:]:
                self._signal_all()

        for number in _STOP_SIGNALS:
            signal.signal(number, stop)
        with self.running():
            while not signals:
                time.sleep(1)
                if each_second and not signals:
                    each_second()
                self._replace_the_dead()
            log.info("Stopping once the running jobs have finished. Signal again to stop now.")

    def _replace_the_dead(self) -> None:
        for n, process in enumerate(self._processes):
            if not process.is_alive():
                log.warning("Process %s ended with code %s. Starting another.", process.pid, process.exitcode)
                self._processes[n] = _fork(self._tasks[n])

    def _signal_all(self) -> None:
        for process in self._processes:
            process.terminate()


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
