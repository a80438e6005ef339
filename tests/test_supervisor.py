"""The supervisor, in a process of its own, over tasks that only say that they have started."""

import asyncio
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from debatebot_workers.processes.watchdog import HUNG_SECONDS, WatchedThread

PROGRAM = """
import asyncio, ctypes, errno, os, signal, sys, threading, time
from functools import partial
from debatebot_workers.processes import watchdog

watchdog.LOOK_SECONDS, watchdog.HUNG_SECONDS = 0.05, 0.5 if "hang" in sys.argv else 40
from debatebot_workers.processes.supervisor import Supervisor

def task(work=lambda: time.sleep(30)):
    os.write(1, b"%d\\n" % os.getpid())
    work()

HANGS = [
    threading.Event().wait,
    lambda: os.kill(os.getpid(), signal.SIGSTOP),
    lambda: ctypes.PyDLL(None).sleep(300),  # keeps the interpreter, so no other thread gets to run
]

def polling():
    while True:
        time.sleep(0.1)

def awaiting():
    asyncio.run(asyncio.sleep(300))

def fork(real=os.fork, forks=iter(range(1, 100))):
    if str(next(forks)) in sys.argv:
        raise OSError(errno.ENOMEM, "Cannot allocate memory")
    return real()

os.fork = fork
if "nohup" in sys.argv:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
if "hang" in sys.argv:
    Supervisor([[polling, awaiting, *(partial(task, hang) for hang in HANGS)]]).run_until_stopped()
else:
    Supervisor([[task], [task]]).run_until_stopped()
"""


@contextmanager
def supervisor(*arguments):
    """A number makes that fork fail."""
    command = [sys.executable, "-c", PROGRAM, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def next_child(process):
    return psutil.Process(int(process.stdout.readline()))


def test_a_fork_that_fails_at_start_up_ends_the_service_with_the_cause():
    with supervisor("2") as process:
        _, said = process.communicate(timeout=20)  # its pipes close only once the first child has ended too

    assert "Can't start a process: Cannot allocate memory. Lower --workers" in said


def test_a_fork_that_fails_later_is_tried_again():
    with supervisor("3") as process:
        first, _ = next_child(process), next_child(process)
        first.kill()

        assert next_child(process).is_running()
        process.terminate()
        assert "Cannot allocate memory. Trying again." in process.communicate(timeout=20)[1]
        assert process.returncode == 0


def test_processes_are_replaced_after_the_reader_of_the_log_has_gone():
    with supervisor() as process:
        first, second = next_child(process), next_child(process)
        process.stderr.close()
        first.kill()

        parent = psutil.Process(process.pid)
        while process.poll() is None and not set(parent.children()) - {first, second}:
            time.sleep(0.05)
        process.terminate()
        assert process.wait(20) == 0


def test_a_process_that_hangs_is_replaced_but_not_one_that_polls_or_awaits_an_answer():
    with supervisor("hang") as process:
        started = [int(process.stdout.readline()) for _ in range(6)]
        process.terminate()  # the replacements hang too, and mustn't hold this up
        assert process.wait(60) == 0
        started += map(int, process.stdout)
        ended = {int(pid) for pid in re.findall(r"Process (\d+) has hung", process.stderr.read())}

    assert set(started[:3]) <= ended <= set(started)
    assert not any(map(psutil.pid_exists, ended))


@pytest.mark.parametrize("nohup", [False, True])
def test_a_hang_up_drains_except_under_nohup(nohup):
    with supervisor(*["nohup"] * nohup) as process:
        first, _ = next_child(process), next_child(process)
        process.send_signal(signal.SIGHUP)
        first.kill()

        assert bool(process.stdout.readline()) == nohup


def test_workers_stay_in_the_supervisors_session_or_their_niceness_could_count_for_nothing():
    with supervisor() as process:
        child = next_child(process)

        assert (os.getsid(child.pid), os.getpgid(child.pid)) == (os.getsid(process.pid), child.pid)


@pytest.mark.skipif(not WatchedThread.IS_POSSIBLE, reason="needs a CPU clock for each thread")
def test_a_thread_that_is_blocked_has_hung_but_not_one_that_awaits_an_answer_or_has_moved():
    blocked, moving, moved = threading.Event(), queue.Queue(), queue.Queue()
    ours, theirs = socket.socketpair()

    async def awaiting():
        await asyncio.get_running_loop().sock_recv(theirs, 1)

    def stepping():
        while moving.get():
            moved.put(True)

    theirs.setblocking(False)
    threads = [WatchedThread(target=work) for work in (blocked.wait, lambda: asyncio.run(awaiting()), stepping)]
    for thread in threads:
        thread.start()
    with ours, theirs:
        for _ in range(10 * HUNG_SECONDS):  # each look stands for a second
            moving.put(True)
            moved.get()
            time.sleep(0.005)
            if any(hung := [thread.has_hung() for thread in threads]):
                break
        blocked.set()
        moving.put(False)
        ours.send(b".")
        for thread in threads:
            thread.join()

    assert hung == [True, False, False]
