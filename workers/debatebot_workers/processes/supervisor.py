"""Starts processes, replaces those that end or hang, and drains them on the way out."""

import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from multiprocessing.connection import Connection, Pipe, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from debatebot.core.base import DebatebotError
from debatebot_workers.processes.slot import STOP_SIGNALS, Slot, Task
from debatebot_workers.processes.watchdog import LOOK_SECONDS

log = logging.getLogger(__name__)


class Supervisor:
    """Runs groups of tasks, a process for each. A group is asked to stop once the one before it has."""

    def __init__(self, groups: Sequence[Sequence[Task]], each_second: Callable[[], None] | None = None) -> None:
        self._groups = [[Slot(task) for task in group] for group in groups]
        self._each_second = each_second
        self._signals = 0
        self._signalled, self._wake = Pipe(duplex=False)  # Python goes on with a wait that a signal interrupts

    def run_until_stopped(self) -> None:
        """The first signal lets running jobs finish. A second ends them; they resume at the next start."""
        for number in STOP_SIGNALS:
            if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # as under nohup
                signal.signal(number, self._count_signal)
        try:
            self._start()
            while not self._signals:
                _await_an_end(_alive(chain(*self._groups)), sooner_for=[self._signalled])
                if not self._signals:
                    self._look_after(first_group=0)
            log.info("Stopping once the running jobs have finished. Signal again to stop now.")
            for group in range(len(self._groups)):
                self._drain(group)
        finally:  # or Python would wait for them at exit
            for slot in chain(*self._groups):
                slot.kill()

    def _count_signal(self, *_: object) -> None:
        self._signals += 1
        self._wake.send_bytes(b"")

    def _start(self) -> None:
        gc.freeze()  # what is imported by now stays shared between the forks
        try:
            for slot in chain(*self._groups):
                slot.fill()
        except OSError as error:
            raise DebatebotError(
                f"Can't start a process: {error.strerror}. Lower --workers, or raise the system's limit."
            ) from error

    def _drain(self, group: int) -> None:
        slots = self._groups[group]
        for process in _alive(slots):
            process.terminate()
        while alive := _alive(slots):
            if _await_an_end(alive):
                continue
            if self._signals > 1:
                for slot in slots:
                    slot.kill()
            else:
                self._look_after(first_group=group + 1)

    def _look_after(self, first_group: int) -> None:
        """A fault such as a full disk, or too little memory to fork, may have passed by the next time."""
        try:
            if self._each_second:
                self._each_second()
        except (DebatebotError, OSError) as error:
            log.error("%s", error)
        try:
            for slot in chain(*self._groups[first_group:]):
                slot.fill()
        except BrokenPipeError:
            _discard_output()
        except OSError as error:
            log.error("Can't start a process: %s. Trying again.", error.strerror)


def _alive(slots: Iterable[Slot]) -> list[BaseProcess]:
    return [process for slot in slots if (process := slot.poll())]


def _await_an_end(processes: Iterable[BaseProcess], sooner_for: Iterable[Connection] = ()) -> bool:
    """For up to LOOK_SECONDS."""
    if ending := wait([*(process.sentinel for process in processes), *sooner_for], timeout=LOOK_SECONDS):
        time.sleep(0.01)  # it has closed its files, and is about to end
    return bool(ending)


def _discard_output() -> None:
    """Whoever read the log has gone, and Python won't fork until it can flush it."""
    with Path(os.devnull).open("wb") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())
