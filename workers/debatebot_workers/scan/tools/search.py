"""The tools that look through every file: search and find_symbol."""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import re2
from pydantic import Field

from debatebot_workers.engine.tools import ToolError
from debatebot_workers.scan.definitions import Definition
from debatebot_workers.scan.tools.pages import LIST_BYTES, Paged, Row, numbered, page_of
from debatebot_workers.scan.tools.paths import Paths
from debatebot_workers.scan.tools.snapshot import Snapshot, open_snapshot

_WITHIN = Field("", description="Only this file, folder or glob")
_LARGEST_PROGRAM = 3000  # RE2's instructions; the time is at worst their number times the text's length
_MOST_CPU_SECONDS = 10
_SHOWN_BYTES = 240  # of a matching line
_QUALIFIER = re.compile(r"\.|::|->|#|\\|\s+")
_UNSEARCHED = "Files that are binary, over 1 MB or may hold secrets are not searched."


class Search(Paged):
    pattern: str = Field(description="Matched line by line; begin with (?i) to ignore case")
    path: str = _WITHIN


class FindSymbol(Paged):
    name: str
    path: str = _WITHIN


class _File(NamedTuple):
    path: str
    snapshot: Snapshot
    number: int


class _Pattern:
    """For one call. RE2 never backtracks, and a clock stops what is still slow on a great deal of text."""

    def __init__(self, pattern: str, literal: str = "") -> None:
        self.literal = literal.encode()  # in every match, and much quicker to look for
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture, options.max_mem = False, True, True, 2 << 20
        try:
            self._compiled: Any = re2.compile(f"(?m){pattern}".encode(), options)
        except re2.error as error:
            fault = error.args[0].decode(errors="replace").replace("(?m)", "")
            raise ToolError(
                f"Bad pattern: {fault}. Put \\ before any of ( ) [ ] {{ }} . * + ? | that is meant literally. "
                "There is no lookahead, lookbehind or backreference."
            ) from None
        re2.purge()  # or it would keep every pattern's states
        if self._compiled.programsize > _LARGEST_PROGRAM:
            raise ToolError("The pattern is too large. Use * or + in place of large counts like {500}.")
        self._deadline = time.thread_time() + _MOST_CPU_SECONDS

    def find(self, text: bytes | memoryview, position: int) -> int | None:
        if time.thread_time() > self._deadline:
            raise ToolError("The search took too long. Simplify the pattern, or give a path.")
        match = self._compiled.search(text, position)
        return match.start() if match and match.start() < len(text) else None

    def lines(self, file: _File) -> Iterator[tuple[int, str]]:
        text = file.snapshot.text(file.number)
        position, number = 0, 1
        while (at := self.find(text, position)) is not None:
            number += text.count(b"\n", position, at)
            start, stop = text.rfind(b"\n", 0, at) + 1, text.index(b"\n", at)
            yield number, _around(text[start:stop], at - start)
            position, number = stop + 1, number + 1


