"""Replies that the grammar can't settle alone. A model reads each in a job of its own, and we act on the result.

A command among other words is recorded unless they take it back. Words with no command are sorted: a decision is
proposed, a question is answered, and talk is left alone.
"""

from collections.abc import Sequence

from debatebot.core.commands import AgreeAll, Ask, Choose, Command, Decide, Reopen, may_open_gate, waits_with_decisions
from debatebot.core.comments import answers
from debatebot.core.comments import proposals as wording
from debatebot.core.history import JobFailed, JobResult, Replied, Sorted
from debatebot.core.proposals import Referral
from debatebot.core.replies import parse_reply
from debatebot.core.rulings import Refused
from debatebot_workers.jobs.reconcile.decide.authority import objection, objection_to_reply
from debatebot_workers.jobs.reconcile.decide.proposals import pinned, propose
from debatebot_workers.jobs.reconcile.decide.replies import refuse, take_reply, version
from debatebot_workers.jobs.reconcile.decide.short_jobs import await_result, is_before_the_upgrade, over_the_limit
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.plan import Plan

LONGEST_KEPT = 4000  # characters of a reply that are stored, and so the most that a model reads


def refer_for_check(facts: Facts, plan: Plan, reply: Replied, commands: Sequence[Command]) -> None:
    """What needn't wait, such as `reopen`, is done at once. A reply that will be refused needs no model."""
    case = plan.case
    try:
        exact = () if objection_to_reply(facts, case, reply.by, commands) else pinned(facts, case, reply, commands)
    except Refused:
        exact = ()
    if not any(map(may_open_gate, exact)):
        take_reply(facts, plan, reply, commands)
        return
    # Even with no commands, this keeps its place among the replies, and takes back what an earlier version decided.
    take_reply(facts, plan, reply, [command for command in commands if not waits_with_decisions(command)])
    referral = Referral(key=version(reply), at=facts.now, reply=reply, commands=exact)
    if len(reply.text) >= LONGEST_KEPT:
        _fall_back(facts, plan, referral, "The comment is too long.")
    elif not _may_ask_a_model(facts, plan, reply):
        _fall_back(facts, plan, referral, "")
    else:
        _refer(facts, plan, referral)


def refer_for_sorting(facts: Facts, plan: Plan, reply: Replied, thread_row: str | None) -> None:
    if _may_ask_a_model(facts, plan, reply):
        _refer(facts, plan, Referral(key=version(reply), at=facts.now, reply=reply, thread_row=thread_row))


def _may_ask_a_model(facts: Facts, plan: Plan, reply: Replied) -> bool:
    is_old = is_before_the_upgrade(facts, reply)
    return not (is_old or objection(facts, reply.by, "decide", plan.case.policy.deciders))


def _refer(facts: Facts, plan: Plan, referral: Referral) -> None:
    if cause := over_the_limit(facts, referral.reply, referral.key):
        _fall_back(facts, plan, referral, cause)
    else:
        plan.case.desk.referrals.append(referral)


def settle_referrals(facts: Facts, plan: Plan) -> list[Replied]:
    """Acts on each person's referrals in the order of writing. Returns the replies that are now dealt with."""
    desk, settled, behind = plan.case.desk, list[Replied](), set[str]()
    for referral in [*desk.referrals]:
        if (result := await_result(facts, plan, "sort_reply", referral.key, referral.at)) is None:
            behind.add(referral.reply.by.id)
        elif referral.reply.by.id not in behind:
            desk.referrals.remove(referral)
            _settle(facts, plan, referral, result)
            settled.append(referral.reply)
    return settled


def _settle(facts: Facts, plan: Plan, referral: Referral, result: JobResult) -> None:
    reply, case = referral.reply, plan.case
    match result, bool(referral.commands):
        case Sorted(verdict="stands"), True:
            take_reply(facts, plan, reply, referral.commands)
        case Sorted(verdict="taken back"), True:
            plan.add(reply.model_copy(update={"refused": wording.TAKEN_BACK}))
            body = f"{wording.taken_back(referral.commands)}\n\n{answers.gate_summary(case.gate, case.history)}"
            plan.say(f"refusal:{referral.key}", body, under=reply.comment_id)
        case Sorted(verdict="decision", text=text), False if commands := _row_commands(text):
            propose(facts, plan, reply, commands, wording.UNDERSTOOD)
        case Sorted(verdict="question", text=row), False:
            is_known = case.record and any(it.id == row for it in case.record.rows)
            take_reply(facts, plan, reply, [Ask(reply.text, row if is_known else referral.thread_row)])
        case Sorted(verdict="talk"), False:
            pass
        case JobFailed(cause=cause), _:
            _fall_back(facts, plan, referral, cause)
        case _:
            _fall_back(facts, plan, referral, "")


def _row_commands(text: str) -> list[Command]:
    """A model's lines, as the exact grammar reads them. Empty unless each is a decision on rows."""
    commands: list[Command] = []
    for line in filter(str.strip, text.splitlines()):
        read = parse_reply(line)
        if not (
            read and isinstance(read, tuple) and all(isinstance(it, AgreeAll | Decide | Choose | Reopen) for it in read)
        ):
            return []
        commands += read
    return commands


def _fall_back(facts: Facts, plan: Plan, referral: Referral, cause: str) -> None:
    """With no word from a model, the person is asked."""
    if referral.commands:
        propose(facts, plan, referral.reply, referral.commands, wording.unchecked(cause))
    else:
        refuse(plan, referral.reply, wording.unread(cause))
