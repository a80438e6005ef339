"""Rewrites the rows of a pasted table, with pipes or tabs, as lines like `C2: override: internal only`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from debatebot.core.replies.lines import Line, NotUnderstood, Place, shown
from debatebot.core.replies.words import EMOJI, ROWS, VERB, pattern

_BLANK = r"[ —–-]*+(?:undecided|pending|open|tbd|todo|none|needs an? (?:decision|reason|issue))?"
_TITLES = (("id", "row", "#", "item", "finding"), ("decision",), ("response", "reason", "comment", "note", "notes"))
# For rows pasted without their titles: the shortest table, and our own.
_SHORT, _RECORD = ["id", "decision", "response"], ["id", "severity", "finding", "reviewer", "decision", "response"]


def with_tables_as_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """Also reduces every line to single spaces, as tabs matter only in tables."""
    titles: list[str] = []
    for line in lines:
        parts = re.split(r"\t" if "\t" in line.text and line.text[0] != "|" else r"(?<!\\)\|", line.text.strip("|"))
        cells, text = [" ".join(cell.split()) for cell in parts], line.text
        if line.place is not Place.BODY or (len(cells) < 2 and not (titles and pattern(ROWS).fullmatch(text))):
            titles = []
        elif "decision" in (lowered := [cell.lower() for cell in cells]) and set(lowered) & set(_TITLES[0]):
            titles, text = lowered, ""
        else:
            text = "" if re.fullmatch(r"[\s|:-]+", text) else _as_command(text, cells, titles)
        yield replace(line, text=" ".join(text.replace(r"\|", "|").split()))


def _as_command(text: str, cells: list[str], titles: list[str]) -> str:
    columns = titles or (_SHORT if len(cells) <= len(_SHORT) else _RECORD)
    by_title = dict(zip(columns, [*cells[: len(columns) - 1], " | ".join(cells[len(columns) - 1 :])], strict=False))
    name, decision, response = (next((by_title[it] for it in wanted if it in by_title), "") for wanted in _TITLES)
    response = "" if pattern(_BLANK).fullmatch(response) else response.removesuffix(": needs an issue")
    row = pattern(rf"\W*+({ROWS})(?:[^\w?]|\bescalated\b|\be\d+\b)*+").fullmatch(name)
    if row and (verb := pattern(rf"(?:{EMOJI}|[ `])*+({VERB})( ?\(.*\)$)?").match(decision)):
        names_who = verb[2] and len(columns) >= len(_RECORD)  # as our own table does, and a name is not a reason
        return f"{row[1]}: {verb[1] if names_who else decision[verb.start(1) :]}" + (response and f": {response}")
    if row and titles and not pattern(_BLANK).fullmatch(decision):
        raise NotUnderstood(f"{shown(decision)} is not a decision on {row[1]}. Write agree, override, reject or defer.")
    return response and f"({row[1]} {response})" if row and titles else text
