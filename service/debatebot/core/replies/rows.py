"""Lists of row IDs: `C1`, `c1, C3 & I2`, `C1-C3`, `I1-3`."""

import re

from debatebot.core.replies.lines import Cursor, NotUnderstood, shown
from debatebot.core.replies.words import ROW, pattern

MAX_RANGE = 100

_ROW = pattern(rf"[ `]*+(?:(?:rows?|findings?|items?) )?[#\[]?({ROW})[`\]]?")
_NEXT_ROW = pattern(rf"(?: ?[,&+/;])?(?: and(?: also)?| &)?(?=[ `]*+[#\[]?{ROW})")
_NUMBER = r"[0-9]{1,4}(?![^\W_])"
# A spaced dash before `C3 covers it` starts a reason, and ends no range.
_LIST_GOES_ON = rf"(?=`?(?: ?[^\w ']|$| (?:and|because|since|to|{ROW})\b))"
_RANGE_END = pattern(rf"(?:--?|\.\.\.?|…)`?({ROW}|{_NUMBER})`?| ?(?:--?|\.\.|through|thru) ?`?({ROW}){_LIST_GOES_ON}`?")
_TO_ROW = pattern(rf" to `?({ROW})`?")


def take_rows(cursor: Cursor, *, to_makes_range: bool = True) -> tuple[str, ...]:
    rows: list[str] = []
    while first := cursor.take(_ROW):
        last = cursor.take(_RANGE_END) or (cursor.take(_TO_ROW) if to_makes_range else None)
        rows += _span(first[1].upper(), last) if last else [row_id(first[1])]
        if not cursor.take(_NEXT_ROW):
            break
    return tuple(dict.fromkeys(rows))


def row_id(typed: str) -> str:
    return typed[0].upper() + str(int(re.sub(r"\D", "", typed)))


def _span(first: str, end: re.Match[str]) -> list[str]:
    last = end[end.lastindex or 0].upper()
    letter, typed = first[0], shown(f"{first}-{last}")
    if not last.removeprefix(letter).isdigit():
        raise NotUnderstood(f"{typed} spans two kinds of row. Give each kind its own range, as in `C1-C3, I1-I2`.")
    low, high = int(first[1:]), int(last.removeprefix(letter))
    if high < low:
        raise NotUnderstood(f"{typed} runs backwards. Write `{letter}{high}-{letter}{low}`.")
    if high - low >= MAX_RANGE:
        raise NotUnderstood(f"{typed} spans more than {MAX_RANGE} rows. Use the IDs that are in the table.")
    return [f"{letter}{number}" for number in range(low, high + 1)]
