"""A change in a checkout, named as for `git diff`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from debatebot.core.evidence import Repository
from debatebot.files import decode
from debatebot_workers.scan.cache import Cache
from debatebot_workers.scan.excerpts import some
from debatebot_workers.scan.git import Git, ScanError
from debatebot_workers.scan.repositories import is_remote, parse_repository
from debatebot_workers.scan.uncommitted import Overlay

_ONE_COMMIT = re.compile(r"(?P<commit>.+)\^(?:!|-(?P<parent>[1-9]\d*)?)")
_BETWEEN = re.compile(r"(?P<left>.*?)(?P<dots>\.\.\.?)(?P<right>.*)")
_EXAMPLES = "Give a range as for git diff, such as main...HEAD, or HEAD for what isn't committed."
_DEEPEN = "Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
_MOST_MESSAGES = 100


@dataclass(frozen=True)
class LocalChange:
    repository: Repository  # with its commit and base, as a pull request's has
    checkout: Git
    base: str | None  # None before the first commit
    messages: tuple[str, ...]  # of its latest commits, oldest first
    notes: tuple[str, ...]

    def base_file(self, path: str) -> str | None:
        if self.base is None:
            return None
        found = self.checkout.ask("rev-parse", "--verify", "--quiet", f"{self.base}:{PurePosixPath(path)}")
        return decode(self.checkout.run("cat-file", "blob", found), f"{path} on the base") if found else None


@dataclass(frozen=True)
class _Ends:
    base: str | None  # the commit whose policy governs. None, here and in `old`, is the time before the first commit.
    old: str | None
    new: str | None  # None is the work tree


def find_checkout(spec: str) -> Git:
    """At its top, since a change is reviewed whole."""
    if is_remote(repository := parse_repository(spec)):
        raise ScanError(f"No such folder as {repository.name} exists, and --diff needs a clone on this machine.")
    git = Git(Path(repository.url))
    if top := git.ask("rev-parse", "--show-toplevel"):
        return Git(Path(top))
    try:
        git.run("rev-parse", "--git-dir")  # a bare repository has no top
    except ScanError as error:
        raise ScanError(f"--diff needs a git repository, and git can't find one at {git.folder}: {error}") from None
    return git


@contextmanager
def open_change(git: Git, revisions: str, cache: Cache, ours: Sequence[Path] = ()) -> Iterator[LocalChange]:
    """Raises ScanError if there is no such change, or it is empty. `ours` are as for `Overlay.work_tree`."""
    ends, name = _ends(git, revisions), git.folder.name or "repository"
    tip = ends.new or git.commit("HEAD")
    is_straight = bool(ends.old and tip and git.ask("merge-base", ends.old, tip) == ends.old)
    notes = []
    if not ends.new:
        notes.append(
            "The files were read as they are on disk, so the commit that the record names is not one of yours."
        )
    if ends.old and tip and not is_straight:
        notes.append(
            f"The change starts at {ends.old[:7]}, which isn't in the history of {tip[:7]}, so it also undoes what "
            "only that side has. With three dots, as in main...HEAD, it would start where they forked."
        )
    with cache.slot(f"overlay:{git.folder}") as slot:
        if ends.new and is_straight:
            repository = Repository(name=name, url=str(git.folder), commit=ends.new, base=ends.old)
        else:  # a change is counted from its merge base, so it needs a commit that descends from its start
            overlay = Overlay(git, slot)
            tree, nested = (_tree(git, ends.new), []) if ends.new else overlay.work_tree(ours)
            old = ends.old or overlay.empty_commit()
            parents = [*filter(None, [tip]), *([] if is_straight else [old])]
            commit = overlay.commit(tree, parents, "The change under review")
            repository = Repository(name=name, url=str(overlay.folder), commit=commit, base=old)
            notes += [f"Not read, as each is a repository of its own: {some(nested)}."] if nested else []
        _refuse_empty(repository, revisions, ends)
        yield LocalChange(repository, git, ends.base, _messages(git, ends.old, tip), tuple(notes))


def _ends(git: Git, revisions: str) -> _Ends:
    if not revisions or revisions.startswith(("-", "^")):
        raise ScanError(f"'{revisions}' is not a range. {_EXAMPLES}")
    if one := _ONE_COMMIT.fullmatch(revisions):
        commit = _commit(git, one["commit"])
        is_first = b"\nparent " not in git.run("cat-file", "commit", commit).partition(b"\n\n")[0]
        parent = None if is_first else _commit(git, f"{one['commit']}^{one['parent'] or ''}")
        return _Ends(parent, parent, commit)
    if between := _BETWEEN.fullmatch(revisions):
        names = between["left"] or "HEAD", between["right"] or "HEAD"
        left, right = (_commit(git, name) for name in names)
        if start := left if between["dots"] == ".." else git.ask("merge-base", left, right):
            return _Ends(left, start, right)
        raise ScanError(f"{' and '.join(names)} have no commit in common.{_if_shallow(git)}")
    if git.ask("rev-parse", "--is-inside-work-tree") != "true":
        raise ScanError(f"--diff {revisions} compares with the files of a checkout, and {git.folder} has none.")
    start = None if revisions in ("HEAD", "@") and not git.commit("HEAD") else _commit(git, revisions)
    return _Ends(start, start, None)


def _commit(git: Git, name: str) -> str:
    if not name.startswith("^") and (commit := git.commit(name)):  # git would answer ^a with "not a"
        return commit
    if git.commit(f"origin/{name}"):
        raise ScanError(f"{git.folder.name} has no revision called {name}. Did you mean origin/{name}?")
    advice = _if_shallow(git) or " `git branch --all` lists its branches."
    raise ScanError(f"{git.folder.name} has no revision called {name}.{advice}")


def _if_shallow(git: Git) -> str:
    is_shallow = git.ask("rev-parse", "--is-shallow-repository") == "true"
    return f" This clone is shallow, so it lacks some history. {_DEEPEN}" if is_shallow else ""


def _tree(git: Git, commit: str) -> str:
    return git.run("rev-parse", f"{commit}^{{tree}}").decode().strip()


def _refuse_empty(repository: Repository, revisions: str, ends: _Ends) -> None:
    trees = (f"{commit}^{{tree}}" for commit in (repository.base, repository.commit))
    old, new = Git(Path(repository.url)).run("rev-parse", *trees).split()
    if old == new:
        other = "--diff HEAD reviews what isn't committed" if ends.new else "--diff main...HEAD reviews a branch"
        raise ScanError(f"--diff {revisions} is empty, so there is nothing to review. {other}.")


def _messages(git: Git, old: str | None, tip: str | None) -> tuple[str, ...]:
    if tip is None:
        return ()
    # Not `git log`, which the config can have run a program that checks signatures.
    listing = ("rev-list", "--no-merges", "--reverse", f"--max-count={_MOST_MESSAGES}", "--encoding=UTF-8")
    output = git.run(*listing, "--format=%B%x00", f"{old}..{tip}" if old else tip, "--").decode(errors="replace")
    return tuple(text for entry in output.split("\0") if (text := entry.strip().partition("\n")[2].strip()))
