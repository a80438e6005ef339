"""Pull requests, and the issues in another tracker that they do the work of."""

from collections.abc import Iterable
from datetime import UTC, datetime

from debatebot.core.base import digest
from debatebot.core.decisions import agreed_rows
from debatebot.core.gate import Gate, Status, gate
from debatebot.core.history import Linked, entries
from debatebot.core.labels import is_gate_label, is_request_label
from debatebot.core.links import named_issues
from debatebot.core.replies import is_signed
from debatebot.core.subject import IssueLink, SubjectRef
from debatebot.trackers.base import Event, TrackerError
from debatebot.trackers.host import PullRequest
from debatebot_workers.jobs.services import Services
from debatebot_workers.jobs.visit import LinkedIssue, Visit
from debatebot_workers.scan import clean


def read_links(visit: Visit) -> None:
    """A link is remembered, so renaming the branch or the title frees nothing."""
    if not (visit.pull and visit.pull.open):
        return
    try:
        _find_links(visit, visit.pull)
        visit.linked = [issue for link in entries(visit.history, Linked) if (issue := _read(visit, link))]
    except TrackerError as fault:
        visit.links_fault = fault


def _find_links(visit: Visit, pull: PullRequest) -> None:
    subject = visit.snapshot.subject
    known = entries(visit.history, Linked)
    names = set(named_issues(pull.head_branch, subject.title, clean(subject.description).text))
    for tracker in visit.clients.others(subject.ref.tracker):
        for issue in tracker.issues_for(pull.url, sorted(names - {link.issue.name for link in known})):
            if all(link.subject != issue.ref for link in entries(visit.history, Linked)):
                link = IssueLink(name=issue.name, url=issue.url).discreet()
                visit.history.append(Linked(at=datetime.now(UTC), subject=issue.ref, issue=link))


def _read(visit: Visit, link: Linked) -> LinkedIssue | None:
    """None for one that was deleted or cancelled."""
    services = visit.services
    services.relations.watch(link.subject, visit.snapshot.subject.ref)  # first, so that no change falls in between
    snapshot = visit.clients.tracker(link.subject.tracker).read(link.subject.id)
    case = services.store.load(link.subject)
    its_gate = gate(case.record, case.history, case.policy) if case else Gate(Status.UNASKED)
    open_rows = tuple(it.row.id for it in its_gate.open_rows)
    if snapshot is None:  # one that has only gone out of our sight holds as it did
        return LinkedIssue(link.issue, its_gate.is_shut, None, open_rows) if case and not case.desk.deleted else None
    if snapshot.state and snapshot.state.phase == "cancelled":
        return None
    has_traces = any(map(is_gate_label, snapshot.labels)) or any(is_signed(it.body) for it in snapshot.comments)
    is_unread = any(map(is_request_label, snapshot.labels)) or (has_traces and not case)
    if is_unread:
        services.queues.reconcile(Event(subject=link.subject))
    return LinkedIssue(link.issue, its_gate.is_shut or is_unread, case, open_rows)


def tell_watchers(visit: Visit) -> None:
    """Has an issue's pull requests looked at again, if anything that they depend on has changed."""
    snapshot, desk = visit.snapshot, visit.case.desk
    attached = filter(None, map(visit.clients.served_pull, snapshot.placement.pull_requests))
    watchers = visit.services.relations.watchers(snapshot.subject.ref) | set(attached)
    news = digest(
        visit.gate.status,
        *(it.row.id for it in visit.gate.open_rows),
        *(f"agreed {row.id}" for row in agreed_rows(visit.case.record, visit.history)),
        *filter(is_request_label, snapshot.labels),
        snapshot.state.phase if snapshot.state else "",
        *sorted(watcher.key for watcher in watchers),
    )
    if news != desk.links_told:
        wake_watchers(watchers, visit.services)
        desk.links_told = news


def wake_watchers(watchers: Iterable[SubjectRef], services: Services) -> None:
    for watcher in watchers:
        services.queues.reconcile(Event(subject=watcher))
