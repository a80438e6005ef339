"""The issue that a deferral names."""

import re

from debatebot.core.replies import reasons
from debatebot.core.replies.folding import fold
from debatebot.core.replies.lines import Cursor, NotUnderstood, shown
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.words import REFERENCE

_TRACKED = r"(?:track(?:ed|ing)?|filed|logged|covered|captured|handled|moved|raised|opened|created|see|follow-?up)"
_POINTER = (
    rf"(?:(?:it's|it is|this is|already|now|i|we|will be) ){{0,2}}{_TRACKED}(?: (?:it|this))?"
    r"(?: (?:in|by|as|at|under|to|is))?:? (?:issue |ticket )?"
)
# In running text, `phase-2` and a link to a manual are not issues.
_ISSUE_AHEAD = (
    rf"(?=[`<(]?(?:(?!https?:|(?:phase|sprint|step|week|utf|sha|q\d)-)(?:{REFERENCE})|https?://\S{{1,200}}/issues?/))"
)
_ISSUE = Pattern(
    rf"(?:,? ?{_POINTER}{_ISSUE_AHEAD}| ?(?:(?:to|into|in|-*>|=>|→|:|-) ?)?(?:issue )?)"
    rf"[`<]?({REFERENCE})[`>]?(?= ?[^\w ']|$| because| and)"
)
_TO = Pattern(r" (?:to|into)\b:? ?")
_ONLY_REFERENCE = Pattern(rf"(?:{_POINTER}{_ISSUE_AHEAD})?[`<( ]*+({REFERENCE})[`>). ]*+")
_LEADING_POINTER = Pattern(rf"^{_POINTER}")
_NAMES_AN_ISSUE = Pattern(rf"(?<!\S){_ISSUE_AHEAD}")
_MAY_TRACK_IT = Pattern(
    rf"\b(?:{_TRACKED}|tracks|covers|handles|ticket|have|there's|exists|in|under|part of|for (?:this|that|it))\b"
)


def take_issue(cursor: Cursor, row: str) -> str | None:
    if found := cursor.take(_ISSUE):
        return as_reference(found[1], cursor)
    if not cursor.take(_TO):
        return None
    target = reasons.take_until_command(cursor)
    if issue := as_reference(target, cursor):
        return issue
    raise NotUnderstood(
        f"{shown(target)} is not an issue. Write `defer {row} to ENG-42` (or `#12`, or a link), "
        f"or `defer {row}: reason` to have one filed."
    )


def as_reference(text: str, cursor: Cursor) -> str | None:
    """The issue that the text names, when it does no more than point to it."""
    if found := _ONLY_REFERENCE.fullmatch(fold(text)):
        return found[1] if "/" in found[1] else found[1].upper()
    address = cursor.line.links.get(_LEADING_POINTER.sub("", text).rstrip("."), "")
    return address if re.match(r"https?://\S+/issues?/", address) else None


def refuse_duplicate(reason: str, row: str) -> None:
    """Asks before filing an issue for work that the reason may say already has one."""
    folded = fold(reason)
    if _NAMES_AN_ISSUE.search(folded) and _MAY_TRACK_IT.search(folded):
        raise NotUnderstood(
            f"{shown(reason)} may name the issue for {row}. If so, write `defer {row} to ENG-42: reason` with its ID. "
            f"To have a new one filed, write `defer {row}`."
        )
