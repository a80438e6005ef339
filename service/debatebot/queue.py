"""The two RQ queues: one for work that calls a model, and one for replies, so that they never wait behind it."""

from datetime import timedelta

from redis import Redis
from rq import Queue, Retry
from rq.exceptions import DuplicateJobError, InvalidJobOperation
from rq.job import Job, JobStatus
from rq.serializers import JSONSerializer

from debatebot.core.subject import SubjectRef
from debatebot.trackers.base import Event

DEBATES = "debates"
RECONCILE = "reconcile"

# By name, so that the receiver never imports the workers.
_ENTRY = "debatebot_workers.jobs.entry"
_KEEP_FAILURES = 7 * 86_400


class Queues:
    def __init__(self, redis: Redis) -> None:
        self.debates = Queue(DEBATES, connection=redis, serializer=JSONSerializer)
        self.reconciles = Queue(RECONCILE, connection=redis, serializer=JSONSerializer)

    def reconcile(self, event: Event) -> None:
        """Returns once Redis has the job."""
        self.reconciles.enqueue_call(
            f"{_ENTRY}.reconcile",
            args=(event.model_dump(mode="json", exclude_defaults=True),),
            description=f"reconcile {event.subject.key}",
            timeout=300,
            retry=Retry(max=10, interval=[0, 2, 10, 30, 60, 300, 900, 1800, 3600]),
            result_ttl=0,
            failure_ttl=_KEEP_FAILURES,
        )

    def promises(self, ref: SubjectRef, key: str, delay_seconds: int) -> None:
        self.debates.enqueue_in(
            timedelta(seconds=delay_seconds),
            f"{_ENTRY}.promises",
            args=(ref.model_dump(), key),
            description=f"promises {ref.key}",
            job_timeout=1800,
            retry=Retry(max=4, interval=[0, 5, 30, 120]),
            result_ttl=0,
            failure_ttl=_KEEP_FAILURES,
        )

    def debate(self, ref: SubjectRef, debate_id: str, seconds: int) -> bool:
        """Queues a debate unless it is queued already. False if its job has used up its retries."""
        job_id = f"debate-{debate_id}"
        try:
            self.debates.enqueue_call(
                f"{_ENTRY}.debate",
                args=(ref.model_dump(), debate_id),
                description=f"debate {ref.key}",
                job_id=job_id,
                unique=True,
                timeout=seconds + 120,  # the job keeps its own time, and says so; this is the backstop
                retry=Retry(max=6, interval=[0, 0, 5, 30, 120]),
                result_ttl=0,
                failure_ttl=_KEEP_FAILURES,
            )
        except DuplicateJobError:
            try:
                status = Job(job_id, connection=self.debates.connection).get_status()
            except InvalidJobOperation:  # it finished just now
                return True
            return status not in (JobStatus.FAILED, JobStatus.STOPPED, JobStatus.CANCELED)
        return True
