"""Agent sessions: people summon the bot, follow its debate and answer it.

A session is another way into the same hearing and history, and never a second source of truth. What it is shown is
derived from the case, under keys, so a repeated or missed delivery changes nothing.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial

from debatebot.core.base import digest
from debatebot.core.case import Notice, SessionDesk, record_key
from debatebot.core.commands import Answer, Command, Keyword, Start, Unclear
from debatebot.core.comments import answers
from debatebot.core.comments import session as wording
from debatebot.core.gate import Status
from debatebot.core.history import Asked, Cancelled, Failed, Replied, Requested, ending, entries, last, running, waiting
from debatebot.core.redaction import redact
from debatebot.core.subject import Comment
from debatebot.trackers.agent import Activity, Agent, Session, Turn
from debatebot.trackers.base import Event, TrackerError, TrackerUnavailable
from debatebot.trackers.registry import Clients
from debatebot_workers.jobs.hearing import Pending, hear_commands, read_mention, read_message
from debatebot_workers.jobs.visit import Visit

log = logging.getLogger(__name__)


def acknowledge(event: Event, clients: Clients) -> None:
    """Needs neither the thread nor the lease, since a tracker waits only seconds for it."""
    if event.session and event.opens_session and (agent := clients.agent(event.subject.tracker)):
        try:
            _acknowledge(agent, event.session)
        except TrackerError as error:  # the visit tries again
            log.warning("Couldn't acknowledge an agent session: %s", error)


def _acknowledge(agent: Agent, session_id: str) -> None:
    agent.show(session_id, "acknowledgement", Activity("thought", wording.ACKNOWLEDGEMENT))


def read_sessions(visit: Visit) -> list[Pending]:
    """The turns that are waiting to be heard."""
    agent, pending = visit.clients.agent(visit.event.subject.tracker), list[Pending]()
    if agent is None:
        return pending
    for session_id in _worth_reading(visit):
        with _unless_refused():
            if session := agent.session(visit.snapshot, session_id):
                if not session.acknowledged:  # its webhook is late, and must not reopen it once it is answered
                    _acknowledge(agent, session_id)
                pending += _unheard(visit, session_id, session)
            elif gone := visit.case.desk.sessions.get(session_id):
                gone.following, gone.outbox = False, []
    return pending


@contextmanager
def _unless_refused() -> Iterator[None]:
    """A session that is closed to us must not hold up the gate."""
    try:
        yield
    except TrackerUnavailable:
        raise
    except TrackerError as error:
        log.warning("Left an agent session alone: %s", error)


def _worth_reading(visit: Visit) -> list[str]:
    """Each costs a request, and every mention makes one."""
    desk = visit.case.desk
    stirred = {it.thread_id for it in visit.snapshot.comments if it.id not in desk.seen and not it.author.is_bot}
    active = [id_ for id_, it in desk.sessions.items() if it.following or (it.thread_id and it.thread_id in stirred)]
    new = [id_ for id_ in visit.snapshot.sessions if id_ not in desk.sessions]
    return list(dict.fromkeys(filter(None, [*active, *new, visit.event.session])))


def _unheard(visit: Visit, session_id: str, session: Session) -> Iterator[Pending]:
    desk = visit.case.desk
    desk.bot_names = list(dict.fromkeys([*desk.bot_names, *session.names]))
    state = desk.sessions.get(session_id)
    if state is None:
        state = desk.sessions[session_id] = _first_meeting(session)
    for turn in session.turns:
        comment = turn.comment
        if turn.id not in state.heard:
            yield Pending(comment, partial(_hear, visit, state, turn))
        elif visit.comment(comment.id) and comment.edited_at is None:  # it may have reached the thread only now
            desk.seen.setdefault(comment.id, digest(comment.body))


def _first_meeting(session: Session) -> SessionDesk:
    """If we have answered it before, our record of that is lost. What was said then is not acted on again."""

    def is_answered(at: datetime) -> bool:
        return session.answered_at is not None and at <= session.answered_at

    heard = {turn.id: turn.comment.id for turn in session.turns if is_answered(turn.comment.created_at)}
    unasked = not session.turns and session.answered_at is None
    outbox = [Notice(key="unasked", body=wording.NOTHING_ASKED)] if unasked else []
    return SessionDesk(thread_id=session.thread_id, heard=heard, outbox=outbox)


def _hear(visit: Visit, state: SessionDesk, turn: Turn) -> None:
    said = _stop(visit, state, turn) if turn.kind == "stop" else _obey(visit, state, turn)
    state.heard[turn.id] = turn.comment.id
    state.outbox.append(Notice(key=turn.id, body=said))


def _obey(visit: Visit, state: SessionDesk, turn: Turn) -> str:
    comment, commands = turn.comment, _commands(visit, state, turn)
    if turn.kind == "delegation":
        comment = comment.model_copy(update={"body": wording.DELEGATED})
    # The comment's own webhook may have come first.
    said = [] if _reply(visit, turn) else _answers_to(visit, comment, commands)
    reply = _reply(visit, turn)
    if reply is None:
        return wording.NO_COMMAND
    if reply.refused:
        return answers.refused(reply.refused)
    if not isinstance(commands, Unclear) and any(isinstance(command, Start | Answer) for command in commands):
        state.following = True
        return "\n\n".join(said)
    return "\n\n".join(said) or (wording.RECORDED if reply.rulings else _gate_summary(visit))


def _commands(visit: Visit, state: SessionDesk, turn: Turn) -> tuple[Command, ...] | Unclear:
    text = redact(turn.comment.body)
    if turn.kind == "delegation":
        return (Start(),)
    if turn.kind == "mention":
        return read_mention(visit, text)
    return read_message(visit, text, was_asked=state.following and isinstance(waiting(visit.history), Asked))


def _stop(visit: Visit, state: SessionDesk, turn: Turn) -> str:
    """The session always stops. Its debate does too, if this person may cancel it."""
    has_debate = state.following and (running(visit.history) or isinstance(waiting(visit.history), Asked))
    state.following, state.shown = False, []
    if has_debate:
        comment = turn.comment.model_copy(update={"body": wording.PRESSED_STOP})
        _answers_to(visit, comment, (Keyword.CANCEL,))
    reply = _reply(visit, turn)
    return wording.stop_refused(reply.refused) if reply and reply.refused else wording.STOPPED


def _answers_to(visit: Visit, comment: Comment, commands: tuple[Command, ...] | Unclear) -> list[str]:
    """Hears it as any reply, but keeps for the session what would have been said in the thread."""
    desk = visit.case.desk
    hear_commands(visit, comment, commands)
    said = [notice.body for notice in desk.outbox if notice.under == comment.id]
    desk.outbox = [notice for notice in desk.outbox if notice.under != comment.id]
    return said


def _reply(visit: Visit, turn: Turn) -> Replied | None:
    return next((it for it in reversed(entries(visit.history, Replied)) if it.comment_id == turn.comment.id), None)


def _gate_summary(visit: Visit) -> str:
    return answers.gate_summary(visit.gate, visit.history)


def answer_sessions(visit: Visit) -> None:
    """Call once the record is published, so that a question can link to it."""
    agent = visit.clients.agent(visit.event.subject.tracker)
    waiting_for_us = {id_: it for id_, it in visit.case.desk.sessions.items() if it.following or it.outbox}
    if agent is None or not waiting_for_us:
        return
    for session_id, state in waiting_for_us.items():
        following = False
        with _unless_refused():
            following = _answer(visit, agent, session_id, state)
        state.following, state.outbox, state.shown = following, [], state.shown if following else []
        visit.save()


def _answer(visit: Visit, agent: Agent, session_id: str, state: SessionDesk) -> bool:
    """Whether the session still follows the debate afterwards."""

    def show(key: str, activity: Activity) -> None:
        if key not in state.shown:
            visit.lease.check()
            agent.show(session_id, key, activity)
            state.shown.append(key)

    said = [notice.body for notice in state.outbox if notice.body]
    turn = state.outbox[-1].key if state.outbox else ""
    request = last(visit.history, Requested)
    if not (state.following and request):
        show(f"answer:{turn}", Activity("response", _joined(*said, _gate_summary(visit))))
        return False
    if visit.gate.status is Status.RUNNING and said:
        show(f"answer:{turn}", Activity("aside", _joined(*said)))
    for step in visit.services.store.steps(request.debate_id):
        show(f"step:{request.debate_id}:{digest(step)}", Activity("step", step))
    if visit.gate.status is Status.RUNNING:
        return True
    # Asked again after each turn, but not whenever a row is decided elsewhere: every question notifies people.
    outcome, standing = _outcome(visit, request), f"{visit.gate.status}:{request.debate_id}"
    if turn or standing not in state.shown:
        show(f"outcome:{standing}:{turn}", Activity(outcome.kind, _joined(*said, outcome.text)))
        state.shown.append(standing)
    return outcome.kind == "question"


def _outcome(visit: Visit, request: Requested) -> Activity:
    gate, history, record = visit.gate, visit.history, visit.case.record
    post = visit.case.desk.posts.get(record_key(record.debate_id)) if record else None
    url = post.url if post else ""
    match None if gate.status is Status.SKIPPED else ending(history, request.debate_id):
        case Asked() as asked:
            return Activity("question", wording.question(asked))
        case Failed() as failed:
            return Activity("error", answers.failure(failed, record is not None))
        case Cancelled() as cancelled:
            return Activity("response", _joined(answers.progress_ended(cancelled, ""), _gate_summary(visit)))
    if gate.is_shut:
        return Activity("question", wording.open_rows(gate, history, url))
    return Activity("response", wording.settled(gate, history, url))


def _joined(*texts: str) -> str:
    """An answer often says how the gate stands, as does what follows it."""
    return "\n\n".join(dict.fromkeys(paragraph for text in texts for paragraph in text.split("\n\n")))
