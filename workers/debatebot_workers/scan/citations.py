"""Checking that a quote is where it is said to be."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from debatebot.core.evidence import Codebase, Evidence, Exhibit
from debatebot_workers.scan.texts import lines_of

_SHORTEST_QUOTE = 10  # letters and digits; anything shorter is found everywhere, and so shows nothing
_SHORTEST_PIECE = 4
_LONGEST_GAP = 1500  # characters that an ellipsis may stand for
_SAME = str.maketrans('‘’‚′“”„″"‐‑‒–—−', "'''''''''------")
_NOTHING = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]+")
_GUTTER = re.compile(r"^[ \t]*(?:\d*[ \t]*\|[+-]?|L?\d+[:\t]|[+-](?![+-]))", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?|\[cut\]")
_PLACE = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:[-:]L?\d+)?(?: \(.*\))?")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)")
_MARKUP = re.compile(r"^[ \t>]*(?:#+ |[-+*] (?:\[[ xX]\])?|\d+[.)] )?|[*_`~\\|]", re.MULTILINE)
_COMMENT_MARK = re.compile(r"^[ \t]*(?:#+|//[/!]?|\*|--)(?= )", re.MULTILINE)


def check_evidence(
    evidence: Evidence, texts: Sequence[str], codebase: Codebase, parts: Sequence[Exhibit] = ()
) -> Evidence:
    """Only the quote and its place are believed; `verified`, `url` and `part` are worked out here."""
    claim = Evidence(quote=evidence.quote, path=(evidence.path or "").strip() or None, line=evidence.line)
    if claim.path and (checked := codebase.check(claim)).verified:
        return checked
    # Models give the subject a path too ("spec.md"). Then the quote holds, and the place is put right.
    if any(find_quote(claim.quote, lines_of(text), prose=True) for text in texts):
        return Evidence(quote=claim.quote, verified=True)
    for exhibit in parts:
        if not exhibit.image and find_quote(claim.quote, lines_of(exhibit.text), prose=True):
            name, url = (exhibit.part.name, exhibit.part.url) if exhibit.part else (None, None)
            return Evidence(quote=claim.quote, verified=True, part=name, url=url or None)
    # They also take a diff for "the text", and give no path.
    return checked if not claim.path and (checked := codebase.check(claim)).verified else claim


def split_place(path: str, line: int | None) -> tuple[str, int | None]:
    """Reads `app.py:12-20`, as an exhibit's title has it."""
    path = path.strip().strip("`")
    place = _PLACE.fullmatch(path)
    return (place[1], line or int(place[2])) if place else (path, line)


def find_quote(quote: str, lines: Sequence[str], near: int | None = None, *, prose: bool = False) -> int | None:
    """The line on which the quote begins; of several, the nearest."""
    readings = list(dict.fromkeys(_readings(quote)))
    cited = _essence(lines[near - 1]) if near and 0 < near <= len(lines) else ""
    if sum(map(str.isalnum, cited)) >= _SHORTEST_PIECE and cited in map(_essence, readings):
        return near  # a whole line with its own number can be short: that is no chance match
    for reduce in (_essence, _prose_essence if prose else _comment_essence):
        reduced = [reduce(line) for line in lines]
        text, ends = "".join(reduced), list(accumulate(map(len, reduced)))
        for reading in readings:
            for pieces in ([reduce(reading)], [reduce(piece) for piece in _ELLIPSIS.split(reading)]):
                if found := [bisect_right(ends, at) + 1 for at in _occurrences(pieces, text)]:
                    return min(found, key=lambda line: abs(line - (near or 0)))
    return None


def _readings(quote: str) -> Iterator[str]:
    """The quote as given, then without what a model may have copied with it or put around it."""
    yield quote
    bare = _FENCE.sub("", quote).strip().strip("`\"'“”‘’").removesuffix("...").removesuffix(".")
    yield bare
    yield _GUTTER.sub("", bare)


def _occurrences(pieces: list[str], text: str) -> Iterator[int]:
    pieces = [piece for piece in pieces if piece]
    if sum(character.isalnum() for piece in pieces for character in piece) < _SHORTEST_QUOTE:
        return
    if any(len(piece) < _SHORTEST_PIECE for piece in pieces[:-1]):
        return
    searched = 0
    while (first := text.find(pieces[0], searched)) >= 0:
        end = searched = first + len(pieces[0])
        for piece in pieces[1:]:
            if (start := text.find(piece, end, end + _LONGEST_GAP + len(piece))) < 0:
                break
            end = start + len(piece)
        else:
            yield first


def _essence(text: str) -> str:
    return _NOTHING.sub("", unicodedata.normalize("NFKC", text).translate(_SAME))


def _comment_essence(text: str) -> str:
    """A sentence may run over several lines of a comment, and a document's emphasis is often dropped."""
    return _essence(_COMMENT_MARK.sub("", text).replace("**", "").replace("`", ""))


def _prose_essence(text: str) -> str:
    return _essence(_MARKUP.sub("", _LINK.sub(r"\1", text))).casefold()
