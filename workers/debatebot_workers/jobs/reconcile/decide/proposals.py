"""Shows a person exact commands, and records them when that person says `yes`."""

from collections.abc import Sequence

from debatebot.core.case import Case
from debatebot.core.commands import Command, Keyword, Skip, waits_with_decisions
from debatebot.core.comments import proposals as wording
from debatebot.core.history import Replied, reply_in
from debatebot.core.proposals import ExactCommand, Proposal, as_commands
from debatebot.core.rulings import Refused
from debatebot.core.subject import Comment
from debatebot_workers.jobs.reconcile.decide.authority import objection_to_reply
from debatebot_workers.jobs.reconcile.decide.replies import gate_after, refuse, take_reply, version, with_rulings
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.plan import Plan


def pinned(facts: Facts, case: Case, reply: Replied, commands: Sequence[Command]) -> tuple[ExactCommand, ...]:
    """What the commands would do now, in a form that does the same later. Raises Refused."""
    others = [it for it in commands if isinstance(it, Skip | Keyword) and waits_with_decisions(it)]
    return (*as_commands(with_rulings(facts, case, reply, commands).rulings), *others)


def propose(facts: Facts, plan: Plan, reply: Replied, commands: Sequence[Command], lead: str) -> None:
    """It takes the place of any earlier proposal to this person."""
    case = plan.case
    case.desk.proposals.pop(reply.by.id, None)
    try:
        if objection := objection_to_reply(facts, case, reply.by, commands):
            raise Refused(objection)
        if not (exact := pinned(facts, case, reply, commands)):
            raise Refused(wording.NOTHING_NEW)
        after = gate_after(facts, case, reply, exact)
    except Refused as refusal:
        refuse(plan, reply, str(refusal))
        return
    if reply_in(case.history, reply.comment_id) != reply:
        plan.add(reply)
    key = f"proposal:{version(reply)}"
    plan.say(key, wording.proposal(lead, exact, reply.by, case.gate, after), under=reply.comment_id)
    case.desk.proposals[reply.by.id] = Proposal(
        key=key, comment_id=reply.comment_id, commands=exact, history_length=len(case.history)
    )


def take_yes(facts: Facts, plan: Plan, comment: Comment, reply: Replied) -> bool:
    """False if it is no answer to a proposal."""
    case, desk = plan.case, plan.case.desk
    nearby = [person for person, it in desk.proposals.items() if _is_beside(facts, comment, it)]
    if reply.by.id not in nearby:
        if is_anothers := any(not desk.proposals[person].has_lapsed(case.history) for person in nearby):
            _refuse_another(facts, plan, reply)
        return is_anothers
    proposal = desk.proposals[reply.by.id]
    if not _could_have_read(facts, case, comment, proposal):
        refuse(plan, reply, wording.TOO_EARLY)
        return True
    del desk.proposals[reply.by.id]
    if proposal.has_lapsed(case.history) or any(it.reply.by.id == reply.by.id for it in desk.referrals):
        plan.add(reply.model_copy(update={"refused": wording.LAPSED}))
        plan.say(f"refusal:{version(reply)}", wording.lapsed(proposal.commands), under=reply.comment_id)
    else:
        take_reply(facts, plan, reply.model_copy(update={"confirms": proposal.comment_id}), proposal.commands)
    return True


def _refuse_another(facts: Facts, plan: Plan, reply: Replied) -> None:
    """A stranger can't make us write, but their edit still takes back what the comment decided."""
    is_stranger = objection_to_reply(facts, plan.case, reply.by, [Keyword.STATUS]) is not None
    if not is_stranger or reply_in(plan.case.history, reply.comment_id):
        refuse(plan, reply, wording.NOT_YOURS, silently=is_stranger)


def _is_beside(facts: Facts, comment: Comment, proposal: Proposal) -> bool:
    """A `yes` in another thread answers something else."""
    source = facts.snapshot.comment(proposal.comment_id)
    return source is None or comment.thread_id in (None, source.thread_id or source.id)


def _could_have_read(facts: Facts, case: Case, comment: Comment, proposal: Proposal) -> bool:
    desk, thread = case.desk, [it.id for it in facts.snapshot.comments]
    unsent = [*desk.outbox, *(notice for session in desk.sessions.values() for notice in session.outbox)]
    if comment.edited_at or comment.id in desk.seen or any(it.under == proposal.comment_id for it in unsent):
        return False
    if (post := desk.posts.get(proposal.key)) is None:  # it was shown in an agent session
        return True
    shown = facts.snapshot.comment(post.comment_id)
    is_below = shown is not None and (comment.id not in thread or thread.index(shown.id) < thread.index(comment.id))
    return is_below and shown is not None and shown.created_at <= comment.created_at


def drop_proposal(plan: Plan, person_id: str) -> None:
    """This person has since written something else, so their next `yes` may be about that."""
    proposals = plan.case.desk.proposals
    if person_id in proposals:
        proposals[person_id] = proposals[person_id].model_copy(update={"dropped": True})
