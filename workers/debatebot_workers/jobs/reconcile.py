"""Reads a subject again, appends what changed to its history, and makes the tracker match.

It does the same whatever prompted it, so repeated, reordered and missed deliveries need no code of their own.
"""

from datetime import UTC, datetime

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.comments import answers
from debatebot.core.history import Changed, Failed, Lost, Requested, last, running
from debatebot.core.markdown import inline
from debatebot.core.precedent import precedents_of
from debatebot.core.subject import SubjectRef
from debatebot.core.toml import BadConfig
from debatebot.relations import Relations
from debatebot.store import Lease
from debatebot.trackers.base import Event, TrackerError, TrackerUnavailable
from debatebot.trackers.host import CodeHost
from debatebot.trackers.registry import Clients
from debatebot_workers.jobs.agent_sessions import acknowledge, answer_sessions, read_sessions
from debatebot_workers.jobs.follow_ups import file_sub_issues
from debatebot_workers.jobs.hearing import hear_replies
from debatebot_workers.jobs.linking import read_links, tell_watchers, wake_watchers
from debatebot_workers.jobs.policies import policy_for
from debatebot_workers.jobs.promises import schedule_promise_check
from debatebot_workers.jobs.publishing import publish, publish_record
from debatebot_workers.jobs.requests import notice_lost_record, take_requests
from debatebot_workers.jobs.services import Services
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.jobs.workflow import hold_workflow


def reconcile_subject(event: Event, services: Services) -> None:
    with services.clients() as clients:
        acknowledge(event, clients)
        if clients.host and (commit := clients.host.commit_of(event.subject.id)):
            _reconcile_commit(event, *commit, clients.host, services)
        else:
            _visit(event, clients, services)


def _reconcile_commit(event: Event, repository: str, sha: str, host: CodeHost, services: Services) -> None:
    """A commit has no gate of its own. Its pull requests give it theirs."""
    merged = {pull.id for pull in host.pulls_merged_by(repository, sha)} | set(filter(None, [event.merges]))
    services.relations.note_queued(sha, merged)
    for pull_id in sorted(merged | {pull.id for pull in host.pulls_headed_by(repository, sha)}):
        services.queues.reconcile(Event(subject=SubjectRef(tracker=event.subject.tracker, id=pull_id)))


def _visit(event: Event, clients: Clients, services: Services) -> None:
    ref, settings = event.subject, services.settings
    with services.store.lease(ref.key) as lease:
        snapshot = clients.tracker(ref.tracker).read(ref.id)
        stored = services.store.load(ref)
        if snapshot is None:
            _note_absence(event, stored, lease, services)
            return
        if stored and stored.desk.identity not in ("", snapshot.identity):
            _make_way(stored, lease, services)
            stored = None
        case = stored or Case(subject=snapshot.subject)
        case.subject, case.desk.deleted = snapshot.subject.outline(), False
        case.desk.closed, case.desk.identity = snapshot.closed, snapshot.identity
        visit = Visit(services, lease, clients, event, snapshot, case)
        try:
            case.policy = policy_for(snapshot, clients, settings)
        except BadConfig as fault:
            case.policy, visit.policy_fault = settings.config.policy, str(fault)
        if stored is None:
            notice_lost_record(visit)
        _catch_up(visit)
        _keep_debate_queued(visit)
        schedule_promise_check(visit)
        tell_watchers(visit)
        hold_workflow(visit)
        try:
            publish(visit)
        finally:  # a write that fails must not leave a session waiting
            answer_sessions(visit)
        # No webhook says that a policy or a key was mended, so the sweep comes back to those too.
        is_stuck = visit.pull and visit.pull.open and (visit.policy_fault or visit.links_fault)
        services.relations.mark_unsettled(ref, bool(running(case.history) or is_stuck))
        if isinstance(visit.links_fault, TrackerUnavailable):  # the check says so; now try again later
            raise visit.links_fault


def _note_absence(event: Event, case: Case | None, lease: Lease, services: Services) -> None:
    if case:
        case.desk.deleted, case.desk.links_told = case.desk.deleted or event.deleted, ""
        services.store.save(case, lease)
    wake_watchers(services.relations.watchers(event.subject), services)
    services.relations.mark_unsettled(event.subject, False)


def _make_way(case: Case, lease: Lease, services: Services) -> None:
    """Its ID has passed to another subject, which must inherit neither its gate nor its text. It is kept as deleted."""
    if request := running(case.history):
        case.history.append(Failed(at=datetime.now(UTC), debate_id=request.debate_id, cause="The subject is gone."))
    case.desk.deleted = True
    services.store.move(case, f"{case.subject.ref.id}~{case.desk.identity}", lease)


def _catch_up(visit: Visit) -> None:
    try:
        publish_record(visit, only_if_new=True)  # first, since replies are judged by when it appeared
    except TrackerUnavailable:
        raise
    except TrackerError:
        pass  # a skip must still be heard; `publish` tries again, and reports it
    read_links(visit)
    hear_replies(visit, read_sessions(visit))
    take_requests(visit)
    revision, known = visit.snapshot.subject.revision, last(visit.history, Changed)
    if last(visit.history, Requested) and (known is None or known.revision != revision):
        visit.history.append(Changed(at=visit.snapshot.updated_at, revision=revision))
    if visit.policy_fault and visit.case.record and not visit.pull:  # a pull request's check says it
        visit.say(f"policy:{digest(visit.policy_fault)}", inline(answers.policy_fault(visit.policy_fault)))
    if isinstance(visit.history[-1] if visit.history else None, Lost):  # and no reply has been told so
        visit.say("lost", answers.gate_summary(visit.gate, visit.history))
    visit.save()
    file_sub_issues(visit)
    index_precedents(visit.case, visit.services.relations)


def index_precedents(case: Case, relations: Relations) -> None:
    for repository in {pin.repository for record in case.records for pin in record.pins}:
        relations.set_precedents(repository, case.subject.ref, precedents_of(case))


def _keep_debate_queued(visit: Visit) -> None:
    request = running(visit.history)
    seconds = visit.services.settings.config.limits.debate_minutes * 60
    if request:
        visit.services.relations.mark_unsettled(visit.event.subject, True)
    if request and not visit.services.queues.debate(visit.event.subject, request.debate_id, seconds):
        cause = "Its job was interrupted again and again. The workers' log has the details."
        visit.history.append(Failed(at=datetime.now(UTC), debate_id=request.debate_id, cause=cause))
        visit.save()
