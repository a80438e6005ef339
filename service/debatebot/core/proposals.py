"""A reply that isn't recorded yet: it waits for a model to read it, or for its writer's `yes`."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Annotated

from pydantic import Field

from debatebot.core.base import Frozen
from debatebot.core.commands import Decide, Decision, Keyword, Reopen, Skip
from debatebot.core.decisions import standing_decisions
from debatebot.core.history import Completed, Deleted, History, Replied, Requested, Reviewed, Revised, Ruling

ExactCommand = Keyword | Decide | Reopen | Skip
_Commands = tuple[Annotated[ExactCommand, Field(union_mode="left_to_right")], ...]


class Referral(Frozen):
    """A reply that a model is reading. Its answer comes back as a `Sorted` entry with this key."""

    key: str
    at: datetime  # by our clock
    reply: Replied
    commands: _Commands = ()  # to be checked against its other words; with none, it is to be sorted
    thread_row: str | None = None

    @property
    def singled_out(self) -> list[str]:
        """The rows that it gives a reason for, or a decision other than agreement."""
        decisions = (it for it in self.commands if isinstance(it, Decide))
        return [row for it in decisions if it.reason or it.decision is not Decision.AGREED for row in it.rows]


class Proposal(Frozen):
    key: str  # of the comment that shows it
    comment_id: str  # of the reply that it was made for
    commands: _Commands
    history_length: int  # when it was made
    dropped: bool = False  # its person has since written something else

    def has_lapsed(self, history: History) -> bool:
        """Any change counts, even one that a later change undid."""
        deciding = {it.reply.comment_id for it in standing_decisions(history[: self.history_length]).values()}
        deciding |= {it.confirms for it in history if isinstance(it, Replied) and it.confirms}
        return self.dropped or any(
            isinstance(entry, Requested | Completed)
            or (isinstance(entry, Reviewed) and entry.has_news)
            or (isinstance(entry, Revised) and Keyword.APPLY in self.commands)
            or (isinstance(entry, Replied) and (entry.rulings or entry.skip))
            or (isinstance(entry, Replied | Deleted) and entry.comment_id in (self.comment_id, *deciding))
            for entry in history[self.history_length :]
        )


def as_commands(rulings: Sequence[Ruling]) -> list[ExactCommand]:
    """The commands name each row, so they can't later cover one that their writer never saw."""
    commands: list[ExactCommand] = []
    for (decision, reason, issue), alike in groupby(rulings, lambda it: (it.decision, it.reason, it.issue)):
        rows = tuple(ruling.row for ruling in alike)
        commands.append(Decide(decision, rows, reason, issue.name if issue else None) if decision else Reopen(rows))
    return commands
