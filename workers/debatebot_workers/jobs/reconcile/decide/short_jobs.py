"""Paid work that a reply asks for, such as an answer. It stays pending until its result is in the history."""

from datetime import datetime, timedelta

from debatebot.core.case import SHORT_JOB_MINUTES, ShortJob
from debatebot.core.comments import proposals, questions, revision
from debatebot.core.history import Answered, JobFailed, JobResult, Replied, Revised, result_of
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import Allowance
from debatebot_workers.jobs.reconcile.plan import Plan, QueueShortJob

REVISE = "revise_spec"
_PATIENCE = timedelta(minutes=SHORT_JOB_MINUTES + 5)  # then its job is taken for lost


def start_short_job(facts: Facts, plan: Plan, job: ShortJob) -> str | None:
    """Returns why not, in plain text. The caller has checked that its person may decide."""
    if is_before_the_upgrade(facts, job.reply):
        return "That was written before the bot was upgraded."
    if cause := over_the_limit(facts, job.reply, job.key):
        return cause
    plan.case.desk.short_jobs.append(job)
    return None


def is_before_the_upgrade(facts: Facts, reply: Replied) -> bool:
    return facts.upgraded_at is not None and reply.at < facts.upgraded_at


def over_the_limit(facts: Facts, reply: Replied, key: str) -> str | None:
    """Counts the job toward its person's hourly limit. If it doesn't fit, says so in plain text."""
    free_at = facts.get(Allowance(reply.by.id, key))
    return proposals.over_the_limit(facts.limits.debates_per_person_per_hour, free_at) if free_at else None


def await_result(facts: Facts, plan: Plan, name: str, key: str, since: datetime) -> JobResult | None:
    """The result, or None while the job may yet finish and is kept queued. `name` is its name in `jobs/entry.py`."""
    if result := result_of(plan.case.history, key):
        return result
    if key in facts.abandoned_jobs or facts.now - since >= _PATIENCE:
        return JobFailed(at=facts.now, key=key, cause="Its job was lost. The workers' log may say why.")
    plan.effects.append(QueueShortJob(name, key))
    return None


def settle_short_jobs(facts: Facts, plan: Plan) -> list[Replied]:
    """Returns the replies that now have their result."""
    desk, settled = plan.case.desk, []
    for job in [*desk.short_jobs]:
        if result := await_result(facts, plan, job.name, job.key, job.at):
            desk.short_jobs.remove(job)
            _settle(facts, plan, job, result)
            settled.append(job.reply)
    return settled


def _settle(facts: Facts, plan: Plan, job: ShortJob, result: JobResult) -> None:
    key, under = result_key(job.key), job.reply.comment_id
    match result:
        case Answered(explanation=said):
            plan.say(key, questions.answer(said), under)
        case Revised() if plan.case.record:
            plan.case.desk.revision = job.key
            plan.say_at_length(key, revision.proposal(result.revision, plan.case.record), facts.dialect, under)
        case JobFailed(cause=cause):
            plan.say(key, revision.unrevised(cause) if job.name == REVISE else questions.unanswered(cause), under)


def result_key(job_key: str) -> str:
    """Names the comment that gives a job's result."""
    return f"result:{job_key}"
