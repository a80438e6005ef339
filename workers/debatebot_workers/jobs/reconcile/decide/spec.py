"""`/debate brief`, `revise` and `apply`. Only the latest revision that people were shown can be written."""

from collections.abc import Callable

from debatebot.core.base import digest
from debatebot.core.brief import write_brief
from debatebot.core.case import Case, ShortJob
from debatebot.core.commands import Keyword
from debatebot.core.comments import revision as wording
from debatebot.core.comments.brief import brief_elsewhere, brief_pieces
from debatebot.core.comments.layout import Piece
from debatebot.core.history import Applied, Replied, Revised, result_of
from debatebot.core.markdown import inline
from debatebot.core.spec import (
    CannotRevise,
    check_current,
    check_revisable,
    is_applied,
    why_nothing_to_revise,
)
from debatebot_workers.jobs.reconcile.decide.short_jobs import REVISE, result_key, start_short_job
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import Rewritten, WrittenDescription
from debatebot_workers.jobs.reconcile.plan import Plan


def take_brief(facts: Facts, plan: Plan, reply: Replied) -> None:
    """A linked issue is only named, as this thread's readers may not be its own."""
    case = plan.case
    content = [
        *brief_pieces(write_brief(case.subject, case.record, case.history, case.policy)),
        *(Piece(f"**It is still held.** {hold.detail}") for hold in case.gate.holds if not hold.url),
        *(brief_elsewhere(it.link) for it in facts.links.issues if it.case and it.case.record),
    ]
    key = f"brief:{digest(reply.comment_id, reply.at.isoformat())}"
    plan.say_at_length(key, content, facts.dialect, reply.comment_id)


def take_revise(facts: Facts, plan: Plan, reply: Replied) -> str | None:
    """Returns what to say now, if no revision will come."""
    case = plan.case
    try:
        record = check_revisable(case.record, case.history)
    except CannotRevise as cause:
        return wording.unrevised(str(cause))
    if why := why_nothing_to_revise(record, case.history):
        return inline(why)
    if _is_being_revised(case):
        return "A revision is already on its way."
    key = digest(REVISE, reply.comment_id, reply.at.isoformat())
    job = ShortJob(name=REVISE, key=key, at=facts.now, reply=reply, debate_id=record.debate_id)
    refusal = start_short_job(facts, plan, job)
    return wording.unrevised(refusal) if refusal else None


def take_apply(facts: Facts, plan: Plan, reply: Replied) -> str | None:
    """Returns what to say, if nothing is written."""
    try:
        revised = _shown(facts, plan.case, reply)
    except CannotRevise as cause:
        return wording.unwritten(str(cause))
    outcome = facts.get(WrittenDescription(revised.key, revised))
    if not isinstance(outcome, Rewritten):
        return wording.unwritten(outcome)
    plan.add(Applied(at=reply.at, key=revised.key, by=reply.by, before=outcome.before, after=outcome.after))
    plan.say_at_length(f"applied:{revised.key}", wording.written(revised.revision), facts.dialect, reply.comment_id)
    return None


FOR_BUILDING: dict[Keyword, Callable[[Facts, Plan, Replied], str | None]] = {
    Keyword.BRIEF: take_brief,
    Keyword.REVISE: take_revise,
    Keyword.APPLY: take_apply,
}


def _shown(facts: Facts, case: Case, reply: Replied) -> Revised:
    """The revision that the reply's author could have read, if it can still be written. Raises CannotRevise."""
    record, key = check_revisable(case.record, case.history), case.desk.revision or ""
    post, unsent = case.desk.posts.get(result_key(key)), any(result_key(key) in it.key for it in case.desk.outbox)
    comment = facts.snapshot.comment(post.comment_id) if post else None
    if _is_being_revised(case) or unsent or (comment and reply.written_at < comment.created_at):
        raise CannotRevise("This was written before the latest revision was shown. Read it, then say this again.")
    revised = result_of(case.history, key)
    if not (isinstance(revised, Revised) and revised.revision.edits):
        raise CannotRevise("No revision is waiting. `/debate revise` proposes one.")
    if is_applied(case.history, key):
        raise CannotRevise("That revision has been written already.")
    try:
        check_current(revised.revision, record, case.history)
    except CannotRevise as cause:
        raise CannotRevise(f"{cause} {wording.AGAIN}") from cause
    return revised


def _is_being_revised(case: Case) -> bool:
    return any(job.name == REVISE for job in case.desk.short_jobs)
