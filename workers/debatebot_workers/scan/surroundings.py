"""What a diff doesn't show: the definitions that it lies in, and the code that uses them."""

import re
from collections.abc import Iterator
from itertools import islice

from debatebot.core.evidence import Exhibit
from debatebot_workers.scan.changes import Change
from debatebot_workers.scan.definitions import Definition, find_definitions
from debatebot_workers.scan.kinds import Kind, kind_of
from debatebot_workers.scan.source import Source
from debatebot_workers.scan.words import fused

_MOST_FILES = 20
_MOST_NAMES = 12
_MOST_USERS = 40  # a name in more files than this is a common word, and its uses are mostly something else's
_CALLERS_OF_EACH = 2
_CONSTRUCTORS = ("constructor", "initialize")
_COMMENT_OR_IMPORT = re.compile(r"\s*(?:#(?!\{|define)|//|/\*|\*(?:[ /]|$)|(?:from|import|use) |using [\w. ]+;)")


def changed_code(source: Source) -> list[Change]:
    """The source files with the most changed lines."""
    changes = [change for change in source.changes if change.hunks and kind_of(change.path) is Kind.SOURCE]
    changes.sort(key=lambda change: -sum(len(hunk.added) + len(hunk.removed) for hunk in change.hunks))
    return changes[:_MOST_FILES]


def around_changes(source: Source) -> Iterator[Exhibit]:
    edited = [change for change in changed_code(source) if change.status in ("changed", "renamed")]
    source.load(change.path for change in edited)
    for change in edited:
        if source.lines(change.path):
            excerpts = source.excerpts(change.path)
            for span in islice(dict.fromkeys(excerpts.around(hunk.added.start) for hunk in change.hunks), 3):
                yield excerpts.exhibit(span, "around the change")


def touched_names(source: Source) -> list[str]:
    """Those that were there before come first, since they may have callers that the change forgot."""
    old, new = [], []
    for change in changed_code(source):
        before = find_definitions(change.old_path, "\n".join(change.old_lines))
        old += [name for hunk in change.hunks for name in _innermost(before, hunk.removed)]
        after = find_definitions(change.path, "\n".join(change.new_lines))
        new += [name for hunk in change.hunks for name in _innermost(after, hunk.added)]
    return list(dict.fromkeys(old + new))[:_MOST_NAMES]


def _innermost(definitions: list[Definition], lines: range) -> list[str]:
    """A change to a constructor counts as its class's, which is the name that callers use."""
    named = [each for each in definitions if not each.name.startswith("__") and each.name not in _CONSTRUCTORS]
    touched = [each for each in named if lines and each.first < lines.stop and lines.start <= each.last]
    return [
        each.name
        for each, following in zip(touched, (*touched[1:], None), strict=False)
        if following is None or following.first > each.last
    ]


def callers(source: Source, names: list[str]) -> Iterator[Exhibit]:
    """By name alone, so some may call another function of that name. Files that the change leaves alone come first."""
    if not names:
        return
    with source.index.reading() as reader:
        users = {name: reader.files_with(Kind.SOURCE, "body", fused(name)) for name in names}
    changed = {change.path for change in source.changes}
    for name, found in users.items():
        if len(found) <= _MOST_USERS:
            paths = sorted(found, key=lambda path: (path in changed, -found[path], path))[: 4 * _CALLERS_OF_EACH]
            source.load(paths)
            yield from islice(filter(None, (_use_of(name, source, path) for path in paths)), _CALLERS_OF_EACH)


def _use_of(name: str, source: Source, path: str) -> Exhibit | None:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    listed = () if path.endswith(".rb") else (name, f"{name},")  # alone on its line: an import, but in Ruby a call
    lines = [
        n
        for n, line in enumerate(source.lines(path), start=1)
        if word.search(line) and not _COMMENT_OR_IMPORT.match(line) and line.strip() not in listed
    ]
    if not lines:
        return None
    excerpts = source.excerpts(path)
    own = {n for each in excerpts.definitions if each.name == name for n in range(each.first, each.last + 1)}
    line = next((n for n in lines if n not in own), None)
    return excerpts.exhibit(excerpts.around(line), f"uses {name}") if line else None
