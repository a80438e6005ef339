"""How far a pull request has been reviewed, and which rows its pushes have mended."""

from debatebot.core.commands import Decision
from debatebot.core.evidence import Tip
from debatebot.core.history import (
    Completed,
    History,
    Pushed,
    Replied,
    Reviewed,
    ReviewFailed,
    ReviewRequested,
    entries,
    last,
)
from debatebot.core.record import Fix, Record


def reviewed_tip(record: Record | None, history: History) -> Tip | None:
    """A record from before bases were stored is taken to be of the first base that was seen."""
    if not (record and record.subject and record.subject.head and (pushes := entries(history, Pushed))):
        return None
    return record.reviewed or Tip(head=record.subject.head, base=pushes[0].base)


def unreviewed(record: Record | None, history: History) -> Pushed | None:
    """The latest push, unless the record already covers it. Going back to an earlier head counts as a new push."""
    tip, now = reviewed_tip(record, history), last(history, Pushed)
    return now if tip and now and (now.head, now.base) != (tip.head, tip.base) else None


def unfinished_review(history: History) -> ReviewRequested | ReviewFailed | None:
    """A later request replaces an earlier one, and a whole debate replaces any."""
    turns = (it for it in reversed(history) if isinstance(it, ReviewRequested | ReviewFailed | Reviewed | Completed))
    latest = next(turns, None)
    return latest if isinstance(latest, ReviewRequested | ReviewFailed) else None


def standing_fixes(record: Record, history: History) -> dict[str, Fix]:
    """By row. Any later ruling but agreement, such as `reopen`, sets a fix aside until a push brings another."""
    disputed: set[str] = set()
    for entry in history:
        if isinstance(entry, Reviewed):
            disputed -= set(entry.fixed)
        elif isinstance(entry, Replied):
            disputed |= {ruling.row for ruling in entry.rulings if ruling.decision is not Decision.AGREED}
    return {row.id: row.fixed for row in record.rows if row.fixed and row.id not in disputed}


def resolved_rows(record: Record, history: History) -> set[str]:
    """The rows that a push has mended, and that need no decision."""
    return {row for row, fix in standing_fixes(record, history).items() if not fix.offered}
