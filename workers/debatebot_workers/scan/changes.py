"""What a commit changes, counted from its merge base."""

import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from debatebot.core.redaction import redact
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.hunks import Hunk, find_hunks
from debatebot_workers.scan.kinds import Kind, is_asset, is_lock_file, kind_of, looks_generated
from debatebot_workers.scan.texts import Text, lines_of
from debatebot_workers.scan.trees import IN_LFS, NOT_TEXT, CommitTree, File, shown
from debatebot_workers.scan.visible_text import as_shown

MOST_CHANGED_FILES = 20_000

_RENAMES = ("diff-tree", "-r", "-M", "--relative", "--ignore-submodules=none", "--name-status", "-z", "--diff-filter=R")
_MODES = {0o100644: "an ordinary file", 0o100755: "an executable file", stat.S_IFLNK: "a symbolic link"}


@dataclass(frozen=True)
class Change:
    path: str
    old_path: str
    status: str  # added, deleted, renamed or changed
    before: CommitTree
    obstacle: str | None  # why its content can't be shown
    excuse: str | None  # why it needs no review: lock file, generated or binary asset
    remarks: tuple[str, ...]  # what changed that no line shows, such as its mode
    texts: tuple[str, str] = field(repr=False)  # old and new, not yet redacted
    hunks: tuple[Hunk, ...] = ()

    @cached_property
    def old_lines(self) -> list[str]:
        """Redacted."""
        return lines_of(as_shown(self.texts[0]))

    @cached_property
    def new_lines(self) -> list[str]:
        """Redacted."""
        return lines_of(as_shown(self.texts[1]))

    @cached_property
    def redacted(self) -> list[str]:
        """The changed lines that aren't shown as they are, such as "old line 3" and "line 4"."""
        found = []
        for side, name in enumerate(("old line", "line")):
            if numbers := [n for hunk in self.hunks for n in hunk[side]]:
                plain, redacted = lines_of(self.texts[side]), lines_of(redact(self.texts[side]))
                found += [f"{name} {n}" for n in numbers if plain[n - 1] != redacted[n - 1]]
        return found


class Version(NamedTuple):
    """One side of a change."""

    path: str
    file: File
    text: Text | None
    obstacle: str | None


def fork_point(git: Git, commit: str, base: str) -> str:
    if not (fork := git.ask("merge-base", base, commit)):
        raise ScanError(f"Commit {commit[:7]} shares no history with its base, {base[:7]}.")
    return fork


def find_changes(before: CommitTree, tree: CommitTree, marks: dict[str, bool]) -> list[Change]:
    """`marks` are the base's `linguist-generated`."""
    entries = list(differences(before, tree))
    if len(entries) > MOST_CHANGED_FILES:
        raise ScanError(
            f"The change touches {len(entries):,} files, and the most that can be debated is {MOST_CHANGED_FILES:,}. "
            "Check its base branch, or split it."
        )
    olds, news = versions_in(before, [old for _, old, _ in entries]), versions_in(tree, [new for _, _, new in entries])
    return with_hunks([change_of(status, olds.get(old), news.get(new), before, marks) for status, old, new in entries])


def with_hunks(changes: Sequence[Change]) -> list[Change]:
    hunks = find_hunks([change.texts for change in changes])
    return [replace(change, hunks=tuple(found)) for change, found in zip(changes, hunks, strict=True)]


def differences(old: CommitTree, new: CommitTree) -> Iterator[tuple[str, str, str]]:
    """Each file's status, old path and new path."""
    renamed = renames(old, new)
    paths = {path for path, _ in old.files.items() ^ new.files.items()}
    for path in sorted(paths.difference(renamed.values())):
        if path in renamed:
            yield "renamed", renamed[path], path
        else:
            yield "added" if path not in old.files else "changed" if path in new.files else "deleted", path, path


def renames(old: CommitTree, new: CommitTree) -> dict[str, str]:
    """From each new path to the old."""
    if old.files.keys() <= new.files.keys() or new.files.keys() <= old.files.keys():
        return {}  # a rename needs both a path that is gone and one that is new
    fields = [shown(it) for it in new.git.run(*_RENAMES, old.revision, new.revision).split(b"\0")[:-1]]
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def versions_in(tree: CommitTree, paths: Sequence[str]) -> dict[str, Version]:
    versions = {}
    for path, found in tree.contents([path for path in paths if path in tree.files]):
        file = tree.files[path]
        if stat.S_ISLNK(file.mode):
            found = Text(shown(tree.blob(path)) + "\n", "", "")
        elif file.is_huge and is_asset(path) and tree.is_binary(path):
            found = NOT_TEXT
        versions[path] = Version(path, file, *((found, None) if isinstance(found, Text) else (None, found)))
    return versions


def change_of(
    status: str, old: Version | None, new: Version | None, before: CommitTree, marks: dict[str, bool]
) -> Change:
    sides = [side for side in (old, new) if side]
    obstacle = next((side.obstacle for side in reversed(sides) if side.obstacle), None)
    was, now = (side.text.content if side and side.text and not obstacle else "" for side in (old, new))
    if old and new and old.file.blob == new.file.blob and Kind.SECRET not in map(kind_of, (old.path, new.path)):
        obstacle = None  # only its name or mode is new, and those are shown
    excuse = _excuse(sides, marks, stays=status in ("changed", "deleted"))
    remarks = tuple(_remarks(old, new))
    return Change(sides[-1].path, sides[0].path, status, before, obstacle, excuse, remarks, (was, now))


def _excuse(sides: Sequence[Version], marks: dict[str, bool], *, stays: bool) -> str | None:
    """The reason must hold before and after the change, so a move or a new header can't exempt a file."""
    if any(not stat.S_ISREG(side.file.mode) for side in sides):
        return None
    if all(is_asset(side.path) and side.obstacle in (NOT_TEXT, IN_LFS) for side in sides):
        return "binary asset"
    if all(is_lock_file(side.path) for side in sides):
        return Kind.LOCK.value
    if all(marks.get(it.path, stays and looks_generated(it.path, it.text.content if it.text else "")) for it in sides):
        return Kind.GENERATED.value
    return None


def _remarks(old: Version | None, new: Version | None) -> Iterator[str]:
    if old and new:
        if old.file.mode != new.file.mode:
            yield f"was {_mode(old)}, is now {_mode(new)}"
        elif stat.S_ISLNK(new.file.mode):
            yield _mode(new)
        if old.text and new.text:
            yield from _changes_of_form(old.text, new.text)
    elif only := old or new:
        if only.file.mode != 0o100644:
            yield _mode(only)
        if only.text and not only.text.content:
            yield "empty"
        if only.text and only.text.endings not in ("", "LF"):
            yield f"line endings are {only.text.endings}"
    encodings = {side.text.encoding for side in (old, new) if side and side.text}
    if len(encodings) == 1 and not encodings <= {"", "UTF-8"}:
        yield f"read as {encodings.pop()}"


def _mode(version: Version) -> str:
    return f"a submodule at {version.file.blob[:12]}" if version.file.is_submodule else _MODES[version.file.mode]


def _changes_of_form(old: Text, new: Text) -> Iterator[str]:
    for what, was, now in (("encoding", old.encoding, new.encoding), ("line endings", old.endings, new.endings)):
        if was and now and was != now:
            yield f"{what} changed from {was} to {now}"
    if old.content and new.content and old.content.endswith("\n") != new.content.endswith("\n"):
        yield "the newline at the end was " + ("added" if new.content.endswith("\n") else "removed")
    if old == new and old.endings.startswith("mixed"):
        yield "line endings are mixed, and may have moved"
