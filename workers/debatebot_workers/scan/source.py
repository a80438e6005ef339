"""One repository, pinned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from debatebot.core.evidence import Pin, Repository, Tip
from debatebot_workers.scan.attributes import marked_generated
from debatebot_workers.scan.changes import Change, find_changes, fork_point
from debatebot_workers.scan.definitions import find_definitions
from debatebot_workers.scan.excerpts import Excerpts
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.index import Index
from debatebot_workers.scan.interdiff import new_changes
from debatebot_workers.scan.kinds import translations_and_changelogs
from debatebot_workers.scan.mirror import bare_repository, fetch
from debatebot_workers.scan.repositories import is_remote
from debatebot_workers.scan.texts import lines_of
from debatebot_workers.scan.trees import CommitTree, FolderTree, Tree
from debatebot_workers.scan.visible_text import as_shown

MOST_FILES = 250_000


@dataclass
class Source:
    repository: Repository
    tree: Tree
    slot: Path
    base: str | None = None  # a commit
    prefix: str = ""  # goes before its paths when a debate has several repositories
    _texts: dict[str, str | None] = field(default_factory=dict)

    @property
    def pin(self) -> Pin:
        return Pin(repository=self.repository.name, commit=self.tree.revision, web_url=self.repository.web_url)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        if isinstance(self.tree, FolderTree):
            return (f"{self.repository.name} has no git history, so its files were read as they are now.",)
        if not is_remote(self.repository) and _has_uncommitted_changes(self.tree.git):
            return (f"{self.repository.name} has uncommitted changes, which were not read.",)
        return ()

    @cached_property
    def is_shallow(self) -> bool:
        return self.tree.git.ask("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def index(self) -> Index:
        return Index(self.slot, self.tree)

    @cached_property
    def tip(self) -> Tip | None:
        if not (self.base and self.repository.base):
            return None
        head = self.tree.revision
        return Tip(head=head, base=self.repository.base, fork=fork_point(self.tree.git, head, self.base))

    @cached_property
    def whole_diff(self) -> list[Change]:
        if not (self.base and self.tip and isinstance(self.tree, CommitTree)):
            return []
        return find_changes(self.tree.at(self.tip.fork), self.tree, self._marks)

    @cached_property
    def changes(self) -> list[Change]:
        """What is under review: the whole diff, less what is known to have been reviewed."""
        since, git = self.repository.since, self.tree.git
        if not (since and self.tip and isinstance(self.tree, CommitTree) and git.commit(since.head)):
            return self.whole_diff
        old_fork = since.fork or (since.base == self.tip.base and git.ask("merge-base", self.base or "", since.head))
        if not old_fork:
            return self.whole_diff
        return new_changes(self.whole_diff, self.tree, self.tip.fork, since.head, old_fork)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str | None]]:
        """Redacted, and not kept."""
        return ((path, text and as_shown(text)) for path, text in self.tree.texts(paths))

    @cached_property
    def generated(self) -> set[str]:
        return {path for path, marked in self._marks.items() if marked and path in self.tree.files}

    @cached_property
    def _marks(self) -> dict[str, bool]:
        """`linguist-generated`. For a change it is the base's, and covers the files that are gone too."""
        tree = self.tree
        if not isinstance(tree, CommitTree):
            return marked_generated(tree.git, None, tree.files)
        earlier = tree.at(self.tip.fork).files if self.tip else {}
        return marked_generated(tree.git, self.base or tree.revision, earlier | tree.files)

    @cached_property
    def wording_files(self) -> set[str]:
        return translations_and_changelogs(self.tree.files)

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files in one go."""
        self._texts.update(self.read([path for path in paths if path not in self._texts]))

    def text(self, path: str) -> str | None:
        """Redacted. None if the file is absent or unreadable."""
        self.load([path])
        return self._texts[path]

    def lines(self, path: str) -> list[str]:
        return lines_of(self.text(path) or "")

    def excerpts(self, path: str) -> Excerpts:
        return Excerpts(self.prefix + path, self.lines(path), find_definitions(path, self.text(path) or ""))

    def permalink(self, path: str, line: int, commit: str | None = None) -> str | None:
        if not self.repository.web_url:
            return None
        plain = (
            "?plain=1" if path.lower().endswith((".md", ".markdown", ".rst")) else ""
        )  # a rendered page has no lines
        return f"{self.repository.web_url}/blob/{commit or self.tree.revision}/{quote(path)}{plain}#L{line}"


def open_source(repository: Repository, slot: Path) -> Source:
    if is_remote(repository):
        git, commit, base = fetch(repository, slot)
        source = Source(repository, CommitTree(git, commit), slot, base)
    else:
        source = _open_folder(repository, slot)
    if not source.tree.files and not source.base:
        raise ScanError(f"{repository.name} is empty: it has no files.")
    if (count := len(source.tree.files)) > MOST_FILES:
        raise ScanError(
            f"{repository.name} has {count:,} files, and the most that can be scanned is {MOST_FILES:,}. "
            "Name a folder in a checkout of it instead."
        )
    return source


def _open_folder(repository: Repository, slot: Path) -> Source:
    git, name = Git(Path(repository.url).absolute()), repository.name
    if not git.folder.is_dir():
        raise ScanError(f"The folder of {name} doesn't exist.")
    if _is_committed(git) or git.ask("rev-parse", "--is-bare-repository") == "true":
        tree = CommitTree(git, _resolve(git, name, repository.commit or repository.ref or "HEAD"))
        return Source(repository, tree, slot, _resolve(git, name, repository.base) if repository.base else None)
    if repository.base:
        raise ScanError(f"{name} has no git history, so it can't be compared with {repository.base}.")
    return Source(repository, FolderTree(git.folder, bare_repository(slot)), slot)


def _is_committed(git: Git) -> bool:
    return bool(git.ask("ls-tree", "--name-only", "HEAD"))


def _resolve(git: Git, name: str, revision: str) -> str:
    if commit := git.commit(revision):
        return commit
    raise ScanError(f"{name} is empty: it has no commits." if revision == "HEAD" else f"{name} has no {revision}.")


def _has_uncommitted_changes(git: Git) -> bool:
    return bool(git.without_filters().ask("status", "--porcelain", "--ignore-submodules=all", "--no-renames", "."))
