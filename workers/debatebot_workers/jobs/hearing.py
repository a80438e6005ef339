"""Finds the comments that are new, edited or deleted, and has each one dealt with once."""

from datetime import UTC, datetime

from debatebot.core.base import digest
from debatebot.core.commands import Command, Unclear
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_decisions, standing_skip
from debatebot.core.gate import Status
from debatebot.core.history import Deleted, Replied, entries
from debatebot.core.redaction import redact
from debatebot.core.replies import parse_reply
from debatebot.core.rulings import is_talk
from debatebot.core.subject import Comment, Person
from debatebot_workers.jobs.obeying import obey
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.protocols.registry import PROTOCOLS

_LONGEST_KEPT = 4000  # characters of a reply in the history
_NOBODY = Person(id="", name="an unknown editor", is_bot=True)


def hear_replies(visit: Visit) -> None:
    desk, comments = visit.case.desk, visit.snapshot.comments
    ours = {post.comment_id for post in desk.posts.values()}
    for gone in sorted(desk.seen.keys() - {comment.id for comment in comments}):
        del desk.seen[gone]
        _hear_deletion(visit, gone)
    changed = [it for it in comments if it.id not in ours and desk.seen.get(it.id) != digest(it.body)]
    for comment in sorted(changed, key=lambda comment: comment.edited_at or comment.created_at):
        if not comment.author.is_bot:
            _hear(visit, comment)
        desk.seen[comment.id] = digest(comment.body)


def _was_reply(visit: Visit, comment_id: str) -> bool:
    return any(reply.comment_id == comment_id for reply in entries(visit.history, Replied))


def _hear_deletion(visit: Visit, comment_id: str) -> None:
    if not _was_reply(visit, comment_id):
        return
    before, skip = visit.gate, standing_skip(visit.history)
    rows = [row for row, it in standing_decisions(visit.history).items() if it.reply.comment_id == comment_id]
    visit.history.append(Deleted(at=datetime.now(UTC), comment_id=comment_id))
    if visit.gate.status is not before.status:
        was_skip = skip is not None and skip.comment_id == comment_id
        visit.say(f"deleted:{comment_id}", answers.taken_back([] if was_skip else rows, visit.gate, visit.history))


def _hear(visit: Visit, comment: Comment) -> None:
    text = redact(comment.body)
    commands: tuple[Command, ...] | Unclear = parse_reply(text, protocols=PROTOCOLS)
    if visit.gate.status is Status.UNASKED and "/debate" not in text.casefold():
        commands = ()  # where nobody asked for a debate, "agree all" is meant for someone else
    was_reply = _was_reply(visit, comment.id)
    if not commands and not was_reply:
        return
    reply = Replied(
        at=comment.edited_at or comment.created_at,
        comment_id=comment.id,
        by=_speaker(visit, comment),
        written_at=comment.created_at,
        text=text[:_LONGEST_KEPT],
        url=comment.url,
    )
    if not isinstance(commands, Unclear) and is_talk(commands, reply, visit.history):
        commands = ()
    if commands or was_reply:
        obey(visit, reply, commands)


def _speaker(visit: Visit, comment: Comment) -> Person:
    """An edit counts as the editor's. A webhook names the editor only if it is about the latest edit."""
    if comment.edited_at is None and comment.id not in visit.case.desk.seen:
        return comment.author
    event = visit.event
    if event.edited_comment == comment.id and event.actor and event.at and event.at == comment.edited_at:
        return event.actor
    return visit.tracker.editor(visit.snapshot, comment) or _NOBODY
