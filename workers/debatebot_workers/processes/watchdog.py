"""Tells a process that hangs from one that is only busy, or waiting for something that has a time limit."""

import _thread
import mmap
import selectors
import signal
import sys
import threading
import time
from contextlib import suppress

HUNG_SECONDS = 40  # longer than any one wait for a tracker or for Redis
LOOK_SECONDS = 1  # how often a supervisor and its children look at each other


class Watchdog:
    """Made before the fork, so that the child and its supervisor share its one byte."""

    def __init__(self) -> None:
        self._moved = mmap.mmap(-1, 1)
        self._still_seconds, self._looked_at = 0.0, time.monotonic()

    def attach(self) -> None:
        """In the child. Python runs a signal's handler only when the main thread runs, so that is the sign of life."""
        signal.signal(signal.SIGUSR1, self._note)
        threading.Thread(target=self._ask, args=(threading.get_ident(),), daemon=True).start()

    def has_hung(self) -> bool:
        """In the supervisor. Time in which it didn't look, as when the whole machine slept, doesn't count."""
        before, self._looked_at = self._looked_at, time.monotonic()
        self._still_seconds += min(self._looked_at - before, 2 * LOOK_SECONDS)
        if self._moved[0]:
            self._moved[0] = self._still_seconds = 0
        return self._still_seconds > HUNG_SECONDS

    def _ask(self, main_thread: int) -> None:
        while True:
            _thread.interrupt_main(signal.SIGUSR1)  # unlike a real signal, this doesn't wake a thread that is blocked
            if _is_selecting(main_thread):
                self._note()
            time.sleep(LOOK_SECONDS)

    def _note(self, *_: object) -> None:
        self._moved[0] = 1


class WatchedThread(threading.Thread):
    """A thread gets no signals, so its sign of life is that it has used the CPU."""

    IS_POSSIBLE = hasattr(time, "pthread_getcpuclockid")

    _clock: int | None = None
    _used = 0.0
    _still_looks = 0

    def run(self) -> None:
        self._clock = time.pthread_getcpuclockid(threading.get_ident())
        super().run()

    def has_hung(self) -> bool:
        """To be asked once a second."""
        if self._clock is not None and self.ident:
            with suppress(OSError):  # it has ended
                before, self._used = self._used, time.clock_gettime(self._clock)
                self._still_looks = 0 if self._used != before or _is_selecting(self.ident) else self._still_looks + 1
        return self._still_looks > HUNG_SECONDS


def _is_selecting(thread: int) -> bool:
    """That is how a thread waits for a model or for git, which may rightly take minutes."""
    frame = sys._current_frames().get(thread)
    return frame is not None and frame.f_globals is vars(selectors)
