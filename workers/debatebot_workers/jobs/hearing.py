"""Finds the comments that are new, edited or deleted, and has each one dealt with once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from debatebot.core.base import digest
from debatebot.core.commands import Answer, Command, Keyword, Start, Unclear
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_decisions, standing_skip
from debatebot.core.gate import Status
from debatebot.core.history import Deleted, Replied, entries
from debatebot.core.redaction import redact
from debatebot.core.replies import parse_reply
from debatebot.core.replies.words import ROW
from debatebot.core.rulings import is_talk
from debatebot.core.subject import Comment, Person
from debatebot_workers.jobs.obeying import obey
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.protocols.registry import PROTOCOLS

_LONGEST_KEPT = 4000  # characters of a reply in the history
_NOBODY = Person(id="", name="an unknown editor", is_bot=True)
_LONE_WORDS = {"status": Keyword.STATUS, "help": Keyword.HELP, "cancel": Keyword.CANCEL, "stop": Keyword.CANCEL}
_HARMLESS = (Keyword.STATUS, Keyword.HELP)
_QUOTE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_LEAD_IN = re.compile(r"(?:[\s,:.!?-]|(?:hey|hi|hello|please|(?:can|could|would|will) you|debate)\b)*+", re.IGNORECASE)
_REMARK = re.compile(rf"^\W*(?:thank|thx|ty\b|cheers|cc\b|fyi\b)|\b{ROW}", re.IGNORECASE)


@dataclass(frozen=True)
class Pending:
    """Something said, and how to deal with it when its time comes."""

    comment: Comment
    hear: Callable[[], None]


def hear_replies(visit: Visit, in_sessions: Sequence[Pending] = ()) -> None:
    """All in the order of writing. What was said both in a session and in the thread is heard in the session."""
    desk, comments = visit.case.desk, visit.snapshot.comments
    ours = {post.comment_id for post in desk.posts.values()}
    for gone in sorted(desk.seen.keys() - {comment.id for comment in comments}):
        del desk.seen[gone]
        _hear_deletion(visit, gone)
    changed = [it for it in comments if it.id not in ours and desk.seen.get(it.id) != digest(it.body)]
    in_thread = [Pending(comment, partial(_hear, visit, comment)) for comment in changed]
    for each in sorted([*in_sessions, *in_thread], key=lambda it: it.comment.edited_at or it.comment.created_at):
        each.hear()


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
    if visit.case.desk.seen.get(comment.id) == digest(comment.body):  # just now, in a session
        return
    text = redact(comment.body)
    # Where nobody asked for a debate, "agree all" is meant for someone else.
    is_unasked = visit.gate.status is Status.UNASKED and not any(issue.is_shut for issue in visit.linked)
    is_for_others = is_unasked and "/debate" not in text.casefold()
    hear_commands(visit, comment, () if is_for_others or comment.author.is_bot else _parse(visit, text))


def hear_commands(visit: Visit, comment: Comment, commands: tuple[Command, ...] | Unclear) -> None:
    _obey(visit, comment, commands)
    if visit.comment(comment.id):  # one that was never in the thread can't go missing from it
        visit.case.desk.seen[comment.id] = digest(comment.body)


def _obey(visit: Visit, comment: Comment, commands: tuple[Command, ...] | Unclear) -> None:
    was_reply = _was_reply(visit, comment.id)
    if not commands and not was_reply:
        return
    reply = Replied(
        at=comment.edited_at or comment.created_at,
        comment_id=comment.id,
        by=_speaker(visit, comment),
        written_at=comment.created_at,
        text=redact(comment.body)[:_LONGEST_KEPT],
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


def _names(visit: Visit) -> list[str]:
    """Longest first, as one may begin with another."""
    return sorted({"debatebot", *filter(None, visit.case.desk.bot_names)}, key=len, reverse=True)


def _parse(visit: Visit, text: str) -> tuple[Command, ...] | Unclear:
    return parse_reply(text, protocols=PROTOCOLS, bot_names=_names(visit))


def _around_mentions(visit: Visit, text: str) -> list[str]:
    """The writer's own words before, between and after mentions of us, each run on one line."""
    name = f"(?:{'|'.join(map(re.escape, _names(visit)))})"
    mention = rf"\[?(?:@\[?|https://linear\.app/[\w-]+/profiles/){name}(?![\w-])(?:\]\([^)\s]*\))?"
    return [" ".join(run.split()) for run in re.split(mention, _QUOTE.sub("", text), flags=re.IGNORECASE)]


def read_message(visit: Visit, text: str, was_asked: bool = False) -> tuple[Command, ...] | Unclear:
    """In a session, a few words need no slash, and plain words answer the question that we asked there."""
    words = " ".join(_around_mentions(visit, text)).strip()
    if keyword := _LONE_WORDS.get(words.casefold().strip(" ,:.!?")):
        return (keyword,)
    commands = _parse(visit, text)
    is_plain = not commands or (isinstance(commands, Unclear) and "/debate" not in words.casefold())
    return (Answer(words),) if was_asked and is_plain and words else commands


def read_mention(visit: Visit, text: str) -> tuple[Command, ...] | Unclear:
    """A mention that holds no command reads as `/debate` with the same words, near misses and all."""
    commands, runs = read_message(visit, text), _around_mentions(visit, text)
    words = " ".join(filter(None, runs))
    if commands and not (isinstance(commands, Unclear) and words.casefold().startswith("debate")):
        return commands
    if visit.case.record and _REMARK.search(words):
        return ()
    # "Well, @debatebot agree all" neither decides anything nor pays for a debate.
    misplaced = read_message(visit, runs[-1].lstrip(",: "))
    request = misplaced or _parse(visit, f"/debate {_LEAD_IN.sub('', words, count=1)}")
    if isinstance(request, Unclear) or all(isinstance(it, Start) or it in _HARMLESS for it in request):
        return request
    return Unclear("A command has to begin its line. Only my name may come before it.")
