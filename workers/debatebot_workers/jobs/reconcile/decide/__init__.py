"""Step 2: works out what the facts mean. It is pure: no tracker, no Redis, no model and no clock.

A reply passes through `comments` (is it new, and whose?), `core.replies` (which commands?), `replies` (may they, and
what is the answer?) and `core.rulings` (what becomes of each row?). One that needs a model goes by way of
`referrals`, and perhaps `proposals`. A question goes by way of `questions` and `short_jobs`.
"""

from typing import Any

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.comments import answers
from debatebot.core.history import Changed, Completed, Failed, Lost, Requested, last, running
from debatebot.core.labels import is_gate_label
from debatebot.core.markdown import inline
from debatebot.core.replies import is_signed
from debatebot_workers.jobs.reconcile.decide.authority import member
from debatebot_workers.jobs.reconcile.decide.comments import changed_comments, take_comment, take_deletions
from debatebot_workers.jobs.reconcile.decide.follow_ups import plan_sub_issues
from debatebot_workers.jobs.reconcile.decide.holds import note_holds
from debatebot_workers.jobs.reconcile.decide.promises import plan_promise_check
from debatebot_workers.jobs.reconcile.decide.referrals import settle_referrals
from debatebot_workers.jobs.reconcile.decide.requests import take_requests
from debatebot_workers.jobs.reconcile.decide.reviews import follow_pushes, keep_review_queued
from debatebot_workers.jobs.reconcile.decide.sessions import answer_in_sessions, new_turns, take_turn
from debatebot_workers.jobs.reconcile.decide.short_jobs import settle_short_jobs
from debatebot_workers.jobs.reconcile.decide.workflow import hold_workflow
from debatebot_workers.jobs.reconcile.facts import Facts, Unknown
from debatebot_workers.jobs.reconcile.needs import Need
from debatebot_workers.jobs.reconcile.plan import Plan, QueueDebate


def decide(facts: Facts, case: Case) -> Plan | Need[Any]:
    """The plan, or else the first thing that it needs and the facts lack. `case` is left as it is."""
    plan = Plan(case)
    try:
        _notice_lost_record(facts, plan)
        plan.add(*facts.links.new)
        follow_pushes(facts, plan)
        _take_messages(facts, plan)
        take_requests(facts, plan)
        _notice_revision(facts, plan)
        _report_faults(facts, plan)
        plan_sub_issues(plan)
        _keep_debate_queued(facts, plan)
        keep_review_queued(facts, plan)
        plan_promise_check(facts, plan)
        note_holds(facts, plan)
        hold_workflow(facts, plan)
    except Unknown as unknown:
        return unknown.need
    return plan


def _notice_lost_record(facts: Facts, plan: Plan) -> None:
    """If the thread shows a debate but nothing is stored, shuts the gate. Earlier comments count as read."""
    if facts.is_stored:
        return
    comments = facts.snapshot.comments
    ours = [n for n, it in enumerate(comments) if is_signed(it.body) and (it.author.is_bot or member(facts, it.author))]
    if ours:
        plan.case.desk.seen = {comment.id: digest(comment.body) for comment in comments[: ours[-1] + 1]}
    if ours or any(map(is_gate_label, facts.snapshot.labels)):
        plan.add(Lost(at=facts.snapshot.updated_at))


def _take_messages(facts: Facts, plan: Plan) -> None:
    """Takes them in the order of writing. One that is both a turn and a comment is taken as the turn."""
    turns = new_turns(facts, plan)
    take_deletions(facts, plan)
    in_sessions = [(turn.comment, (session_id, turn)) for session_id, turn in turns]
    in_thread = [(comment, None) for comment in changed_comments(facts, plan.case)]
    for comment, in_session in sorted([*in_sessions, *in_thread], key=lambda it: it[0].edited_at or it[0].created_at):
        if in_session:
            take_turn(facts, plan, *in_session)
        else:
            take_comment(facts, plan, comment)
    settled = [*settle_referrals(facts, plan), *settle_short_jobs(facts, plan)]
    for comment_id in dict.fromkeys(reply.comment_id for reply in settled):
        answer_in_sessions(plan, comment_id)


def _notice_revision(facts: Facts, plan: Plan) -> None:
    history, revision, documents = plan.case.history, facts.snapshot.subject.revision, facts.snapshot.documents_revision
    known, debated = last(history, Changed), last(history, Completed)
    documents_count = running(history) or (debated and debated.documents)  # an older release's debate read none
    is_known = known and known.revision == revision and (known.documents == documents or not documents_count)
    if last(history, Requested) and not is_known:
        plan.add(Changed(at=facts.snapshot.updated_at, revision=revision, documents=documents))


def _report_faults(facts: Facts, plan: Plan) -> None:
    case = plan.case
    if facts.policy_fault and case.record and not facts.pull:  # a pull request's check says it
        plan.say(f"policy:{digest(facts.policy_fault)}", inline(answers.policy_fault(facts.policy_fault)))
    if case.history and isinstance(case.history[-1], Lost):  # if a reply had followed, its answer would say this
        plan.say("lost", answers.gate_summary(case.gate, case.history))


def _keep_debate_queued(facts: Facts, plan: Plan) -> None:
    request = running(plan.case.history)
    if request and request.debate_id == facts.abandoned_debate:
        plan.add(Failed(at=facts.now, debate_id=request.debate_id, cause=answers.JOB_ABANDONED))
    elif request:
        plan.effects.append(QueueDebate(request.debate_id))
