"""What a reply can say: the parser's typed results."""

from dataclasses import dataclass
from enum import StrEnum


class Decision(StrEnum):
    AGREED = "agreed"
    OVERRIDE = "override"
    DEFERRED = "deferred"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Excepted:
    row: str
    reason: str | None = None


@dataclass(frozen=True)
class AgreeAll:
    exceptions: tuple[Excepted, ...] = ()


@dataclass(frozen=True)
class Decide:
    """`agree C1`, `override C2: reason`, `reject N1`, `defer I3 to ENG-42`."""

    decision: Decision
    rows: tuple[str, ...]
    reason: str | None = None
    issue: str | None = None  # for a deferral: ENG-42, #12, owner/repo#12 or a URL


@dataclass(frozen=True)
class Choose:
    """`I2: option A`, which agrees the row."""

    rows: tuple[str, ...]
    option: str


@dataclass(frozen=True)
class Explain:
    """`C2: text`. It is a command only where the row is waiting for this person's reason or link."""

    rows: tuple[str, ...]
    text: str
    is_question: bool = False
    issue: str | None = None  # set when the text is nothing but a reference to an issue


@dataclass(frozen=True)
class Reopen:
    rows: tuple[str, ...]


@dataclass(frozen=True)
class Start:
    """`/debate [protocol] [text]`."""

    protocol: str | None = None
    focus: str = ""


@dataclass(frozen=True)
class Skip:
    reason: str


@dataclass(frozen=True)
class Answer:
    """`/debate answer: text`, to a clarifying question."""

    text: str


@dataclass(frozen=True)
class Ask:
    """A question about the record: `/debate ask text`, `/debate explain C2`, `/debate why is C1 critical?`."""

    text: str
    row: str | None = None  # the first row that it names, which may not exist


class Keyword(StrEnum):
    """The `/debate` subcommands that take no argument."""

    STATUS = "status"
    HELP = "help"
    CANCEL = "cancel"
    APPROVE = "approve"
    ACCEPT = "accept"
    REVIEW = "review"
    REVISE = "revise"
    APPLY = "apply"
    BRIEF = "brief"


Command = AgreeAll | Decide | Choose | Explain | Reopen | Start | Skip | Answer | Ask | Keyword


@dataclass(frozen=True)
class Unclear:
    """Part of a reply looked like a command and wasn't understood, so none of it counts."""

    cause: str  # a plain-text sentence or two: what was wrong, and what to write instead


def may_open_gate(command: Command) -> bool:
    """Cancelling counts, since the last completed record then governs again."""
    harmless = (Keyword.STATUS, Keyword.HELP, Keyword.REVIEW, Keyword.REVISE, Keyword.BRIEF)
    return not isinstance(command, Reopen | Start | Answer | Ask) and command not in harmless


def waits_with_decisions(command: Command) -> bool:
    """A brief or a revision is made from the decisions, so it is held back while those beside it are."""
    return may_open_gate(command) or command in (Keyword.BRIEF, Keyword.REVISE)


@dataclass(frozen=True)
class Reading:
    """A comment as the grammar reads it. Quotes, code blocks and quoted e-mail are no part of it."""

    commands: tuple[Command, ...] | Unclear = ()
    other_words: tuple[str, ...] = ()  # the lines that are neither commands nor courtesies
    nearly: Unclear | None = None  # why one of those, such as "I agree with all of them", is no command
    has_words: bool = False
    rows: tuple[str, ...] = ()  # every row that it names
    mentions_bot: bool = False
    is_yes: bool = False

    @property
    def needs_a_check(self) -> bool:
        """Other words may take a command back, and the text after an exception may not be a reason at all."""
        return isinstance(self.commands, tuple) and any(
            (self.other_words and may_open_gate(it))
            or isinstance(it, Explain)
            or (isinstance(it, AgreeAll) and any(each.reason for each in it.exceptions))
            for it in self.commands
        )

    def without_a_model(self) -> tuple[Command, ...] | Unclear:
        """A decision among other words is unclear, as only a model can tell whether they take it back."""
        if isinstance(self.commands, tuple) and self.other_words and any(map(may_open_gate, self.commands)):
            return Unclear("I can't tell whether the other words take the command back. Send the command by itself.")
        return self.commands or self.nearly or ()
