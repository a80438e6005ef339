"""Rewrites the rows of a pasted table, with pipes or tabs, as lines like `C2: override: internal only`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from debatebot.core.replies.folding import fold
from debatebot.core.replies.lines import Line, NotUnderstood, Place, shown
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.words import EMOJI, ROW, ROWS, VERB, hedge_in

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:-]+")
_ROW_CELL = Pattern(rf"\W*+({ROWS})(?:[^\w?]|\bescalated\b|\be\d+\b)*+")
_NAMES_A_ROW = Pattern(rf"\b{ROW}")
_UNDECIDED = Pattern(r"\W*+(?:(?:undecided|pending|open|tbd|todo|none|needs an? (?:decision|reason|issue))\W*+)?")
_VERB = Pattern(rf"(?:{EMOJI}|[ `])*+{VERB}")
_EMOJI = Pattern(rf"(?:{EMOJI}| )*+")
_RECORDED = Pattern(rf"({VERB}) ?\((.*)\)")
_ID_TITLES = ("id", "row", "#", "item", "finding")
_RESPONSE_TITLES = ("response", "reason", "rationale", "comment", "comments", "note", "notes", "why")


@dataclass(frozen=True)
class _Columns:
    count: int
    row: int
    decision: int
    response: int | None


# For rows pasted without their titles: the shortest table, and our own.
_SHORT = _Columns(count=3, row=0, decision=1, response=2)
_RECORD = _Columns(count=6, row=0, decision=4, response=5)


def with_tables_as_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """Also leaves every line with single spaces, now that tabs have no more to tell."""
    columns = None
    for line in lines:
        cells = _cells(line.text) if line.place is Place.BODY else []
        if len(cells) < 2:
            columns = None
            yield _rewritten(line, line.text, line.place)
        elif titled := _columns_titled(cells):
            columns = titled
            yield _rewritten(line, "", Place.ASIDE)
        elif not _RULE.fullmatch(line.text):
            layout = columns or _columns_guessed(cells)
            yield _as_line(line, cells, layout) if layout else _rewritten(line, line.text, line.place)


def _rewritten(line: Line, text: str, place: Place) -> Line:
    text = " ".join(text.replace(r"\|", "|").split())
    return line if (text, place) == (line.text, line.place) else replace(line, text=text, place=place)


def _cells(text: str) -> list[str]:
    by_tabs = "\t" in text and not text.startswith("|")
    cells = text.split("\t") if by_tabs else _PIPE.split(text.removeprefix("|").removesuffix("|"))
    return [" ".join(cell.split()) for cell in cells]


def _columns_titled(cells: list[str]) -> _Columns | None:
    titles = [cell.lower() for cell in cells]
    row = next((titles.index(title) for title in _ID_TITLES if title in titles), None)
    if row is None or "decision" not in titles:
        return None
    response = next((titles.index(title) for title in _RESPONSE_TITLES if title in titles), None)
    return _Columns(len(titles), row, titles.index("decision"), response)


def _columns_guessed(cells: list[str]) -> _Columns | None:
    layout = _SHORT if len(cells) <= _SHORT.count else _RECORD
    fits = layout.decision < len(cells) and _ROW_CELL.fullmatch(fold(cells[0])) and _VERB.match(cells[layout.decision])
    return layout if fits else None


def _as_line(line: Line, cells: list[str], columns: _Columns) -> Line:
    if len(cells) > columns.count and columns.response != columns.count - 1:
        raise NotUnderstood(f"The row {shown(line.text)} has more cells than its table has columns.")
    cells = [*cells[: columns.count - 1], " | ".join(cells[columns.count - 1 :]), *[""] * columns.count]
    decision = cells[columns.decision]
    response = "" if columns.response is None else cells[columns.response]
    response = response.removesuffix(": needs an issue")
    if _UNDECIDED.fullmatch(response) and "?" not in fold(response) and "👎" not in fold(response):
        response = ""
    row = _ROW_CELL.fullmatch(fold(cells[columns.row]))
    if _UNDECIDED.fullmatch(decision):
        has_remark = response or "👎" in fold(decision) or "?" in fold(decision)
        return _rewritten(line, f"{cells[columns.row]} {decision} {response}" if has_remark else "", Place.ASIDE)
    if not row:
        if not _NAMES_A_ROW.search(line.text):
            return _rewritten(line, line.text, Place.ASIDE)  # somebody's table about something else
        raise NotUnderstood(
            f"{shown(cells[columns.row])} is not a row ID. Put only the ID, such as `C1`, in that cell."
        )
    decision = _EMOJI.sub("", decision, count=1)
    if columns.count >= _RECORD.count and (recorded := _RECORDED.fullmatch(decision)) and not hedge_in(recorded[2]):
        decision = recorded[1]  # our own table names who decided, and a name is not a reason
    return _rewritten(line, f"{row[1]}: {decision}" + (f": {response}" if response else ""), Place.TABLE)
