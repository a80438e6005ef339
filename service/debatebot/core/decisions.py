"""Which decisions stand, given everything that was said, edited and deleted."""

from dataclasses import dataclass

from debatebot.core.commands import Decision
from debatebot.core.history import Deleted, History, Replied, Requested, Reviewed, ReviewRequested, Ruling, Wanted
from debatebot.core.record import Record, Row


@dataclass(frozen=True)
class Decided:
    ruling: Ruling
    reply: Replied


def standing_decisions(history: History) -> dict[str, Decided]:
    """By row. Taking a decision back leaves its row undecided: an earlier one never returns."""
    decided: dict[str, Decided] = {}
    for entry in history:
        if isinstance(entry, Replied | Deleted):
            decided = {row: it for row, it in decided.items() if not it.reply.rests_on(entry.comment_id)}
        if isinstance(entry, Replied):
            decided |= {ruling.row: Decided(ruling, entry) for ruling in entry.rulings}
        if isinstance(entry, Reviewed):  # an agreement that confirmed a fix lapses when the fix is undone
            decided = {
                row: it
                for row, it in decided.items()
                if not (row in entry.reopened and it.ruling.decision is Decision.AGREED)
            }
    return {row: it for row, it in decided.items() if it.ruling.decision}


def agreed_rows(record: Record | None, history: History) -> list[Row]:
    agreed = {row for row, it in standing_decisions(history).items() if it.ruling.decision is Decision.AGREED}
    return [row for row in record.rows if row.id in agreed] if record else []


def standing_skip(history: History) -> Replied | None:
    """A skip lasts until its comment is edited or deleted, or a debate or a review is asked for."""
    skip: Replied | None = None
    for entry in history:
        if isinstance(entry, Replied) and entry.skip:
            skip = entry
        elif (
            isinstance(entry, Requested | Wanted)
            or (isinstance(entry, ReviewRequested) and entry.by)
            or (isinstance(entry, Replied | Deleted) and skip and skip.rests_on(entry.comment_id))
        ):
            skip = None
    return skip
