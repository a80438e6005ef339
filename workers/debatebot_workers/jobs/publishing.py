"""Makes our comments and labels match the case. Every write is an upsert, skipped when nothing differs."""

import logging
from itertools import count, takewhile

from debatebot.core.base import digest
from debatebot.core.case import Post, record_key
from debatebot.core.comments import answers
from debatebot.core.comments.record_comment import record_comments
from debatebot.core.history import Asked, Completed, Failed, Published, Requested, ending, entries, last
from debatebot.core.labels import is_gate_label
from debatebot.core.markdown import inline
from debatebot.core.record import Record
from debatebot.core.subject import Comment
from debatebot.trackers.base import TrackerError, TrackerUnavailable
from debatebot_workers.jobs.checks import report_check
from debatebot_workers.jobs.visit import Visit

log = logging.getLogger(__name__)


def publish(visit: Visit) -> None:
    """A gate is shown shut before anything else can go wrong, and open only after the record that opens it."""
    signs, comments = [report_check, _show_labels], [publish_record, _publish_progress]
    steps = [*signs, *comments] if visit.gate.is_shut else [*comments, *signs]
    refusal: TrackerError | None = None
    for step in (*steps, _acknowledge, _send_outbox):
        try:
            step(visit)
        except TrackerUnavailable:
            visit.save()
            raise
        except TrackerError as error:  # one write that is forbidden must not silence the others
            refusal = refusal or error
            if step in signs:  # it isn't asked again, so people must hear that what they see is out of date
                visit.say(f"refused:{digest(str(error))}", inline(answers.sign_refused(str(error))))
    visit.save()
    if refusal:
        raise refusal


def publish_record(visit: Visit, only_if_new: bool = False) -> None:
    record = visit.case.record
    if record is None:
        return
    is_new = all(it.debate_id != record.debate_id for it in entries(visit.history, Published))
    if only_if_new and not is_new:
        return
    first, *rest = record_comments(record, visit.history, visit.policy, visit.tracker.dialect)
    head = _put(visit, record_key(record.debate_id), first)
    for part, body in enumerate(rest, 1):
        _put(visit, record_key(record.debate_id, part), body, under=head)
    spare = (record_key(record.debate_id, part) for part in count(len(rest) + 1))
    for key in takewhile(visit.case.desk.posts.__contains__, spare):
        _put(visit, key, answers.signed(answers.SPARE_PART), under=head)
    if is_new:
        _point_to(visit, head)
        visit.history.append(_publication(visit, record, head))
        visit.save()


def _publication(visit: Visit, record: Record, head: Comment) -> Published:
    earlier = takewhile(lambda comment: comment.id != head.id, visit.snapshot.comments)
    tied = tuple(comment.id for comment in earlier if comment.created_at >= head.created_at)
    rows = tuple(row.id for row in record.rows)
    return Published(at=head.created_at, debate_id=record.debate_id, rows=rows, preceded_by=tied)


def _point_to(visit: Visit, head: Comment) -> None:
    """The record that was replaced keeps its text, below a line that leads to the new one."""
    for replaced in visit.case.records[-2:-1]:
        key = record_key(replaced.debate_id)
        post = visit.case.desk.posts.get(key)
        if post and visit.comment(post.comment_id):
            _put(visit, key, record_comments(replaced, visit.history, visit.policy, visit.tracker.dialect, head.url)[0])


def _publish_progress(visit: Visit) -> None:
    posts, latest = visit.case.desk.posts, last(visit.history, Requested)
    for request in entries(visit.history, Requested)[-2:]:
        key, end = f"progress:{request.debate_id}", ending(visit.history, request.debate_id)
        if end is None:
            _put(visit, key, answers.signed(answers.progress(request, visit.services.store.steps(request.debate_id))))
            continue
        # An outcome is a new comment rather than an edit, so that people are notified of it.
        outcome = record_key(request.debate_id) if isinstance(end, Completed) else f"{end.kind}:{request.debate_id}"
        if isinstance(end, Failed | Asked) and request is latest and outcome not in posts:
            body = answers.question(end) if isinstance(end, Asked) else answers.failure(end, bool(visit.case.record))
            _put(visit, outcome, answers.signed(body))
        if key in posts and visit.comment(posts[key].comment_id):
            url = posts[outcome].url if outcome in posts else ""
            _put(visit, key, answers.signed(answers.progress_ended(end, url)))


def _put(visit: Visit, key: str, body: str, under: Comment | None = None) -> Comment:
    """Also puts back a comment that someone deleted."""
    post = visit.case.desk.posts.get(key)
    if post and post.digest == digest(body) and (standing := visit.comment(post.comment_id)):
        return standing
    visit.lease.check()
    known_id = post.comment_id if post else None
    comment = visit.tracker.put_comment(visit.snapshot, key, body, known_id=known_id, under=under)
    visit.case.desk.posts[key] = Post(comment_id=comment.id, digest=digest(body), url=comment.url)
    if not visit.comment(comment.id):
        visit.snapshot = visit.snapshot.model_copy(update={"comments": (*visit.snapshot.comments, comment)})
    return comment


def _show_labels(visit: Visit) -> None:
    wanted, desk = visit.gate.label, visit.case.desk
    shown = {label.lower(): label for label in visit.snapshot.labels if is_gate_label(label)}
    add = frozenset([wanted.value] if wanted and wanted not in shown else [])
    remove = frozenset([*(label for name, label in shown.items() if name != wanted), *desk.labels_taken])
    if add or remove:
        visit.lease.check()
        visit.tracker.change_labels(visit.snapshot, add, remove)
    desk.labels_taken = []


def _acknowledge(visit: Visit) -> None:
    waiting = visit.case.desk.to_acknowledge
    while waiting:
        try:
            if comment := visit.comment(waiting[0]):
                visit.tracker.react(visit.snapshot, comment)
        except TrackerUnavailable:
            raise
        except TrackerError as error:
            log.warning("Couldn't react to a reply: %s", error)
        waiting.pop(0)


def _send_outbox(visit: Visit) -> None:
    outbox = visit.case.desk.outbox
    while outbox:
        notice = outbox[0]
        _put(visit, notice.key, answers.signed(notice.body), under=visit.comment(notice.under))
        outbox.pop(0)
