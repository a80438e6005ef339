"""Ordering a repository's files by how much they have to do with a text."""

from collections import Counter
from dataclasses import dataclass

from debatebot_workers.scan.index import Reader
from debatebot_workers.scan.kinds import WRITTEN_BY_HAND, Kind
from debatebot_workers.scan.words import terms


@dataclass(frozen=True)
class Ranking:
    scores: dict[str, float]  # best first
    weights: dict[str, float]  # how telling each word of the text is


def rank(reader: Reader, title: str, text: str) -> Ranking:
    scores: dict[str, float] = {}
    weights: dict[str, float] = {}
    for word in list(Counter(terms(f"{title}\n{text}")))[:150]:
        for kind in WRITTEN_BY_HAND:
            found = reader.scores(kind, "body", word)
            weights[word] = max(weights.get(word, 0.0), *found.values(), 0.0)
            for path, score in found.items():
                scores[path] = scores.get(path, 0) + score * (1 if kind is Kind.SOURCE else 0.4)
    return Ranking(dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))), weights)
