"""Lists of row IDs: `C1`, `c1, C3 & I2`, `C1-C3`, `I1-3`."""

import re
from collections.abc import Iterator

from debatebot.core.replies.folding import fold
from debatebot.core.replies.lines import Cursor, NotUnderstood, shown
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.words import NAMED_ROW, ROW, URL

MAX_RANGE = 100

_ROW = Pattern(rf"[ `]*+(?:(?:rows?|findings?|items?) )?[#\[]?({ROW})[`\]]?")
_NEXT_ROW = Pattern(rf"(?: ?[,&+/;])?(?: and(?: also)?| &)?(?=[ `]*+[#\[]?{ROW})")
_NUMBER = r"[0-9]{1,4}(?![^\W_])"
# A spaced dash before `C3 covers it` starts a reason, and ends no range.
_LIST_GOES_ON = rf"(?=`?(?: ?[^\w ']|$| (?:and|because|since|to|{ROW})\b))"
_RANGE_END = Pattern(rf"(?:--?|\.\.\.?|…)`?({ROW}|{_NUMBER})`?| ?(?:--?|\.\.|through|thru) ?`?({ROW}){_LIST_GOES_ON}`?")
_TO_ROW = Pattern(rf" to `?({ROW})`?")
# How a reason cites another row, as opposed to going on to decide it.
_CITES = Pattern(
    r"\b(?:same (?:\w+ )?as|(?:duplicate|dupe?|part|subset) of|duplicates"
    r"|(?:covered|handled|fixed|addressed|solved|caused) (?:by|in|under)) $"
)
_IS_CITED = Pattern(r"(?:'s fix| (?:already )?(?:covers|handles|fixes|addresses|solves))\b")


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


def rows_singled_out(words: str) -> Iterator[str]:
    """The rows that a reason names, other than to cite them."""
    folded = URL.sub("", fold(words))
    for named in NAMED_ROW.finditer(folded):
        before = folded[max(0, named.start() - 40) : named.start()]
        if not _CITES.search(before) and not _IS_CITED.match(folded, named.end()):
            yield row_id(named[0])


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
