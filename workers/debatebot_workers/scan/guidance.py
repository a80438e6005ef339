"""The team's own rules for the files that a change touches. They come from the base, so a change can't set its own."""

import posixpath
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from debatebot.core.evidence import Evidence, Exhibit, Part
from debatebot.core.policy import Guidance, matches
from debatebot_workers.engine.exhibits import count_tokens, start_of
from debatebot_workers.scan.citations import find_quote, split_place
from debatebot_workers.scan.excerpts import some
from debatebot_workers.scan.source import Source
from debatebot_workers.scan.texts import Text, lines_of
from debatebot_workers.scan.trees import CommitTree, shown
from debatebot_workers.scan.visible_text import as_shown

_NAMES = ("AGENTS.md", "CLAUDE.md")
_POLICY = "policy.guidance"
_TOKENS_EACH, _TOKENS_IN_ALL, _FEWEST_TOKENS = 6000, 12_000, 200


@dataclass(frozen=True)
class Rules:
    """One file's, or one table's of the policy."""

    path: str  # as a reviewer cites it
    text: str
    exhibit: Exhibit
    url: str | None = None  # with no line


def find_rules(source: Source, tables: Sequence[Guidance]) -> list[Rules | Part]:
    """The policy's first, and then the files that govern most of the change. A Part is one that wasn't read."""
    if source.base is None or not isinstance(source.tree, CommitTree):
        return []
    changed = sorted({path for change in source.changes for path in (change.path, change.old_path)})
    found: list[Rules | Part] = []
    room = _TOKENS_IN_ALL
    for path, text, governed in (*_tables(tables, changed), *_files(source.tree.at(source.base), changed)):
        url = None if path == _POLICY else source.permalink(path, 1, source.base)
        url = url and url.removesuffix("#L1")
        part = Part(name=_name(path), url=url or "")
        if not isinstance(text, Text) or room < _FEWEST_TOKENS:
            found.append(part.unread("there were too many" if isinstance(text, Text) else text))
            continue
        whole = as_shown(text.content)
        start = start_of(whole, tokens=min(room, _TOKENS_EACH))
        room -= count_tokens(start)
        scope = "every changed file" if governed == changed else some(governed, 8)
        title = f"The team's rules, from {path}, for {scope}"
        exhibit = Exhibit(title=title, text=start, part=part if start == whole else part.cut("only its start"))
        found.append(Rules(path, whole, exhibit, url))
    return found


def check_with_rules(evidence: Evidence, rules: Sequence[Rules], check: Callable[[Evidence], Evidence]) -> Evidence:
    """`check` is for any other quote. What is given as a rule is looked for in the base before the change."""
    if not rules:
        return check(evidence)
    is_cited = _cites_rules(evidence, rules)
    if is_cited and (rule := _as_rule(evidence, rules)):
        return rule
    if (checked := check(evidence)).verified:
        return checked
    # A rule's example is no proof that some file holds that code.
    rule = None if evidence.path else _as_rule(evidence, rules)
    return rule or checked.model_copy(update={"is_rule": is_cited})


def _as_rule(evidence: Evidence, rules: Sequence[Rules]) -> Evidence | None:
    """The quote as a checked one of the rules, if it is one. Those that it names are tried first."""
    cited, near = split_place(evidence.path or "", evidence.line)
    for it in sorted(rules, key=lambda it: it.path != cited):
        if line := find_quote(evidence.quote, lines_of(it.text), near, prose=True):
            place = _name(it.path) + ("" if it.path == _POLICY else f":{line}")
            url = it.url and f"{it.url}#L{line}"
            return Evidence(quote=evidence.quote, verified=True, part=place, url=url, is_rule=True)
    return None


def _cites_rules(evidence: Evidence, rules: Sequence[Rules]) -> bool:
    cited = split_place(evidence.path or "", None)[0]
    return evidence.is_rule or cited in (it.path for it in rules) or posixpath.basename(cited) in (*_NAMES, _POLICY)


def _name(path: str) -> str:
    return f"the team's rules in {path}"


_Candidate = tuple[str, Text | str, list[str]]  # a path, its text or why it has none, and the files that it governs


def _tables(tables: Sequence[Guidance], changed: list[str]) -> Iterator[_Candidate]:
    for table in tables:
        if governed := [path for path in changed if not table.paths or matches(path, table.paths)]:
            yield _POLICY, Text(table.instructions, "", ""), governed


def _files(tree: CommitTree, changed: list[str]) -> Iterator[_Candidate]:
    governed: dict[str, dict[str, None]] = {}
    for path in changed:
        for file in _nearest(path, tree):
            governed.setdefault(_target(file, tree), {})[path] = None
    seen = set()
    for file in sorted(governed, key=lambda it: (-len(governed[it]), it)):
        text = next(tree.contents([file]))[1]
        # One is often a copy of the other, or only a line that imports it.
        key = (tuple(governed[file]), text.content.strip() if isinstance(text, Text) else text)
        if key not in seen and key[1] not in ("", "@AGENTS.md"):
            seen.add(key)
            yield file, text, list(governed[file])


def _nearest(path: str, tree: CommitTree) -> list[str]:
    in_folders = ([str(folder / name) for name in _NAMES] for folder in PurePosixPath(path).parents)
    return next(filter(None, ([it for it in files if it in tree.files] for files in in_folders)), [])


def _target(path: str, tree: CommitTree) -> str:
    """A link is followed, but only within the commit."""
    if not stat.S_ISLNK(tree.files[path].mode):
        return path
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), shown(tree.blob(path))))
    return target if target in tree.files else path
