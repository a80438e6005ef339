"""The history tool: git's log and blame, from the pinned commit backwards.

Git gives only commits, messages and line numbers. The lines themselves are the file's, as it is shown.
"""

import os
import re
from collections.abc import Iterator, Sequence

from debatebot_workers.engine.tools import ToolError
from debatebot_workers.scan.kinds import Kind, kind_of
from debatebot_workers.scan.texts import lines_of
from debatebot_workers.scan.tools.files import text_of
from debatebot_workers.scan.tools.pages import LIST_BYTES, Lines, Row, numbered, page_of
from debatebot_workers.scan.tools.paths import Paths
from debatebot_workers.scan.trees import CommitTree, shown
from debatebot_workers.scan.visible_text import clean

_COMMITS_A_PAGE = 10
_BLAMED_LINES = 40  # when no end is given
_BLAMED_RUN = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_SHALLOW = "This clone is shallow: its oldest commit stands for all before it.\n"
# Plumbing, because `git log` would obey the repository's config, which can name programs to run.
_COMMITS = ("rev-list", "--encoding=UTF-8", "--date=short", "--format=%x00%H %ad %an%n%B%x00")


class History(Lines):
    pass


def history(paths: Paths, call: History) -> str:
    path = paths.resolve(call.path)
    source, inner = paths.split(path)
    if not isinstance(tree := source.tree, CommitTree):
        raise ToolError(f"{source.repository.name} is a plain folder, with no history.")
    if kind_of(inner) is Kind.SECRET and path in (*paths.files, *paths.removed):
        raise ToolError(f"{path} can't be read: {Kind.SECRET}.")
    warning = _SHALLOW * source.is_shallow
    if call.start_line <= 0 and call.end_line <= 0:
        return warning + _log(tree, inner, path or "the repository", max(call.page, 1))
    text = text_of(paths, path)
    if tree.blob(inner).count(b"\n") != text.count("\n"):
        raise ToolError(f"Git counts the lines of {path} differently. Leave out the lines, for its commits.")
    lines = lines_of(text)
    span = call.span(path, len(lines))[: None if call.end_line > 0 else _BLAMED_LINES]
    title = f"=== {path}:{span.start}-{span.stop - 1} of {len(lines)} lines, under the commit that last changed each"
    return warning + page_of(_blame(tree, inner, lines, span), call.page, title=title)


def _log(tree: CommitTree, inner: str, path: str, page: int) -> str:
    limits = f"--skip={(page - 1) * _COMMITS_A_PAGE}", f"--max-count={_COMMITS_A_PAGE + 1}"
    commits = list(_commits(tree, *limits, tree.revision, "--", _git_name(tree, inner)).values())
    if not commits:
        raise ToolError(f"There is no page {page} of the commits of {path}.")
    room = LIST_BYTES // min(len(commits), _COMMITS_A_PAGE)
    lines = [f"Commits of {path} under this name, newest first."]
    lines += [_shortened(commit, room) for commit in commits[:_COMMITS_A_PAGE]]
    more = [f"[There is more: repeat this call with page={page + 1}.]"] if commits[_COMMITS_A_PAGE:] else []
    return "\n".join(lines + more)


def _blame(tree: CommitTree, inner: str, lines: Sequence[str], span: range) -> Iterator[Row]:
    options = "--incremental", "--no-textconv", "--no-ignore-revs-file", f"-L{span.start},{span.stop - 1}"
    runs = _BLAMED_RUN.findall(tree.git.run("blame", *options, tree.revision, "--", _git_name(tree, inner)))
    owners = {n: id_.decode() for id_, first, count in runs for n in range(int(first), int(first) + int(count))}
    commits = _commits(tree, "--no-walk", "--stdin", stdin="".join(f"{it}\n" for it in set(owners.values())))
    for n in span:
        yield Row(_shortened(commits[owners[n]].partition("\n")[0], 200), numbered(n, lines[n - 1]))


def _commits(tree: CommitTree, *arguments: str, stdin: str = "") -> dict[str, str]:
    """By ID. Each is cleaned whole, before anything is cut, so that no part of a secret is left."""
    commits = {}
    for record in tree.git.run(*_COMMITS, *arguments, stdin=stdin.encode()).split(b"\0")[1::2]:
        facts, _, message = record.decode(errors="replace").partition("\n")
        id_, _, byline = facts.partition(" ")
        subject, *body = clean(message).text.strip().split("\n")
        lines = [f"{id_[:10]} {clean(byline).text}: {subject}", *(f"    {line}" for line in body if line.strip())]
        commits[id_] = "\n".join(lines)
    return commits


def _shortened(text: str, size: int) -> str:
    return text if len(text.encode()) <= size else f"{text.encode()[:size].decode(errors='ignore')} [cut]"


def _git_name(tree: CommitTree, path: str) -> str:
    """A name with odd bytes is shown with escapes, which git doesn't know."""
    if "\\" in path:
        names = tree.git.run("ls-tree", "-r", "-t", "-z", "--name-only", tree.revision).split(b"\0")
        return next((os.fsdecode(name) for name in names if shown(name) == path), path)
    return path or "."
