"""Reads a subject again, appends what changed to its history, and makes the tracker match.

It does the same whatever prompted it, so repeated, reordered and missed deliveries need no code of their own.
"""

from contextlib import ExitStack, closing
from datetime import UTC, datetime

from debatebot.core.case import Case
from debatebot.core.history import Changed, Failed, Requested, last, running
from debatebot.trackers.base import Event
from debatebot.trackers.registry import connect
from debatebot_workers.jobs.hearing import hear_replies
from debatebot_workers.jobs.publishing import publish, publish_record
from debatebot_workers.jobs.requests import notice_lost_record, take_label_request
from debatebot_workers.jobs.services import Services
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.jobs.workflow import hold_workflow


def reconcile_subject(event: Event, services: Services) -> None:
    ref, store = event.subject, services.store
    with ExitStack() as stack:
        tracker = stack.enter_context(closing(connect(ref.tracker, services.settings)))
        lease = stack.enter_context(store.lease(ref.key))
        snapshot = tracker.read(ref.id)
        if snapshot is None:
            return
        case = store.load(ref) or Case(subject=snapshot.subject)
        case.subject = snapshot.subject.outline()
        visit = Visit(services, lease, tracker, event, snapshot, case, services.settings.config.policy)
        _catch_up(visit)
        _keep_debate_queued(visit)
        hold_workflow(visit)
        publish(visit)


def _catch_up(visit: Visit) -> None:
    notice_lost_record(visit)
    publish_record(visit, only_if_new=True)  # first, since replies are judged by when it appeared
    hear_replies(visit)
    take_label_request(visit)
    revision, known = visit.snapshot.subject.revision, last(visit.history, Changed)
    if last(visit.history, Requested) and (known is None or known.revision != revision):
        visit.history.append(Changed(at=visit.snapshot.updated_at, revision=revision))
    visit.save()


def _keep_debate_queued(visit: Visit) -> None:
    request = running(visit.history)
    seconds = visit.services.settings.config.limits.debate_minutes * 60
    if request and not visit.services.queues.debate(visit.event.subject, request.debate_id, seconds):
        cause = "Its job was interrupted again and again. The workers' log has the details."
        visit.history.append(Failed(at=datetime.now(UTC), debate_id=request.debate_id, cause=cause))
        visit.save()
