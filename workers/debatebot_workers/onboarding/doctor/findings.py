"""What a check finds."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from debatebot.core.base import DebatebotError


@dataclass(frozen=True)
class Finding:
    mark: Literal["ok", "note", "warn", "FAIL"]
    text: str
    fix: str = ""  # empty if the text already says what to do


Findings = Iterator[Finding]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warn(text: str, fix: str = "") -> Finding:
    return Finding("warn", text, fix)


def fail(text: str, fix: str = "") -> Finding:
    return Finding("FAIL", text, fix)


def attempt(findings: Iterable[Finding], about: str = "") -> Findings:
    """Runs a check that yields findings. If it raises, the error becomes its last finding."""
    try:
        yield from findings
    except DebatebotError as error:
        yield fail(f"{about}: {error}" if about else str(error))


def faults_of(check: Callable[[], object], about: str = "") -> list[Finding]:
    try:
        check()
    except DebatebotError as error:
        return [fail(f"{about}: {error}" if about else str(error))]
    return []


def nearest(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.7)), None)
