"""What a newcomer would look at first: the layout, the conventions and the decisions already made."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from debatebot.core.evidence import Exhibit
from debatebot_workers.scan.excerpts import leading, some
from debatebot_workers.scan.source import Source

_MAP_TOKENS = 450
_MAP_FOLDERS = 24
_CONVENTION_LINES = 60
_CONVENTIONS = ("agents", "claude", "readme", "contributing", "architecture")
_CONVENTION = re.compile(rf"(?:\.github/|docs/)?({'|'.join(_CONVENTIONS)})(?:\.(?:md|rst|txt|adoc))?", re.IGNORECASE)
_DECISION = re.compile(r"(?:^|/)(?:adrs?|decisions|decision-records|rfcs)/|(?:^|/)adr[-_]?\d", re.IGNORECASE)


def is_decision(path: str) -> bool:
    return bool(_DECISION.search(path))


def repository_map(source: Source, relevant: Sequence[str]) -> Exhibit:
    """The top level, the largest folders, and the neighbours of the most relevant files."""
    paths = list(source.tree.files)
    sizes = Counter("/".join(parts[:n]) for p in paths for parts in [p.split("/")] for n in range(1, len(parts))[:2])
    largest = sorted(sizes, key=lambda folder: (folder.count("/"), -sizes[folder]))[:_MAP_FOLDERS]
    lines = [f"{folder}/ ({sizes[folder]})" for folder in sorted(largest)]
    for folder in dict.fromkeys((*(path.rpartition("/")[0] for path in relevant[:3]), "")):
        names = [name for parent, _, name in (path.rpartition("/") for path in paths) if parent == folder]
        if names:
            lines.append(f"In {folder or '.'}/: {some(sorted(names, key=lambda name: name.startswith('.')), 16)}")
    title = f"Map of {source.repository.name}, with the number of files in each folder"
    return Exhibit(title=title, text="\n".join(leading(lines, _MAP_TOKENS)))


def conventions(source: Source) -> Iterator[Exhibit]:
    found: dict[str, str] = {}
    for path in sorted(filter(_CONVENTION.fullmatch, source.tree.files), key=len):
        found.setdefault(path.rpartition("/")[2].partition(".")[0].lower(), path)
    source.load(found.values())
    for name in _CONVENTIONS:
        if name in found and source.lines(found[name]):
            excerpts = source.excerpts(found[name])
            yield excerpts.exhibit(excerpts.widened(range(1, 2), _CONVENTION_LINES), "conventions")
