"""The result of one completed debate. Decisions are not here: they are derived from the history."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field, JsonValue

from debatebot.core.base import Frozen
from debatebot.core.document import Block, Section
from debatebot.core.evidence import Evidence, Part, Pin, Tip, letters
from debatebot.core.subject import Subject


class Severity(StrEnum):
    CRITICAL = "critical"
    IMPORTANT = "important"
    CONSIDER = "consider"

    @property
    def letter(self) -> str:
        """What its rows' IDs begin with."""
        return "CIN"[self.rank]

    @property
    def rank(self) -> int:
        """0 is the most severe."""
        return list(Severity).index(self)


class Style(StrEnum):
    TERSE = "terse"
    BALANCED = "balanced"
    DETAILED = "detailed"
    EDUCATIONAL = "educational"


class Suggestion(Frozen):
    """A fix as an edit. Code has checked that it applies to these lines, and that the file still parses."""

    path: str
    first: int
    last: int
    lines: tuple[str, ...]  # what replaces the lines from `first` to `last`


class Finding(Frozen):
    """Something for people to decide, before it has its row ID."""

    severity: Severity
    title: str
    problem: str = ""
    consequence: str = ""
    fix: str = ""
    section: str = ""  # the part of the subject that it concerns
    evidence: tuple[Evidence, ...] = ()
    suggestion: Suggestion | None = None
    plain: str = ""  # one sentence without jargon
    consensus: str | None = None
    challenge: Literal["confirmed", "contested", "unchecked"] | None = None  # None: not a reviewer's claim
    escalated: bool = False
    options: tuple[str, ...] = ()  # the labels of options A and B, where a person is asked to choose
    raised_by: tuple[str, ...] = ()
    votes: dict[str, str] = Field(default_factory=dict)

    def cites(self, quote: str) -> bool:
        """Whether a quote is part of this finding's own evidence. Such a quote can't show that it is mended."""
        return any(letters(quote) in letters(evidence.quote) for evidence in self.evidence)


class Fix(Frozen):
    """What a push did to mend a row."""

    commit: str
    evidence: Evidence | None = None  # checked; None where unread files have left the diff
    offered: bool = False  # a person must confirm it


class Row(Finding):
    """A line of the Review Decision Record."""

    id: str = Field(pattern=r"^[CIN][1-9][0-9]*$")
    standing: Literal["new", "recurring", "carried"] = "new"  # carried: an earlier debate raised it, this one didn't
    earlier_title: str | None = None  # how the previous debate worded it, if differently
    replaces: str | None = None  # the less severe row that this one grew out of
    commit: str | None = None  # the head, if the review of a push raised it
    fixed: Fix | None = None


class Resolved(Frozen):
    """An earlier row that the changed subject has dealt with."""

    id: str
    title: str
    evidence: Evidence


class Score(Frozen):
    overall: float
    low: float
    high: float


class Outcome(Frozen):
    """What a protocol returns."""

    verdict: str
    rows: tuple[Row, ...]
    score: Score | None = None
    voices: dict[str, str] = Field(default_factory=dict)  # display names by voice, of all who were asked
    headline: str = ""  # a few words beside the verdict, such as "3 of 4 reviewers"
    summary: tuple[Block, ...] = ()  # on the first screen, so short
    sections: tuple[Section, ...] = ()  # folded, below the decision table
    notes: tuple[str, ...] = ()  # whatever was skipped, cut or lost
    resolved: tuple[Resolved, ...] = ()
    details: dict[str, JsonValue] = Field(default_factory=dict)  # the protocol's own facts, for programs


class Spend(Frozen):
    models: tuple[str, ...] = ()
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None  # None when a model has no known price


class Record(Outcome):
    protocol: str
    debate_id: str = ""
    subject: Subject | None = None  # without its description
    revision: str = ""  # of the subject, as it was debated
    documents: str | None = None  # a fingerprint of the subject's own documents; None if they weren't looked for
    parts: tuple[Part, ...] = ()
    style: Style = Style.BALANCED
    pins: tuple[Pin, ...] = ()
    reviewed: Tip | None = None  # of a pull request: as it was debated, or as a later review left it
    completed_at: datetime | None = None
    seconds: float = 0.0
    spend: Spend = Spend()
