"""Issues that we file for rows, each exactly once."""

from collections.abc import Sequence

from debatebot.core.comments.follow_up import follow_up_body
from debatebot.core.history import Published, Replied, Ruling, entries
from debatebot.core.record import Row
from debatebot.core.rulings import Refused
from debatebot.core.subject import IssueLink
from debatebot.trackers.base import NewIssue, TrackerError, TrackerUnavailable
from debatebot_workers.jobs.visit import Visit

_LONGEST_TITLE = 200


def file_follow_ups(visit: Visit, rulings: Sequence[Ruling], reply: Replied) -> tuple[Ruling, ...]:
    """The same rulings, where each deferral that named no issue has one filed for it."""
    rows = {row.id: row for row in visit.case.record.rows} if visit.case.record else {}
    return tuple(
        ruling.model_copy(update={"issue": _follow_up(visit, rows[ruling.row], ruling, reply), "filed": True})
        if ruling.lacks == "issue"
        else ruling
        for ruling in rulings
    )


def _follow_up(visit: Visit, row: Row, ruling: Ruling, reply: Replied) -> IssueLink:
    for earlier in (ruling for it in entries(visit.history, Replied) for ruling in it.rulings):
        if earlier.row == row.id and earlier.filed and earlier.issue:
            return earlier.issue
    first_debate = next(it.debate_id for it in entries(visit.history, Published) if row.id in it.rows)
    body = follow_up_body(row, visit.case.subject, reply, ruling.reason)
    issue = NewIssue(title=" ".join(row.title.split())[:_LONGEST_TITLE], body=body, severity=row.severity)
    visit.lease.check()
    try:
        return visit.tracker.file_issue(visit.snapshot, f"follow-up:{first_debate}:{row.id}", issue)
    except TrackerUnavailable:
        raise
    except TrackerError as error:
        raise Refused(f"I couldn't file an issue for {row.id}. {error} Or write `defer {row.id} to` one.") from error
