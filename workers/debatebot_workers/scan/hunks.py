"""Which lines differ between two texts."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from debatebot_workers.scan.git import Git
from debatebot_workers.scan.texts import lines_of

_PATCH_LINE = re.compile(rb"^(?:diff --git \S*?(\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)
_DIFF = ("diff", "--no-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--text")


class Hunk(NamedTuple):
    """Line numbers. An empty range starts where its lines would be."""

    removed: range
    added: range


def find_hunks(pairs: Sequence[tuple[str, str]]) -> list[list[Hunk]]:
    """Git compares the decoded texts, so that neither an encoding nor a line ending can bury an edit.

    Only positions are taken from its patch. The lines come from whole files, where a secret can be recognised.
    """
    found: list[list[Hunk]] = [[] for _ in pairs]
    for n, (old, new) in enumerate(pairs):
        if bool(old) != bool(new):
            found[n].append(Hunk(range(1, len(lines_of(old)) + 1), range(1, len(lines_of(new)) + 1)))
    edited = {n: pair for n, pair in enumerate(pairs) if all(pair)}
    hunks: list[Hunk] = []
    for line in _PATCH_LINE.finditer(_patch(edited) if edited else b""):
        if line[1]:
            hunks = found[int(line[1])]
        else:
            hunks.append(Hunk(_span(line[2], line[3]), _span(line[4], line[5])))
    return found


def _patch(pairs: Mapping[int, tuple[str, str]]) -> bytes:
    """Its files are named by their numbers."""
    with TemporaryDirectory() as scratch:
        for side, folder in enumerate(("old", "new")):
            Path(scratch, folder).mkdir()
            for n, texts in pairs.items():
                Path(scratch, folder, str(n)).write_bytes(texts[side].removesuffix("\n").encode() + b"\n")
        return Git(Path(scratch)).run(*_DIFF, "--unified=0", "--inter-hunk-context=0", "old", "new", fine=(0, 1))


def _span(first: bytes, count: bytes | None) -> range:
    size = 1 if count is None else int(count)
    start = int(first) if size else int(first) + 1
    return range(start, start + size)
