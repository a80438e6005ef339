"""Whether the work may go ahead. This is the only place that says so."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from debatebot.core.decisions import standing_decisions, standing_skip
from debatebot.core.history import (
    Changed,
    Completed,
    Held,
    History,
    Hold,
    Lost,
    Requested,
    Reviewed,
    ReviewFailed,
    ReviewRequested,
    as_debated,
    last,
    running,
    waiting,
)
from debatebot.core.labels import GateLabel
from debatebot.core.policy import Policy
from debatebot.core.record import Record, Row, Severity
from debatebot.core.reviews import resolved_rows, reviewed_tip, unfinished_review, unreviewed


class Status(StrEnum):
    UNASKED = "unasked"
    WAITING = "waiting"
    RUNNING = "running"
    BLOCKED = "blocked"
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class OpenRow:
    row: Row
    lacks: Literal["decision", "reason", "issue"]


@dataclass(frozen=True)
class Gate:
    status: Status  # going by its own debate alone
    open_rows: tuple[OpenRow, ...] = ()
    outdated: bool = False  # the subject changed, and policy wants it debated again
    review: ReviewRequested | None = None  # set when what is running is the review of a push
    unreviewed: bool = False  # a push must be reviewed, and no review of it is under way
    holds: tuple[Hold, ...] = ()

    @property
    def overall(self) -> Status:
        """What the pages, the comments, the label and the check all show."""
        if self.is_shut or not self.holds:
            return self.status
        return Status.RUNNING if self.is_pending else Status.BLOCKED

    @property
    def stops_work(self) -> bool:
        return self.is_shut or bool(self.holds)

    @property
    def is_pending(self) -> bool:
        """It stops the work, but only until the bot has finished."""
        own_part_passes = self.status is Status.RUNNING or not self.is_shut
        return self.stops_work and own_part_passes and all(hold.passing for hold in self.holds)

    @property
    def is_shut(self) -> bool:
        """Going by its own debate alone, whatever else holds it."""
        return self.status not in (Status.UNASKED, Status.PASSED, Status.SKIPPED)

    @property
    def is_cleared(self) -> bool:
        """Open by a debate or a skip, and not merely because nobody asked."""
        return self.status in (Status.PASSED, Status.SKIPPED)

    @property
    def label(self) -> GateLabel | None:
        """A subject that nobody asked to debate gets none, even while it is held."""
        if self.status is Status.UNASKED:
            return None
        return GateLabel.BLOCKED if self.status is Status.WAITING else GateLabel(f"debate:{self.overall}")


def gate(record: Record | None, history: History, policy: Policy) -> Gate:
    """`record` is that of the last debate that completed."""
    own, held = _own_gate(record, history, policy), last(history, Held)
    return replace(own, holds=held.holds) if held and own.status is not Status.SKIPPED else own


def _own_gate(record: Record | None, history: History, policy: Policy) -> Gate:
    open_rows = _open_rows(record, history, policy) if record else ()
    if standing_skip(history):
        return Gate(Status.SKIPPED, open_rows)
    if running(history):
        return Gate(Status.RUNNING, open_rows)
    if waiting(history):
        return Gate(Status.WAITING, open_rows)
    if record is None:
        return Gate(Status.FAILED if last(history, Requested) or last(history, Lost) else Status.UNASKED)
    review, now, tip = unfinished_review(history), unreviewed(record, history), reviewed_tip(record, history)
    if isinstance(review, ReviewRequested):
        return Gate(Status.RUNNING, open_rows, review=review)
    has_failed = isinstance(review, ReviewFailed) and not review.by
    owed = now is not None and (policy.on_change == "review" or has_failed)
    retargeted = bool(now and tip and now.base != tip.base)
    outdated = policy.on_change == "reopen" and (changed_since_debate(history) or retargeted)
    return Gate(
        Status.BLOCKED if open_rows or outdated or owed else Status.PASSED, open_rows, outdated, unreviewed=owed
    )


def gates(row: Row, policy: Policy) -> bool:
    return row.severity is not Severity.CONSIDER or row.escalated or policy.consider_gates


def changed_since_debate(history: History) -> bool:
    debated, latest = last(history, Completed), last(history, Changed)
    if not (debated and latest):
        return False
    documents_differ = None not in (debated.documents, latest.documents) and debated.documents != latest.documents
    return latest.revision not in as_debated(history, debated.revision) or documents_differ


def is_out_of_date(record: Record, history: History) -> bool:
    """Whether the subject has changed since it was last debated or reviewed."""
    review, latest = last(history, Reviewed), last(history, Changed)
    is_reviewed = bool(review and latest and review.revision == latest.revision)
    return bool(unreviewed(record, history)) or (changed_since_debate(history) and not is_reviewed)


def _open_rows(record: Record, history: History, policy: Policy) -> tuple[OpenRow, ...]:
    decided, resolved = standing_decisions(history), resolved_rows(record, history)
    still_open = []
    for row in filter(lambda row: gates(row, policy) and row.id not in resolved, record.rows):
        if row.id not in decided:
            still_open.append(OpenRow(row, "decision"))
        elif lacks := decided[row.id].ruling.lacks:
            still_open.append(OpenRow(row, lacks))
    return tuple(still_open)
