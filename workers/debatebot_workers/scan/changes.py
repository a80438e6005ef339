"""What a commit changes, counted from its merge base."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from debatebot_workers.scan.cleaning import as_shown
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.trees import CommitTree, lines_of, shown

MOST_CHANGED_FILES = 20_000

_FILES_PER_CALL = 200
_PATCH_LINE = re.compile(rb"^(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)
_DIFF = ("diff-tree", "-r", "-M", "--relative", "--no-ext-diff", "--no-textconv")


class Hunk(NamedTuple):
    """Line numbers. An empty range starts where its lines would be."""

    removed: range
    added: range


@dataclass(frozen=True)
class Change:
    path: str
    old_path: str
    status: str  # added, deleted, renamed or changed
    before: CommitTree
    hunks: tuple[Hunk, ...]
    obstacle: str | None  # why its content is not shown

    @cached_property
    def old_lines(self) -> list[str]:
        """Redacted."""
        if not any(hunk.removed for hunk in self.hunks):
            return []
        return lines_of(as_shown(dict(self.before.texts([self.old_path]))[self.old_path] or ""))


class _Entry(NamedTuple):
    status: str
    blobs: tuple[bytes, bytes]
    old_name: bytes
    name: bytes


def find_changes(tree: CommitTree, base: str) -> list[Change]:
    if not (fork := tree.git.ask("merge-base", base, tree.revision)):
        raise ScanError(f"Commit {tree.revision[:7]} shares no history with its base, {base[:7]}.")
    before = CommitTree(tree.git, fork)
    entries = _entries(tree.git.run(*_DIFF, "--raw", "-z", fork, tree.revision))
    if len(entries) > MOST_CHANGED_FILES:
        raise ScanError(
            f"The change touches {len(entries):,} files, and the most that can be debated is {MOST_CHANGED_FILES:,}. "
            "Check its base branch, or split it."
        )
    old, new = _obstacles(before, [e.old_name for e in entries]), _obstacles(tree, [e.name for e in entries])
    obstacles = {entry: new.get(shown(entry.name)) or old.get(shown(entry.old_name)) for entry in entries}
    hunks = _hunks(tree.git, fork, tree.revision, [entry for entry in entries if not obstacles[entry]])
    return [
        Change(shown(e.name), shown(e.old_name), e.status, before, () if why else tuple(hunks.get(e.blobs, ())), why)
        for e, why in obstacles.items()
    ]


def _entries(listing: bytes) -> list[_Entry]:
    fields = iter(listing.split(b"\0")[:-1])
    entries = []
    for facts in fields:
        _, _, old_blob, blob, letter = facts.split()
        status = {b"A": "added", b"D": "deleted", b"R": "renamed"}.get(letter[:1], "changed")
        old_name = next(fields)
        entries.append(_Entry(status, (old_blob, blob), old_name, next(fields) if status == "renamed" else old_name))
    return entries


def _obstacles(tree: CommitTree, names: Sequence[bytes]) -> dict[str, str]:
    texts = tree.texts(path for path in map(shown, names) if path in tree.files)
    return {path: tree.files[path].obstacle(path) or "binary or in LFS" for path, text in texts if text is None}


def _hunks(git: Git, old: str, new: str, entries: Sequence[_Entry]) -> dict[tuple[bytes, bytes], list[Hunk]]:
    """Only positions are taken from the patch. The lines come from whole files, where a secret can be recognised."""
    found: dict[tuple[bytes, bytes], list[Hunk]] = {}
    for start in range(0, len(entries), _FILES_PER_CALL):
        names = {os.fsdecode(n) for e in entries[start : start + _FILES_PER_CALL] for n in (e.old_name, e.name)}
        # --text, or a .gitattributes in the change could hide a file from review.
        patch = git.run(*_DIFF, "--patch", "--unified=0", "--text", "--full-index", old, new, "--", *names)
        hunks: list[Hunk] = []
        for line in _PATCH_LINE.finditer(patch):
            if line[1]:
                hunks = found[line[1], line[2]] = []
            else:
                hunks.append(Hunk(_span(line[3], line[4]), _span(line[5], line[6])))
    return found


def _span(first: bytes, count: bytes | None) -> range:
    size = 1 if count is None else int(count)
    start = int(first) if size else int(first) + 1
    return range(start, start + size)
