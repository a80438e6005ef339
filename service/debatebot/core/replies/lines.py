"""A line of a reply, and a cursor that reads one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from debatebot.core.base import DebatebotError
from debatebot.core.replies.folding import fold
from debatebot.core.replies.patterns import Pattern

_JOINED = re.compile(r"(?<=\w)[-‐‑=]\w")


class NotUnderstood(DebatebotError):
    """Ends the reading of a reply. The message is the cause that its writer will see."""


class Place(Enum):
    BODY = auto()
    TABLE = auto()  # a row with its Decision cell filled in: it must be a decision
    ASIDE = auto()  # an unticked box or indented text: never a command, but it can cast doubt on one
    SIGNATURE = auto()  # under an e-mail's `--`
    UNDER_QUOTE = auto()  # typed straight after a quote, and so shown as part of it
    TANGLED = auto()  # too much markup to tell what is shown
    LOST = auto()  # stands for text that broken markup kept us from reading


@dataclass(frozen=True)
class Line:
    text: str
    place: Place = Place.BODY
    starts_block: bool = True
    follows_quote: bool = False
    links: Mapping[str, str] = field(default_factory=dict)  # label to address

    @cached_property
    def folded(self) -> str:
        return fold(self.text)


class Cursor:
    """Matches tokens in the folded line, and cuts people's own words out of the line as typed."""

    def __init__(self, line: Line, position: int = 0) -> None:
        self.line = line
        self.position = position

    def peek(self, token: Pattern) -> re.Match[str] | None:
        return token.match(self.line.folded, self.position)

    def take(self, token: Pattern) -> re.Match[str] | None:
        if found := self.peek(token):
            self.position = found.end()
        return found

    def take_text(self, end: int | None = None) -> str:
        start, self.position = self.position, len(self.line.text) if end is None else end
        return self.line.text[start : self.position].strip()

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.line.text)

    @property
    def in_compound(self) -> bool:
        """Inside a word like "reject-on-error". Only the text as typed tells a hyphen from a dash."""
        return bool(_JOINED.match(self.line.text, self.position))

    @property
    def rest(self) -> str:
        return self.line.text[self.position :]


def shown(text: str) -> str:
    """The writer's words as a short code span, for a cause."""
    text = " ".join(text.replace("`", "").split()).lstrip(",.; ") or "…"
    return f"`{text if len(text) <= 60 else text[:59] + '…'}`"
