"""The time and memory of a scan: cold, warm and after a one-file commit, beside `git grep`.

    python benchmarks/scan_speed.py TREE [--times 10]

TREE is an unpacked source release. It is committed to a scratch repository, once and then `--times` over, with every
copy of a file made different. Each scan runs in a new process, and is timed from opening the repository to the pack.
All but the cold figure are medians of five.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from debatebot.config import Limits
from debatebot.core.subject import Subject, SubjectRef
from debatebot_workers.scan import open_codebase, parse_repository

TERMS = ("session", "expiry", "cookie", "login", "middleware")
SUBJECT = Subject(
    ref=SubjectRef(tracker="file", id="benchmark"),
    kind="file",
    name="benchmark",
    title="Let users see and revoke their active sessions",
    description="""People who lose a laptop have no way to end its session short of changing their password. Add a page
that lists each active session with its browser, address and time of last use, and a button that revokes it.

The session middleware should record the last use at most once a minute, so that reads don't all become writes. Revoking
must work for the database, cache and signed cookie backends, or fail with a clear error where it can't. The expiry of a
revoked session is set to now, and `get_user()` then returns an anonymous user. A login from a new device sends mail.
Administrators may revoke any user's sessions from the admin site, and each revocation is written to the audit log.""",
)


def commit(repository: Path, files: Iterable[tuple[str, bytes]], parent: bool = False) -> None:
    with subprocess.Popen(["git", "-C", repository, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.write(b"commit refs/heads/main\ncommitter benchmark <benchmark@example.com> 0 +0000\ndata 0\n")
        importer.stdin.write(b"from refs/heads/main^0\n" if parent else b"")
        for path, content in files:
            importer.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (os.fsencode(path), len(content), content))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with git's; steadier than the clock on a busy machine
    megabytes: float  # the peak of this process plus that of its largest git


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def timed(work: Callable[[], object]) -> Cost:
    start, cpu_start = time.perf_counter(), cpu_seconds()
    work()
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    return Cost(time.perf_counter() - start, cpu_seconds() - cpu_start, megabytes)


def scan(repository: Path, cache: Path) -> None:
    limits = Limits()
    with open_codebase([parse_repository(str(repository))], cache, limits.clone_cache_mb) as codebase:
        codebase.gather(SUBJECT, limits.evidence_tokens)


def grep(repository: Path) -> None:
    terms = [argument for term in TERMS for argument in ("-e", term)]
    subprocess.run(["git", "-C", repository, "grep", "-niIF", *terms, "HEAD"], capture_output=True, check=True)


def afresh(work: Callable[..., None], *arguments: Path) -> Cost:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, partial(work, *arguments)).result()


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(tree: Path, copies: int, scratch: Path) -> dict[str, Cost]:
    repository, cache = scratch / f"{copies}.git", scratch / f"cache-{copies}"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", repository], check=True)
    files = {str(path.relative_to(tree)): path.read_bytes() for path in sorted(tree.rglob("*")) if path.is_file()}
    prefixes = ["", *(f"copy{n}/" for n in range(1, copies))]
    commit(repository, ((p + path, text + b"\n" * n) for n, p in enumerate(prefixes) for path, text in files.items()))
    edited = max((path for path in files if path.endswith(".py")), key=lambda path: files[path].count(b"session"))
    original = files[edited]
    files.clear()  # a new process starts with its parent's memory on its account
    cold = afresh(scan, repository, cache)
    warm, greps, after = [], [], []
    for n in range(5):
        warm.append(afresh(scan, repository, cache))
        greps.append(afresh(grep, repository))
        commit(repository, [(edited, original + b"\nEDITED = %d\n" % n)], parent=True)
        after.append(afresh(scan, repository, cache))
    return {"cold": cold, "warm": median(warm), "after a one-file commit": median(after), "git grep": median(greps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--times", type=int, default=10, help="1 skips the larger tree")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for copies in sorted({1, arguments.times}):
            figures = measure(arguments.tree, copies, Path(scratch))
            print(f"{copies}x, at a load average of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
            for name, cost in figures.items():
                print(f"  {name:24}{cost.seconds:7.2f} s{cost.cpu_seconds:7.2f} s CPU{cost.megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
