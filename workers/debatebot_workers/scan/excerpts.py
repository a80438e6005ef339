"""Cutting a file into pieces worth showing, with line numbers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from debatebot.core.evidence import Exhibit
from debatebot_workers.engine.exhibits import count_tokens
from debatebot_workers.scan.definitions import Definition
from debatebot_workers.scan.words import searchable, stem

EXCERPT_TOKENS = 800  # so that a model with an 8k window still has room for several
_WINDOW_LINES = 40
_FEWEST_LINES = 16
_LONGEST_LINE = 400


def clip(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [cut]"


def leading(lines: Sequence[str], tokens: int) -> list[str]:
    """As many of the first lines as fit."""
    for count, line in enumerate(lines):
        tokens -= count_tokens(line + "\n")
        if tokens < 0:
            return list(lines[:count])
    return list(lines)


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def repeats(exhibit: Exhibit, others: Iterable[Exhibit]) -> bool:
    """Whether its lines are all in another excerpt of the same file."""
    path = exhibit.title.partition(":")[0]
    return any(other.title.partition(":")[0] == path and exhibit.text in other.text for other in others)


class Excerpts:
    """The pieces of one file. A span is a range of line numbers."""

    def __init__(self, path: str, lines: Sequence[str], definitions: Sequence[Definition]) -> None:
        self._path = path
        self._lines = lines
        self.definitions = definitions
        self._costs = [0, *accumulate(min(len(line), _LONGEST_LINE) // 3 + 3 for line in lines)]

    def _spans(self) -> list[range]:
        """A piece too short to make sense alone is joined to its neighbour."""
        spans: list[range] = []
        for piece in self._pieces():
            too_short = spans and (len(spans[-1]) < _FEWEST_LINES or len(piece) < 3)
            if too_short and self._fits(joined := range(spans[-1].start, piece.stop)):
                spans[-1] = joined
            else:
                spans.append(piece)
        return spans

    def _pieces(self) -> Iterator[range]:
        """Covers the file: the outermost definitions that fit, and windows of lines between them."""
        line = 1
        for definition in self.definitions:
            span = range(definition.first, min(definition.last, len(self._lines)) + 1)
            if span and span.start >= line:
                yield from self._windows(line, span.start)
                line = span.start
                if self._fits(span):
                    yield span
                    line = span.stop
        yield from self._windows(line, len(self._lines) + 1)

    def best(self, weights: Mapping[str, float], limit: int) -> list[range]:
        """The spans with the most telling words; a word counts double in the name of a definition."""
        stems = {stem(word): weight for word, weight in weights.items()}
        names = {definition.first: definition.name for definition in self.definitions}

        def worth(text: str) -> float:
            return sum(stems[word] for word in sorted(stems.keys() & map(stem, set(searchable(text).split()))))

        def score(span: range) -> float:
            text, defined = self._lines[span.start - 1 : span.stop - 1], (names[n] for n in span if n in names)
            return (worth(" ".join(text)) + worth(" ".join(defined))) / math.pow(40 + len(span), 0.25)

        scores = {span: score(span) for span in self._spans()}
        ranked = sorted(scores, key=lambda span: -scores[span])
        return ranked[:1] + [span for span in ranked[1:limit] if scores[span] > scores[ranked[0]] / 2]

    def around(self, line: int) -> range:
        """The outermost definition that holds the line and fits, or else a window."""
        line = max(1, min(line, len(self._lines)))
        spans = (range(each.first, min(each.last, len(self._lines)) + 1) for each in self.definitions)
        whole = next((span for span in spans if line in span and self._fits(span)), None)
        return whole or self.widened(range(line, line + 1), _WINDOW_LINES)

    def widened(self, span: range, lines: int) -> range:
        while len(span) < lines:
            wider = range(max(1, span.start - 1), min(span.stop, len(self._lines)) + 1)
            if wider == span or not self._fits(wider):
                break
            span = wider
        return span

    def exhibit(self, span: range, role: str = "") -> Exhibit:
        inside = [each.name for each in self.definitions if each.first < span.start and each.last >= span.stop - 1]
        remarks = ", ".join(filter(None, (f"in {'.'.join(inside)}" if inside else "", role)))
        title = f"{self._path}:{span.start}-{span.stop - 1}" + (f" ({remarks})" if remarks else "")
        return Exhibit(title=title, text="\n".join(f"{n} | {clip(self._lines[n - 1])}".rstrip() for n in span))

    def _fits(self, span: range) -> bool:
        return self._costs[span.stop - 1] - self._costs[span.start - 1] <= EXCERPT_TOKENS

    def _windows(self, start: int, stop: int) -> Iterator[range]:
        while start < stop:
            if not self._lines[start - 1].strip():
                start += 1
                continue
            end = min(start + _WINDOW_LINES, stop)
            while not self._fits(range(start, end)):
                end -= 1
            yield range(start, end)
            start = end