class Searcher:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._lock = threading.Lock()
        self._snapshots: dict[str, Snapshot] = {}

    def search(self, call: Search) -> str:
        if not call.pattern:
            raise ToolError("The pattern is empty. To see what files there are, use list_files.")
        snapshots = self._open()
        pattern = _Pattern(call.pattern)
        if not (files := self._files_with(pattern, snapshots, call.path)):
            return f"No line matches{call.path and f' in {call.path}'}. {_UNSEARCHED}"
        rows = (Row(f"=== {file.path}", numbered(*line)) for file in files for line in pattern.lines(file))
        return page_of(rows, call.page, LIST_BYTES, title=f"Files that match: {len(files)}.", hint="give a path")

    def find_symbol(self, call: FindSymbol) -> str:
        """By name alone: `Cart.total` finds every `total`, and puts Cart's definition first."""
        parts = [part for part in _QUALIFIER.split(call.name.partition("(")[0].strip("` ")) if part]
        if not parts:
            raise ToolError("Give the name of a function, class, constant or variable.")
        *owners, name = parts
        snapshots = self._open()
        pattern = _Pattern(_whole_word(name), name)
        if not (files := self._files_with(pattern, snapshots, call.path)):
            return f"{name} is nowhere in {call.path or 'the code'}. To find part of a name, use search. {_UNSEARCHED}"
        defined = list(_definitions(name, files))
        meant = [it for it in defined if set(owners) & set(it.whole_name.split("."))] or defined
        title = f"Definitions of {name}: {len(defined) or 'none recognised'}. Files that name it: {len(files)}."
        rows = chain((it.row(pattern) for it in meant), _uses(pattern, files, meant))
        return page_of(rows, call.page, LIST_BYTES, title=title, hint="give a path")

    def _open(self) -> dict[str, Snapshot]:
        with self._lock:
            if not self._snapshots:
                self._snapshots = {source.prefix: open_snapshot(source) for source in self._paths.sources}
            return self._snapshots

    def _files_with(self, pattern: _Pattern, snapshots: dict[str, Snapshot], within: str) -> list[_File]:
        chosen = set(self._paths.select(within)) if within else None
        files = []
        for prefix, snapshot in snapshots.items():
            wanted = (it for it in snapshot.files if chosen is None or prefix + snapshot.path(it) in chosen)
            for start, stop in snapshot.blocks(wanted):
                if snapshot.content.find(pattern.literal, start, stop) < 0:
                    continue
                block, end = memoryview(snapshot.content)[start:stop], start
                while (at := pattern.find(block, end - start)) is not None:
                    number, end = snapshot.file_at(start + at)
                    files.append(_File(prefix + snapshot.path(number), snapshot, number))
        return files


class _Defined(NamedTuple):
    file: _File
    definition: Definition
    whole_name: str

    def row(self, pattern: _Pattern) -> Row:
        place = f"{self.file.path}:{self.definition.first}-{self.definition.last}"
        line = next((it for it in pattern.lines(self.file) if it[0] == self.definition.line), None)
        return Row(f"=== {place} (defines {self.whole_name})", numbered(*line) if line else "...")


def _definitions(name: str, files: Sequence[_File]) -> Iterator[_Defined]:
    for file in files:
        if name.encode() + b'"' in file.snapshot.raw_definitions(file.number) or not name.isascii():
            definitions = file.snapshot.definitions(file.number)
            for each in definitions:
                if each.name == name:
                    yield _Defined(file, each, _inside(definitions, each.line))


def _uses(pattern: _Pattern, files: Sequence[_File], listed: Sequence[_Defined]) -> Iterator[Row]:
    shown = {(it.file.path, it.definition.line) for it in listed}
    for file in files:
        definitions = file.snapshot.definitions(file.number)
        for number, line in pattern.lines(file):
            if (file.path, number) not in shown:
                inside = _inside(definitions, number)
                yield Row(f"=== {file.path}{inside and f' (in {inside})'}", numbered(number, line))


def _inside(definitions: Sequence[Definition], line: int) -> str:
    return ".".join(each.name for each in definitions if each.first <= line <= each.last)[-200:]


def _whole_word(name: str) -> str:
    """RE2's word boundary knows only ASCII letters, and a name may begin or end with a sign: `$el`, `valid?`."""
    before, after = (r"\b" * bool(re.match(r"\w", end, re.ASCII)) for end in (name[0], name[-1]))
    return f"{before}{re.escape(name)}{after}"


def _around(line: bytes, at: int) -> str:
    start = max(0, min(at - _SHOWN_BYTES // 3, len(line) - _SHOWN_BYTES))
    shown = line[start : start + _SHOWN_BYTES].decode(errors="ignore")
    return "..." * (start > 0) + shown + " [cut]" * (start + _SHOWN_BYTES < len(line))
