"""Carries out one reply: all of it, or none of it with an answer that says why."""

from collections.abc import Sequence

from debatebot.core.base import digest
from debatebot.core.commands import Answer, Command, Decide, Decision, Keyword, Skip, Start, Unclear
from debatebot.core.comments import answers
from debatebot.core.history import Asked, Cancelled, Replied, Requested, entries, last, running, waiting
from debatebot.core.rulings import Refused, RowCommand, check_author, rule
from debatebot.core.subject import IssueLink
from debatebot_workers.jobs.approvals import agreed_by, carry_out
from debatebot_workers.jobs.follow_ups import file_follow_ups
from debatebot_workers.jobs.holds import status_of_holds
from debatebot_workers.jobs.requests import request_debate
from debatebot_workers.jobs.visit import Visit

_APPROVALS = (Keyword.APPROVE, Keyword.ACCEPT)


class _NotAllowed(Refused):
    pass


def obey(visit: Visit, reply: Replied, commands: Sequence[Command] | Unclear) -> None:
    before, said = visit.gate, []
    try:
        _check_authority(visit, reply, commands)
        if isinstance(commands, Unclear):
            raise Refused(commands.cause)
        reply = _decide(visit, reply, commands)
    except Refused as refusal:
        _refuse(visit, reply, refusal)
        if visit.gate.status is not before.status:  # it was an edit, and the earlier version no longer counts
            said.append(answers.gate_summary(visit.gate, visit.history))
    else:
        visit.history.append(reply)
        said = [answer for command in commands if (answer := _carry_out(visit, reply, command))]
        started = any(isinstance(command, Start | Answer) for command in commands)  # the progress comment says so
        if answer := answers.after_reply(reply.rulings, visit.gate if started else before, visit.gate, visit.history):
            said += [answer, *status_of_holds(visit)]
        if commands:
            visit.case.desk.to_acknowledge.append(reply.comment_id)
    if said:
        visit.say(f"answer:{_version(reply)}", "\n\n".join(dict.fromkeys(said)), under=reply.comment_id)


def _is_a_decision(command: Command) -> bool:
    return isinstance(command, RowCommand) or command in _APPROVALS


def _version(reply: Replied) -> str:
    return digest(reply.comment_id, reply.at.isoformat(), reply.text)


def _refuse(visit: Visit, reply: Replied, refusal: Refused) -> None:
    """Someone who isn't allowed is told once, or a stranger could make us fill the thread."""
    cause = str(refusal)
    told = any(it.by.id == reply.by.id and it.refused == cause for it in entries(visit.history, Replied))
    visit.history.append(reply.model_copy(update={"refused": cause}))
    if not (told and isinstance(refusal, _NotAllowed)):
        visit.say(f"refusal:{_version(reply)}", answers.refused(cause), under=reply.comment_id)


def _check_authority(visit: Visit, reply: Replied, commands: Sequence[Command] | Unclear) -> None:
    policy, request = visit.policy, running(visit.history)
    needs: list[tuple[str, Sequence[str]]] = [("start debates and decide", ())] if commands else []
    for command in () if isinstance(commands, Unclear) else commands:
        if isinstance(command, Start | Answer):
            needs.append(("start a debate", policy.starters))
        elif isinstance(command, Skip):
            needs.append(("skip a debate", policy.skippers or policy.deciders))
        elif _is_a_decision(command):
            needs.append(("decide", policy.deciders))
        elif command is Keyword.CANCEL and not (request and request.by and request.by.id == reply.by.id):
            needs.append(("cancel someone else's debate", policy.deciders))
    for act, allowed in needs:
        if objection := visit.objection_to(reply.by, act, allowed):
            raise _NotAllowed(objection)


def _decide(visit: Visit, reply: Replied, commands: Sequence[Command]) -> Replied:
    """The reply with what it decides. Raises Refused before anything has changed."""
    record, history = visit.case.record, visit.history
    skip = next((command.reason for command in commands if isinstance(command, Skip)), None)
    _check_timing(visit, reply, commands)
    if visit.policy_fault and any(map(_is_a_decision, commands)):
        raise Refused(answers.policy_fault(visit.policy_fault))
    commands = [
        Decide(Decision.AGREED, agreed_by(visit, reply, it)) if isinstance(it, Keyword) and it in _APPROVALS else it
        for it in commands
    ]
    if record is None:
        if any(isinstance(command, RowCommand) for command in commands):
            raise Refused(answers.no_rows(visit.gate, history, [it.link.name for it in visit.linked if it.open_rows]))
        return reply.model_copy(update={"skip": skip})
    rulings = rule(commands, reply, record, history, lambda reference: _find_issue(visit, reference))
    check_author(commands, reply.model_copy(update={"rulings": rulings}), record, history, visit.policy)
    return reply.model_copy(update={"rulings": file_follow_ups(visit, rulings, reply), "skip": skip})


def _check_timing(visit: Visit, reply: Replied, commands: Sequence[Command]) -> None:
    stops = any(isinstance(command, Skip) or command is Keyword.CANCEL for command in commands)
    request, has_question = last(visit.history, Requested), isinstance(waiting(visit.history), Asked)
    if stops and any(isinstance(command, Start | Answer) for command in commands):
        raise Refused("That both starts a debate and stops one. Send one command at a time.")
    if stops and request and reply.written_at < request.at:
        raise Refused("This was written before the latest debate was asked for. Say it again in a new comment.")
    if Keyword.CANCEL in commands and not (running(visit.history) or has_question):
        raise Refused("No debate is running.")
    if any(isinstance(command, Answer) for command in commands) and not has_question:
        raise Refused("No question is waiting for an answer.")


def _find_issue(visit: Visit, reference: str) -> IssueLink | None:
    subject = visit.snapshot.subject
    for tracker in (visit.tracker, *visit.clients.others(subject.ref.tracker)):
        if (found := tracker.find_issue(visit.snapshot, reference)) and found.url != subject.url:
            return found.discreet() if subject.public else found
    return None


def _carry_out(visit: Visit, reply: Replied, command: Command) -> str | None:
    match command:
        case Keyword.HELP:
            return answers.HELP
        case Keyword.STATUS:
            return "\n\n".join([answers.gate_summary(visit.gate, visit.history), *status_of_holds(visit)])
        case Keyword.APPROVE | Keyword.ACCEPT:
            return carry_out(visit, reply, command)
        case Keyword.CANCEL | Skip():
            _stop(visit, reply)
        case Start() | Answer():
            return _start(visit, reply, command)
    return None


def _stop(visit: Visit, reply: Replied) -> None:
    unfinished = running(visit.history) or waiting(visit.history)
    if isinstance(unfinished, Requested | Asked):
        visit.history.append(Cancelled(at=reply.at, debate_id=unfinished.debate_id, by=reply.by))


def _start(visit: Visit, reply: Replied, command: Start | Answer) -> str | None:
    if any(it.comment_id == reply.comment_id for it in entries(visit.history, Requested)):
        return None  # an edit of the comment that asked
    if running(visit.history):
        return answers.ALREADY_RUNNING
    asked = {"comment_id": reply.comment_id}
    if isinstance(command, Answer) and (before := last(visit.history, Requested)):
        request_debate(
            visit, reply.by, reply.at, before.protocol, focus=before.focus, clarification=command.text, **asked
        )
    elif isinstance(command, Start):
        request_debate(visit, reply.by, reply.at, command.protocol, focus=command.focus, **asked)
    return None
