"""Asking for a debate. A request is stored before anything is done about it, and it stays."""

from datetime import datetime
from uuid import uuid4

from debatebot.core.base import DebatebotError, digest
from debatebot.core.comments import answers
from debatebot.core.history import Lost, Requested, running
from debatebot.core.labels import is_gate_label, is_request_label, requested_protocol
from debatebot.core.replies import is_signed
from debatebot.core.subject import Person
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.protocols.registry import find_protocol


def request_debate(
    visit: Visit, by: Person, at: datetime, protocol: str | None, focus: str = "", comment_id: str | None = None
) -> None:
    visit.history.append(
        Requested(at=at, debate_id=uuid4().hex[:12], by=by, protocol=protocol, focus=focus, comment_id=comment_id)
    )


def take_label_request(visit: Visit) -> None:
    desk, event, snapshot = visit.case.desk, visit.event, visit.snapshot
    present = [label for label in snapshot.labels if is_request_label(label)]
    fresh = [label for label in present if label not in desk.labels_taken]
    # A label that was taken off again before we looked is known only from its webhook.
    is_news = event.at is None or desk.labels_read_until is None or event.at > desk.labels_read_until
    hinted = event.request_label if is_news else None
    label = max(fresh, key=len, default=hinted)  # the longest names a protocol
    desk.labels_taken = present
    if label is None:
        return
    at = (event.at if label == hinted else None) or snapshot.updated_at
    desk.labels_read_until = max(at, snapshot.updated_at)
    by = (event.actor if label == hinted else None) or visit.tracker.labeller(snapshot, label)
    if by is None:
        objection: str | None = "I can't tell who added it. Comment `/debate` instead."
    else:
        objection = visit.objection_to(by, "start a debate", visit.policy.starters) or _unknown_protocol(label)
    if objection:
        visit.say(f"label:{digest(label, by.id if by else '')}", answers.label_refused(label, objection))
    elif by and not running(visit.history):
        request_debate(visit, by, at, requested_protocol(label))


def notice_lost_record(visit: Visit) -> None:
    """Traces of a debate, and nothing stored: the gate is shut, and what was said before is not acted on again."""
    if visit.history:
        return
    comments = visit.snapshot.comments
    ours = [n for n, it in enumerate(comments) if is_signed(it.body) and (it.author.is_bot or visit.member(it.author))]
    if ours:
        visit.case.desk.seen = {comment.id: digest(comment.body) for comment in comments[: ours[-1] + 1]}
    if ours or any(map(is_gate_label, visit.snapshot.labels)):
        visit.history.append(Lost(at=visit.snapshot.updated_at))


def _unknown_protocol(label: str) -> str | None:
    try:
        if protocol := requested_protocol(label):
            find_protocol(protocol)
    except DebatebotError as error:
        return str(error)
    return None
