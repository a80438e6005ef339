"""The files of one commit, or of a plain folder."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import NamedTuple

from debatebot.core.base import digest
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.kinds import Kind, kind_of
from debatebot_workers.scan.texts import Text, decode

NOT_TEXT = "binary, or in an unknown encoding"
IN_LFS = "kept in Git LFS"

_LARGEST_FILE = 1_000_000
_LARGEST_SNIFFED = 50_000_000
_BATCH_BYTES = 8_000_000
_MOST_KEPT, _LARGEST_KEPT = 32, 32_000  # blobs, and bytes in each
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class File(NamedTuple):
    blob: str  # changes when the content does
    size: int
    mode: int
    is_missing: bool = False  # a partial clone lists it, but lacks its content

    @property
    def is_submodule(self) -> bool:
        return not stat.S_ISREG(self.mode) and not stat.S_ISLNK(self.mode)

    @property
    def is_huge(self) -> bool:
        return self.size > _LARGEST_FILE

    def obstacle(self, path: str) -> str | None:
        """Why it is never read, as far as can be told without reading it."""
        if stat.S_ISLNK(self.mode):
            return "symbolic link"
        if self.is_submodule:
            return "submodule"
        if kind_of(path) is Kind.SECRET:
            return Kind.SECRET.value
        return "over 1 MB" if self.is_huge else None


class Tree(ABC):
    git: Git
    revision: str
    files: dict[str, File]

    def texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str | None]]:
        """Not yet redacted. None for what is absent, off limits or not text."""
        return ((path, found.content if isinstance(found, Text) else None) for path, found in self.contents(paths))

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, Text | str]]:
        """Each file's text, or the reason why there is none. Memory stays bounded."""
        batch: list[str] = []
        size = 0
        for path in paths:
            if obstacle := self.files[path].obstacle(path) if path in self.files else "absent":
                yield path, obstacle
                continue
            batch.append(path)
            size += self.files[path].size
            if size > _BATCH_BYTES:
                yield from zip(batch, map(_content, self._read(batch)), strict=True)
                batch, size = [], 0
        if batch:
            yield from zip(batch, map(_content, self._read(batch)), strict=True)

    @abstractmethod
    def _read(self, paths: Sequence[str]) -> Iterator[bytes | None]: ...


class CommitTree(Tree):
    """Where `git` runs in a subfolder of a checkout, the tree is that subfolder's."""

    def __init__(self, git: Git, commit: str) -> None:
        self.git = git
        self.revision = commit
        self.files = _list_files(git, commit)
        self._listings = {commit: self.files}
        self._kept: dict[str, bytes] = {}  # the first blobs read: the index and the excerpts read a change's again

    def at(self, commit: str) -> "CommitTree":
        """The same folder at another commit. Each commit is listed only once."""
        if commit not in self._listings:
            self._listings[commit] = _list_files(self.git, commit)
        other = copy(self)
        other.revision, other.files = commit, self._listings[commit]
        return other

    def blob(self, path: str) -> bytes:
        return self.git.run("cat-file", "blob", self.files[path].blob)

    def is_binary(self, path: str) -> bool:
        """Git's own test, for a file too large to decode. No one writes 50 MB under an asset's name by hand."""
        return self.files[path].size > _LARGEST_SNIFFED or b"\0" in self.blob(path)[:8000]

    def _read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        kept = dict(self._kept)
        fresh = self._from_git([path for path in paths if self.files[path].blob not in kept])
        for blob in (self.files[path].blob for path in paths):
            yield kept[blob] if blob in kept else next(fresh)

    def _from_git(self, paths: Sequence[str]) -> Iterator[bytes]:
        output = self.git.run("cat-file", "--batch", stdin="".join(f"{self.files[p].blob}\n" for p in paths).encode())
        position = 0
        for path in paths:
            start = output.index(b"\n", position) + 1
            if not (size := output[position:start].split()[-1]).isdigit():
                raise ScanError(f"The content of {path} is missing from the clone, which is partial or damaged.")
            content = output[start : start + int(size)]
            if len(content) <= _LARGEST_KEPT and len(self._kept) < _MOST_KEPT:
                self._kept[self.files[path].blob] = content
            yield content
            position = start + int(size) + 1


class FolderTree(Tree):
    """`git` is any empty repository: it lists the folder, so that .gitignore files are honoured."""

    def __init__(self, folder: Path, git: Git) -> None:
        self.git = Git(folder, variables={**git.variables, "GIT_WORK_TREE": str(folder)})
        ignored = (f"--exclude={name}/" for name in (".hg", ".svn", ".venv", "__pycache__", "node_modules"))
        self._folder = folder
        self._names: dict[str, str] = {}
        self.files = {}
        for name in self.git.run("ls-files", "-z", "--others", "--exclude-standard", *ignored).split(b"\0")[:-1]:
            with suppress(OSError):
                path, facts = shown(name.rstrip(b"/")), os.lstat(bytes(folder) + b"/" + name)
                stamp = f"{facts.st_ino}-{facts.st_size}-{facts.st_mtime_ns}-{facts.st_ctime_ns}"
                self.files[path] = File(stamp, facts.st_size, facts.st_mode)
                self._names[path] = os.fsdecode(name)
        self.revision = digest(*(f"{path} {file.blob}" for path, file in self.files.items()))

    def _read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        for path in paths:
            try:
                with os.fdopen(os.open(self._folder / self._names[path], os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
                    content = file.read(_LARGEST_FILE)
            except OSError:
                content = None
            yield content


def shown(name: bytes) -> str:
    """A file name on one line, in valid Unicode. No two names give the same."""
    name = name.replace(b"\\", b"\\\\")
    return _UNPRINTABLE.sub(lambda odd: ascii(odd[0])[1:-1], name.decode(errors="backslashreplace"))


def _list_files(git: Git, commit: str) -> dict[str, File]:
    files = {}
    for entry in git.run("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        mode, _, blob, size = facts.split()
        known = int(size) if size.isdigit() else 0
        files[shown(name)] = File(blob.decode(), known, int(mode, 8), is_missing=size == b"BAD")
    return files


def _content(raw: bytes | None) -> Text | str:
    if raw is None:
        return "unreadable"
    if len(raw) < 1024 and raw.startswith(b"version https://git-lfs.github.com/spec/"):
        return IN_LFS
    return decode(raw) or NOT_TEXT
