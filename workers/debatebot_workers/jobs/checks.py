"""Checks belong to commits, so each commit gets the strictest gate of the pull requests that it heads or merges."""

from collections.abc import Iterator

from debatebot.core.case import record_key
from debatebot.core.comments import answers
from debatebot.core.comments.follow_through import promise_line
from debatebot.core.comments.layout import Piece, clip, to_markdown
from debatebot.core.gate import Gate, Status
from debatebot.core.history import History
from debatebot.core.markdown import PLAIN, inline, link, table_head, table_line
from debatebot.core.record import Severity
from debatebot.core.subject import SubjectRef
from debatebot.relations import PullGate
from debatebot.trackers.base import Event
from debatebot.trackers.host import CodeHost, GateReport, LineNote, PullRequest
from debatebot_workers.jobs.holds import Hold, holds
from debatebot_workers.jobs.promises import promise_standings
from debatebot_workers.jobs.visit import Visit

_STRICTNESS = ("success", "pending", "failure")
_UNKNOWN = GateReport(state="pending", title="Looking at another pull request for this commit.")


def report_check(visit: Visit) -> None:
    pull, host, relations = visit.pull, visit.host, visit.services.relations
    if not (pull and host):
        return
    before = relations.pull_gate(pull.id)
    relations.set_pull_gate(pull.id, PullGate(head=pull.head, report=_own_report(visit, pull)) if pull.open else None)
    left_behind = [before.head] if before else []  # another pull request may still be on it
    for sha in dict.fromkeys([pull.head, *relations.queued_as(pull.id), *left_behind]):
        with visit.services.store.lease(f"commit:{sha}"):
            _report_commit(visit, host, pull, sha)


def _report_commit(visit: Visit, host: CodeHost, pull: PullRequest, sha: str) -> None:
    relations = visit.services.relations
    heading = {it.id for it in host.pulls_headed_by(pull.repository, sha)} - {pull.id}
    if pull.open and pull.head == sha:  # the list may lag behind what we have just read
        heading.add(pull.id)
    reports = {}
    for pull_id in sorted({*heading, *relations.merged_by(sha)}):
        known = relations.pull_gate(pull_id)
        if known and (known.head == sha or pull_id not in heading):
            reports[pull_id] = known.report
        elif pull_id in heading or ((other := host.pull(pull_id)) and other.open):
            reports[pull_id] = _UNKNOWN
            visit.services.queues.reconcile(Event(subject=SubjectRef(tracker=visit.event.subject.tracker, id=pull_id)))
    if not reports:
        return
    pull_id, strictest = max(reports.items(), key=lambda it: _STRICTNESS.index(it[1].state))
    shared = len(reports) > 1 and strictest.state != "success"
    title = f"#{pull_id.rpartition('#')[2]}: {strictest.title}" if shared else strictest.title
    notes = tuple(note for pull_id in sorted(heading) for note in reports[pull_id].notes)
    host.report(pull.repository, sha, strictest.model_copy(update={"title": title, "notes": notes}))


def _own_report(visit: Visit, pull: PullRequest) -> GateReport:
    gate, held = visit.gate, holds(visit)
    record = visit.case.record
    post = record and visit.case.desk.posts.get(record_key(record.debate_id))
    own = [_title(gate, visit.history)] if gate.is_shut or not held else []
    lasting = (gate.is_shut and gate.status is not Status.RUNNING) or any(not hold.passing for hold in held)
    report = GateReport(
        state="failure" if lasting else "pending" if gate.is_shut or held else "success",
        title=" ".join([*own, *(hold.title for hold in held), *_promise_count(visit)]),
        summary=to_markdown(_summary(visit, held, post.url if post else None), PLAIN),
        url=next(filter(None, [post.url if post else None, *(hold.url for hold in held)]), pull.url),
        notes=tuple(_line_notes(visit, pull)),
    )
    if visit.policy.mode == "advise" and report.state != "success" and not visit.policy_fault:
        return report.model_copy(update={"state": "success", "title": f"Advice only. {report.title}"})
    return report


def _title(gate: Gate, history: History) -> str:
    return {
        Status.UNASKED: "Nobody asked for a debate.",
        Status.WAITING: answers.waiting_for(history).replace("`", ""),
        Status.RUNNING: "A debate is running.",
        Status.BLOCKED: answers.what_is_open(gate),
        Status.PASSED: "Every gating row is decided.",
        Status.SKIPPED: "The debate was skipped.",
        Status.FAILED: "No debate has been completed. Comment /debate to try again.",
    }[gate.status]


def _promise_count(visit: Visit) -> list[str]:
    results = [it.promise.status for it in promise_standings(visit) if it.promise]
    return [f"{results.count('addressed')} of {len(results)} agreed rows addressed."] if results else []


def _summary(visit: Visit, held: list[Hold], record_url: str | None) -> Iterator[Piece]:
    yield from (Piece(hold.detail) for hold in held)
    if visit.gate.is_shut or not held:
        yield Piece(answers.gate_summary(visit.gate, visit.history))
    head = table_head(["Open row", "Severity", "Finding"])
    for row in (it.row for it in visit.gate.open_rows):
        yield Piece(table_line([row.id, row.severity.title(), inline(clip(row.title, 200))]), head)
    if record_url:
        yield Piece(f"{link('The record', record_url)} has the details.")
    yield from (promise_line(it.owed.name, it.promise) for it in promise_standings(visit) if it.promise)


def _line_notes(visit: Visit, pull: PullRequest) -> Iterator[LineNote]:
    """Only on the commit that was debated: on a later one the lines have moved."""
    record = visit.case.record
    if not (record and record.subject and record.subject.head == pull.head):
        return
    for row in record.rows:
        if row.severity is Severity.CONSIDER or row.standing == "carried":
            continue
        message = "\n\n".join(filter(None, (row.problem, row.consequence, row.fix and f"Fix: {row.fix}")))
        for evidence in row.evidence:
            if evidence.verified and evidence.path and evidence.line:
                yield LineNote(
                    pull_id=pull.id,
                    key=f"{row.id}:{evidence.path}:{evidence.line}",
                    path=evidence.path,
                    line=evidence.line,
                    severity=row.severity,
                    title=f"{row.id}: {row.title}",
                    message=message or row.title,
                )
