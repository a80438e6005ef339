"""What is new in a diff since an earlier version of it was reviewed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from debatebot_workers.scan.changes import Change, Version, change_of, differences, renames, versions_in, with_hunks
from debatebot_workers.scan.git import Git
from debatebot_workers.scan.trees import CommitTree

_CONFLICTS = tuple(range(128))  # git's exit status counts them
_SIDES = ("as it was reviewed", "the old base", "the new base")


def new_changes(whole: Sequence[Change], now: CommitTree, fork: str, old_head: str, old_fork: str) -> list[Change]:
    """The reviewed change is carried over to the new fork point, and the head is compared with the result.

    So a rebase or a merge of the base leaves nothing, and a line that the diff no longer adds shows as removed.
    """
    then, current = now.at(old_head), {change.path: change for change in whole}
    origins = {new: old for _, old, new in differences(now.at(old_fork), then)}
    paths = sorted({*current, *(change.old_path for change in whole), *origins, *origins.values()})
    bases = {commit: versions_in(now.at(commit), paths) for commit in {old_fork, fork}}
    reviewed, head = versions_in(then, paths), versions_in(now, paths)
    expected = {}
    left = {old for new, old in origins.items() if new != old} - reviewed.keys()  # the base's edits follow a rename
    for path in (path for path in paths if path not in left):
        origin = origins.get(path, path)
        if version := _carried_over(reviewed.get(path), bases[old_fork].get(origin), bases[fork].get(origin)):
            expected[path] = version._replace(path=path)
    renamed = {new: old for new, old in renames(then, now).items() if old in expected and new in head}
    changes = []
    for path in (path for path in paths if path not in renamed.values()):
        old, new = expected.get(renamed.get(path, path)), head.get(path)
        if path in renamed or not _is_same(old, new):
            status = "renamed" if path in renamed else "changed" if old and new else "added" if new else "deleted"
            changes.append(_excused(change_of(status, old, new, then, {}), current.get(path)))
    return with_hunks(changes)


def _excused(change: Change, in_whole: Change | None) -> Change:
    """Judged on the whole diff, so that one push can't exempt a file from the review of the next."""
    if in_whole:
        return replace(change, excuse=in_whole.excuse)
    return replace(change, excuse=change.excuse or "no longer changed") if change.obstacle else change


def _carried_over(reviewed: Version | None, was: Version | None, base: Version | None) -> Version | None:
    """One file, as a rebase would leave it. Where it can't be merged, none of the change counts as reviewed."""
    if _is_same(was, base):
        return reviewed
    if _is_same(was, reviewed) or not (reviewed and reviewed.text and was and was.text and base and base.text):
        return base
    merged = _merge([reviewed.text.content, was.text.content, base.text.content])
    mode = (base if reviewed.file.mode == was.file.mode else reviewed).file.mode
    return Version(
        reviewed.path, reviewed.file._replace(blob="", mode=mode), reviewed.text._replace(content=merged), None
    )


def _merge(texts: Sequence[str]) -> str:
    """Conflicts keep their markers, so that whichever way one was settled shows as a change."""
    with TemporaryDirectory() as scratch:
        for name, text in zip(_SIDES, texts, strict=True):
            Path(scratch, name).write_bytes(text.encode())
        return Git(Path(scratch)).run("merge-file", "--stdout", *_SIDES, fine=_CONFLICTS).decode()


def _is_same(one: Version | None, other: Version | None) -> bool:
    if not (one and other):
        return one is other
    is_merged = not (one.file.blob and other.file.blob)
    return one.file.mode == other.file.mode and (one.text == other.text if is_merged else one.file == other.file)
