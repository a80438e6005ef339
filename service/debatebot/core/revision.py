"""Edits that work a debate's decisions into its spec. Code applies them, so all other text stays as it is."""

import re
from collections.abc import Iterable

from debatebot.core.base import Frozen, digest
from debatebot.core.evidence import letters

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")


class Edit(Frozen):
    rows: tuple[str, ...]
    start: int  # in characters
    end: int
    new: str


class Gap(Frozen):
    """An agreed row that the edits don't settle."""

    row: str
    part: str | None = None  # the part that it concerns, which we can't write to; None if no edit was found


class Revision(Frozen):
    """A proposal. It fits one text and one set of decisions."""

    debate_id: str
    decisions: dict[str, str]  # a fingerprint of each, by row
    before: str  # a fingerprint of the text
    after: str  # the gist of what it becomes
    earlier: str  # the text, without secrets
    edits: tuple[Edit, ...]  # in order, and none overlaps another
    diffs: tuple[str, ...]  # one for each edit, without secrets
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()

    def fits(self, text: str) -> bool:
        return digest(text) == self.before

    def is_in(self, text: str) -> bool:
        return not self.fits(text) and gist(text) == self.after


def gist(text: str) -> str:
    """A fingerprint that survives Linear, which restyles Markdown and links what it recognises."""
    return digest(letters(_LINK_TARGET.sub("", text)))


def edited(text: str, edits: Iterable[Edit]) -> str:
    for edit in sorted(edits, key=lambda it: (it.start, it.end), reverse=True):
        text = text[: edit.start] + edit.new + text[edit.end :]
    return text
