"""Keeps a debated pull request reviewed: notes each push, and asks for its review."""

from debatebot.core.base import digest
from debatebot.core.comments import answers
from debatebot.core.comments import reviews as wording
from debatebot.core.gate import Status
from debatebot.core.history import (
    Completed,
    History,
    Pushed,
    Replied,
    Requested,
    ReviewFailed,
    ReviewRequested,
    entries,
    last,
)
from debatebot.core.reviews import unfinished_review, unreviewed
from debatebot.core.rulings import Refused
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import PullCommits
from debatebot_workers.jobs.reconcile.plan import Plan, QueueReview

_MOST_COMMITS = 20


def follow_pushes(facts: Facts, plan: Plan) -> None:
    """Call it before replies are taken, so that none is told of an open gate that a push has shut."""
    case, pull = plan.case, facts.pull
    if not (pull and pull.open and last(case.history, Requested)):
        return
    known = last(case.history, Pushed)
    if known is None or (known.head, known.base) != (pull.head, pull.base_branch):
        are_named = (known or case.record) and case.policy.on_change != "review"
        commits = facts.get(PullCommits())[-_MOST_COMMITS:] if are_named else ()
        plan.add(Pushed(at=facts.snapshot.updated_at, head=pull.head, base=pull.base_branch, commits=commits))
    overtaken = unfinished_review(case.history)
    is_due = case.gate.unreviewed or isinstance(overtaken, ReviewRequested)
    if is_due and not (_was_asked_for(case.history) or facts.policy_fault):
        _request(facts, plan)


def keep_review_queued(facts: Facts, plan: Plan) -> None:
    follow_pushes(facts, plan)  # a reply may have asked for the first debate, or taken a skip back
    case = plan.case
    if request := case.gate.review:
        if facts.snapshot.closed:
            plan.add(ReviewFailed(at=facts.now, review_id=request.review_id, cause="The pull request was closed."))
        elif request.review_id == facts.abandoned_debate:
            plan.add(ReviewFailed(at=facts.now, review_id=request.review_id, cause=answers.JOB_ABANDONED))
        else:
            plan.effects.append(QueueReview(request.review_id, 0 if request.by else facts.limits.push_quiet_seconds))
    end = unfinished_review(case.history)
    is_news = isinstance(end, ReviewFailed) and not (end.by or facts.snapshot.closed) and case.gate.unreviewed
    if end and is_news and (key := f"review failed:{end.review_id}") not in case.desk.posts:
        plan.say(key, answers.gate_summary(case.gate, case.history))


def check_review(facts: Facts) -> None:
    """Raises Refused where `/debate review` can't apply."""
    if not (facts.pull and facts.pull.open):
        raise Refused("Only an open pull request has pushes to review. `/debate` debates this as a whole.")


def ask_for_review(facts: Facts, plan: Plan, reply: Replied) -> str | None:
    """`/debate review`. Returns the answer, if it needs one."""
    case = plan.case
    if any(it.comment_id == reply.comment_id for it in entries(case.history, ReviewRequested)):
        return None  # an edit of the comment that asked
    if case.gate.status in (Status.RUNNING, Status.WAITING):
        return wording.ALREADY_REVIEWING if case.gate.review else answers.gate_summary(case.gate, case.history)
    if not unreviewed(case.record, case.history):
        return wording.NOTHING_NEW
    _request(facts, plan, reply)
    return None


def _was_asked_for(history: History) -> bool:
    """Whether a review was requested since the last push or debate. A failed one counts, so it never retries itself."""
    turns = (it for it in reversed(history) if isinstance(it, ReviewRequested | Pushed | Completed))
    return isinstance(next(turns, None), ReviewRequested)


def _request(facts: Facts, plan: Plan, reply: Replied | None = None) -> None:
    if now := last(plan.case.history, Pushed):
        plan.add(
            ReviewRequested(
                at=reply.at if reply else now.at,
                review_id=digest(facts.seed, str(len(plan.case.history)))[:12],
                head=now.head,
                base=now.base,
                by=reply.by if reply else None,
                comment_id=reply.comment_id if reply else None,
            )
        )
