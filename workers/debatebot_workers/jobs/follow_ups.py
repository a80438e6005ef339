"""Issues that we file for rows, each exactly once."""

from collections.abc import Sequence
from datetime import UTC, datetime

from debatebot.core.base import digest
from debatebot.core.commands import Decision
from debatebot.core.comments.follow_up import follow_up_body
from debatebot.core.decisions import agreed_rows, standing_decisions
from debatebot.core.history import Filed, Published, Replied, Ruling, entries
from debatebot.core.markdown import inline
from debatebot.core.record import Row, Severity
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
    try:
        return _file(visit, row, ruling, reply)
    except TrackerUnavailable:
        raise
    except TrackerError as error:
        raise Refused(f"I couldn't file an issue for {row.id}. {error} Or write `defer {row.id} to` one.") from error


def file_sub_issues(visit: Visit) -> None:
    """Where policy asks for them. One that can't be filed is mentioned once, and tried again at the next look."""
    if not visit.policy.sub_issues:
        return
    decided, filed = standing_decisions(visit.history), {it.row for it in entries(visit.history, Filed)}
    for row in agreed_rows(visit.case.record, visit.history):
        if row.severity is Severity.CONSIDER or row.id in filed:
            continue
        try:
            issue = _file(visit, row, decided[row.id].ruling, decided[row.id].reply)
        except TrackerUnavailable:
            raise
        except TrackerError as error:
            visit.say(f"unfiled:{digest(str(error))}", inline(f"I couldn't file sub-issues for agreed rows. {error}"))
            return
        visit.history.append(Filed(at=datetime.now(UTC), row=row.id, issue=issue))


def _file(visit: Visit, row: Row, ruling: Ruling, reply: Replied) -> IssueLink:
    first_debate = next(it.debate_id for it in entries(visit.history, Published) if row.id in it.rows)
    issue = NewIssue(
        title=" ".join(row.title.split())[:_LONGEST_TITLE],
        body=follow_up_body(row, visit.case.subject, reply, ruling.reason),
        severity=row.severity,
        sub_issue=ruling.decision is Decision.AGREED,
    )
    visit.lease.check()
    return visit.tracker.file_issue(visit.snapshot, f"{ruling.decision}:{first_debate}:{row.id}", issue)
