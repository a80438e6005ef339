"""Asking for a debate. A request is stored before anything is done about it, and it stays."""

import re
from datetime import datetime, timedelta
from uuid import uuid4

from debatebot.core.base import DebatebotError, digest
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_skip
from debatebot.core.gate import Status
from debatebot.core.history import Lost, Requested, Wanted, entries, running, waiting
from debatebot.core.labels import is_gate_label, is_request_label, requested_protocol
from debatebot.core.replies import is_signed
from debatebot.core.subject import Person
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.protocols.registry import find_protocol
from debatebot_workers.scan import clean
from debatebot_workers.spend import claim_debate

_WORDS = r"needsDebate[*_`\"']{0,3} ?: ?[*_`\"' ]{0,3}true\b"
# It begins or ends its line, which is no quote and no empty box: a template that explains the flag asks for nothing.
_FLAG = re.compile(
    rf"^(?![ \t]*>|.*\[ \\?\])(?:[-*#`\"' \t]*{_WORDS}|.*\b{_WORDS}[^\w\n]*$)", re.IGNORECASE | re.MULTILINE
)


def request_debate(visit: Visit, by: Person, at: datetime, protocol: str | None, **details: str) -> None:
    """One over the hourly limit is stored as wanted, so the gate is shut until someone debates or skips."""
    is_answer = bool(details.get("clarification"))  # it carries on a debate that was counted already
    if not is_answer and (why := _over_the_limit(visit, by)):
        visit.history.append(Wanted(at=at, why=why, protocol=protocol))
        answer = answers.gate_summary(visit.gate, visit.history)
        visit.say(f"limit:{len(visit.history)}", answer, under=details.get("comment_id"))
    else:
        visit.history.append(Requested(at=at, debate_id=uuid4().hex[:12], by=by, protocol=protocol, **details))


def _over_the_limit(visit: Visit, by: Person) -> str | None:
    ref, most = visit.snapshot.subject.ref, visit.services.settings.config.limits.debates_per_person_per_hour
    request = f"{ref.key}:{len(entries(visit.history, Requested))}"  # the same if this visit is made twice
    free_at = claim_debate(visit.services.store.redis, f"{ref.tracker}:{by.id}", request, most)
    if free_at is None:
        return None
    return (
        f"No debate was started: {by.name} has reached the limit of {most} an hour "
        f"(limits.debates_per_person_per_hour), and can ask again from {free_at + timedelta(minutes=1):%H:%M} UTC."
    )


def take_requests(visit: Visit) -> None:
    """All but those made in comments."""
    _take_label(visit)
    if visit.gate.status is Status.UNASKED and (why := _requirement(visit)):
        _want(visit, Wanted(at=visit.snapshot.updated_at, why=why, by=_sponsor(visit)))
    wanted = waiting(visit.history)
    if isinstance(wanted, Wanted) and wanted.by and visit.gate.status is Status.WAITING and not visit.snapshot.draft:
        request_debate(visit, wanted.by, wanted.at, wanted.protocol)


def _want(visit: Visit, wanted: Wanted) -> None:
    if wanted.by and not visit.snapshot.draft:
        request_debate(visit, wanted.by, wanted.at, wanted.protocol)
    else:
        visit.history.append(wanted)
        visit.say(f"wanted:{wanted.at.isoformat()}", answers.gate_summary(visit.gate, visit.history))


def _requirement(visit: Visit) -> str | None:
    if visit.snapshot.closed:
        return None
    if _FLAG.search(clean(visit.snapshot.subject.description).text):
        return "The description asks for a debate."
    if not (visit.pull and visit.host and visit.policy.require_paths):
        return None
    changed = visit.host.changed_paths(visit.pull)
    if path := next(filter(visit.policy.requires_debate_of, sorted(changed.paths)), None):
        return f"Policy requires a debate, because this changes {path}."
    return None if changed.complete else "Policy requires a debate for some paths, and too many changed to list them."


def _sponsor(visit: Visit) -> Person | None:
    """A required debate starts by itself only if both the author and whoever just acted could have started it."""
    author, actor = visit.snapshot.subject.author, visit.event.actor
    people = [author, actor] if actor and not actor.is_bot else [author]
    may = all(person and not visit.objection_to(person, "start a debate", visit.policy.starters) for person in people)
    return author if may else None


def _take_label(visit: Visit) -> None:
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
    added_at, skip = event.at if label == hinted else None, standing_skip(visit.history)
    # We can't see when a label was added. If it came after a skip that we have only just read, its webhook will say so.
    if skip and (added_at <= skip.at if added_at else skip.comment_id in desk.to_acknowledge):
        desk.labels_read_until = skip.at
        return
    at = added_at or snapshot.updated_at
    desk.labels_read_until = max(at, snapshot.updated_at)
    by = (event.actor if label == hinted else None) or visit.tracker.labeller(snapshot, label)
    if by is None:
        objection: str | None = "I can't tell who added it. Comment `/debate` instead."
    else:
        objection = visit.objection_to(by, "start a debate", visit.policy.starters) or _unknown_protocol(label)
    if objection:
        visit.say(f"label:{digest(label, by.id if by else '')}", answers.label_refused(label, objection))
    elif not running(visit.history):
        _want(visit, Wanted(at=at, why="A debate was asked for.", by=by, protocol=requested_protocol(label)))


def notice_lost_record(visit: Visit) -> None:
    """Traces of a debate, and nothing stored: the gate is shut, and what was said before is not acted on again."""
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
