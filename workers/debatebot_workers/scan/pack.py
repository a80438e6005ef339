"""Choosing what the reviewers are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from debatebot.core.evidence import Exhibit
from debatebot.core.subject import Subject
from debatebot_workers.engine.exhibits import count_tokens
from debatebot_workers.scan.diffs import show_diff
from debatebot_workers.scan.excerpts import Excerpts
from debatebot_workers.scan.rank import rank
from debatebot_workers.scan.source import Source


@dataclass(frozen=True)
class Pack:
    diff: tuple[Exhibit, ...] = ()  # essential
    exhibits: tuple[Exhibit, ...] = ()  # best first
    files: tuple[str, ...] = ()  # best first
    notes: tuple[str, ...] = ()  # plain text: what was left out or cut


def gather(sources: Sequence[Source], subject: Subject, tokens: int, focus: str) -> Pack:
    if not sources:
        return Pack(notes=("No repository was read, so the text alone was debated.",))
    diff = show_diff(sources, tokens * 2 // 3)
    files, found = search(sources, f"{subject.title}\n{focus}", subject.description, 12)
    room, exhibits = tokens - sum(count_tokens(exhibit.text) for exhibit in diff.exhibits), []
    for exhibit in found:
        if (room := room - count_tokens(exhibit.text)) >= 0:
            exhibits.append(exhibit)
    return Pack(diff.exhibits, tuple(exhibits), tuple(files), (*(n for s in sources for n in s.notes), *diff.notes))


def search(sources: Sequence[Source], title: str, text: str, limit: int) -> tuple[list[str], list[Exhibit]]:
    found = []
    for source in sources:
        with source.index.reading() as reader:
            ranking = rank(reader, title, text)
            for path in list(ranking.scores)[:limit]:
                excerpts = Excerpts(source.prefix + path, source.lines(path), reader.definitions(path))
                for span in excerpts.best(ranking.weights, 1):
                    found.append((-ranking.scores[path], source.prefix + path, excerpts.exhibit(span)))
    found.sort(key=lambda each: each[:2])
    return [path for _, path, _ in found[:limit]], [exhibit for _, _, exhibit in found[:limit]]
