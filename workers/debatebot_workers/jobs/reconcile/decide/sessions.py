"""What people say in agent sessions. A session is another way into the same history, never a second source of truth."""

from datetime import datetime

from debatebot.core.base import digest
from debatebot.core.case import Case, Notice, SessionState
from debatebot.core.commands import Answer, Keyword, Reading, Start
from debatebot.core.comments import answers
from debatebot.core.comments import session as wording
from debatebot.core.history import Asked, reply_in, running, waiting
from debatebot.core.redaction import redact
from debatebot.trackers.agent import Session, Turn
from debatebot_workers.jobs.reconcile.decide.comments import take_reading
from debatebot_workers.jobs.reconcile.decide.mentions import read_mention, read_message
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.plan import Plan


def new_turns(facts: Facts, plan: Plan) -> list[tuple[str, Turn]]:
    """Each with its session's ID. Also notes the sessions that are new or gone."""
    desk, new = plan.case.desk, []
    for session_id, session in facts.sessions.items():
        if session is None:
            if gone := desk.sessions.get(session_id):
                gone.following, gone.outbox = False, []
            continue
        desk.bot_names = list(dict.fromkeys([*desk.bot_names, *session.names]))
        state = desk.sessions.setdefault(session_id, _first_meeting(session))
        for turn in session.turns:
            comment = turn.comment
            if turn.id not in state.heard:
                new.append((session_id, turn))
            elif facts.snapshot.comment(comment.id) and comment.edited_at is None:
                desk.seen.setdefault(comment.id, digest(comment.body))  # it may have reached the thread only now
    return new


def _first_meeting(session: Session) -> SessionState:
    """An unknown session may be one that we answered before the store was lost. Turns up to then count as heard."""

    def is_answered(at: datetime) -> bool:
        return session.answered_at is not None and at <= session.answered_at

    heard = {turn.id: turn.comment.id for turn in session.turns if is_answered(turn.comment.created_at)}
    unasked = not session.turns and session.answered_at is None
    outbox = [Notice(key="unasked", body=wording.NOTHING_ASKED)] if unasked else []
    return SessionState(thread_id=session.thread_id, heard=heard, outbox=outbox)


def take_turn(facts: Facts, plan: Plan, session_id: str, turn: Turn) -> None:
    state = plan.case.desk.sessions[session_id]
    said = _stop(facts, plan, state, turn) if turn.kind == "stop" else _reply(facts, plan, state, turn)
    state.heard[turn.id] = turn.comment.id
    if said is not None:
        state.outbox.append(Notice(key=turn.id, body=said, under=turn.comment.id))


def answer_in_sessions(plan: Plan, comment_id: str) -> None:
    """For a turn that had to wait for a model."""
    if _is_referred(plan.case, comment_id):  # it was sorted as a question, whose answer is still to come
        return
    for state in plan.case.desk.sessions.values():
        for turn_id in (turn_id for turn_id, heard_as in state.heard.items() if heard_as == comment_id):
            state.outbox.append(Notice(key=turn_id, body=_answer_to(plan, comment_id), under=comment_id))


def _reply(facts: Facts, plan: Plan, state: SessionState, turn: Turn) -> str | None:
    """None while a model reads it."""
    case, comment, reading = plan.case, turn.comment, _reading(plan.case, state, turn)
    if turn.kind == "delegation":
        comment = comment.model_copy(update={"body": wording.DELEGATED})
    # The comment's own webhook may have come first.
    if not reply_in(case.history, comment.id) and (reading.commands or not _is_referred(case, comment.id)):
        take_reading(facts, plan, comment, reading)
    reply, commands = reply_in(case.history, comment.id), reading.commands
    if (
        reply
        and not reply.refused
        and isinstance(commands, tuple)
        and any(isinstance(it, Start | Answer) for it in commands)
    ):
        state.following = True
        return "\n\n".join(_take_notices(plan, comment.id))
    return None if _is_referred(case, comment.id) else _answer_to(plan, comment.id)


def _is_referred(case: Case, comment_id: str) -> bool:
    return any(it.reply.comment_id == comment_id for it in case.desk.pending_jobs)


def _answer_to(plan: Plan, comment_id: str) -> str:
    case = plan.case
    if said := _take_notices(plan, comment_id):
        return "\n\n".join(said)
    if (reply := reply_in(case.history, comment_id)) is None:
        return wording.NO_COMMAND
    if reply.refused:
        return answers.refused(reply.refused)
    return wording.RECORDED if reply.rulings else answers.gate_summary(case.gate, case.history)


def _reading(case: Case, state: SessionState, turn: Turn) -> Reading:
    text = redact(turn.comment.body)
    if turn.kind == "delegation":
        return Reading((Start(),))
    if turn.kind == "mention":
        return read_mention(case, text)
    return read_message(case, text, was_asked=state.following and isinstance(waiting(case.history), Asked))


def _stop(facts: Facts, plan: Plan, state: SessionState, turn: Turn) -> str:
    """The session always stops. Its debate does too, if this person may cancel it."""
    has_debate = state.following and (running(plan.case.history) or isinstance(waiting(plan.case.history), Asked))
    state.following, state.shown = False, []
    if has_debate:
        comment = turn.comment.model_copy(update={"body": wording.PRESSED_STOP})
        take_reading(facts, plan, comment, Reading((Keyword.CANCEL,)))
        _take_notices(plan, comment.id)
    reply = reply_in(plan.case.history, turn.comment.id)
    return wording.stop_refused(reply.refused) if reply and reply.refused else wording.STOPPED


def _take_notices(plan: Plan, comment_id: str) -> list[str]:
    """Keeps for the session what would have been said in the thread."""
    desk = plan.case.desk
    said = [notice.body for notice in desk.outbox if notice.under == comment_id]
    desk.outbox = [notice for notice in desk.outbox if notice.under != comment_id]
    return said
