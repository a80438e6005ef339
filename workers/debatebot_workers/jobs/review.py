"""The job that reviews a push. Like a debate's, it may run twice, and it never writes to the tracker."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from debatebot.core.automatic import automatic_account
from debatebot.core.base import DebatebotError
from debatebot.core.case import Case
from debatebot.core.comments import answers
from debatebot.core.comments.proposals import over_the_limit
from debatebot.core.decisions import standing_decisions
from debatebot.core.evidence import Repository
from debatebot.core.history import Requested, Reviewed, ReviewFailed, ReviewRequested
from debatebot.core.record import Fix, Record
from debatebot.core.reviews import reviewed_tip, standing_fixes
from debatebot.core.subject import SubjectRef
from debatebot.store import Scratch
from debatebot.trackers.base import Event
from debatebot_workers.debate.review import ReviewOrder, hold_review
from debatebot_workers.jobs.failures import cause_of
from debatebot_workers.jobs.long_job import run_while_wanted
from debatebot_workers.jobs.orders import find_repositories, write_order
from debatebot_workers.jobs.services import Services
from debatebot_workers.protocols.panel.push import Standing
from debatebot_workers.spend import claim_debate


def run_review(ref: SubjectRef, review_id: str, services: Services) -> None:
    with services.store.lease(f"debate:{review_id}", wait_seconds=None):
        _Review(ref, review_id, services).to_the_end()
    services.queues.reconcile(Event(subject=ref))


@dataclass(frozen=True)
class _Review:
    ref: SubjectRef
    review_id: str
    services: Services

    @property
    def scratch(self) -> Scratch:
        """Shared by a subject's reviews, so that one which is asked for again pays for no answer twice."""
        return self.services.store.scratch(self.ref).part("review")

    def to_the_end(self) -> None:
        """It reviews the commit that was asked about. One that a push has overtaken stops, and adds nothing."""
        case = self._still_wanted()
        if not (case and case.record and (request := case.gate.review)):
            return
        try:
            order, repository = self._prepare(case, case.record, request)
            count = partial(self._count, case, request)
            settings = self.services.settings
            work = partial(hold_review, order, case.record, repository, settings=settings, before_spending=count)
            automatic = request.by is None
            result = asyncio.run(
                run_while_wanted(
                    work,
                    self._still_wanted,
                    self.ref,
                    self.review_id,
                    self.scratch,
                    self.services,
                    kind="push review",
                    automatic=automatic,
                )
            )
        except Exception as error:  # noqa: BLE001 - cause_of logs it or raises it
            cause = cause_of(error, f"Review {self.review_id}")
            self._conclude(ReviewFailed(at=datetime.now(UTC), review_id=self.review_id, cause=cause))
        else:
            if result:
                self._conclude(result[1], result[0])

    def _still_wanted(self) -> Case | None:
        case = self.services.store.load(self.ref)
        request = case and case.gate.review
        return case if request and request.review_id == self.review_id else None

    def _prepare(self, case: Case, record: Record, request: ReviewRequested) -> tuple[ReviewOrder, Repository]:
        with self.services.clients() as clients:
            snapshot = clients.tracker(self.ref.tracker).read(self.ref.id)
            if snapshot is None or snapshot.closed:
                raise DebatebotError("The pull request was closed, or the bot can no longer see it.")
            code = find_repositories(snapshot, clients, self.services.settings)
            if saved := self.scratch.get(f"order:{self.review_id}"):
                order = ReviewOrder.model_validate_json(saved)
            else:
                as_debate = Requested(at=request.at, debate_id=self.review_id, protocol=record.protocol)
                plain = write_order(as_debate, snapshot, case, code, clients, self.services)
                order = ReviewOrder(**dict(plain), standings=tuple(standings(case, record)))
                self.scratch[f"order:{self.review_id}"] = order.model_dump_json()
        pinned = {"commit": request.head, "base": request.base, "since": reviewed_tip(record, case.history)}
        return order, code.repositories[0].model_copy(update=pinned)

    def _count(self, case: Case, request: ReviewRequested) -> None:
        """Toward the hourly limit. Only now is it known to cost anything."""
        most = self.services.settings.config.limits.debates_per_person_per_hour
        account = request.by.id if request.by else automatic_account(case.subject)
        if free_at := claim_debate(self.services.store.redis, f"{self.ref.tracker}:{account}", self.review_id, most):
            raise DebatebotError(
                over_the_limit(most, free_at) if request.by else answers.automatic_limit(most, free_at)
            )

    def _conclude(self, end: Reviewed | ReviewFailed, record: Record | None = None) -> None:
        with self.services.store.lease(self.ref.key, wait_seconds=None) as lease:
            if not (case := self._still_wanted()):
                return
            case.history.append(end)
            if record:
                case.records[-1] = record
            self.services.store.save(case, lease)
            if record:
                self.scratch.clear()


def standings(case: Case, record: Record) -> Iterator[Standing]:
    """With the rows that a debate found resolved in the code, since a push can take those fixes out too."""
    decided, fixes = standing_decisions(case.history), standing_fixes(record, case.history)
    rows = {row.id: row.model_copy(update={"fixed": fixes.get(row.id)}) for row in record.rows}
    known = {row.id: row for it in case.records for row in it.rows}
    for earlier in case.records:
        for it in (it for it in earlier.resolved if it.evidence.path and it.id not in rows):
            fix = Fix(commit=earlier.pins[0].commit, evidence=it.evidence, offered=True)
            rows[it.id] = known[it.id].model_copy(update={"fixed": fix})
    for row in rows.values():
        ruling = decided[row.id].ruling if row.id in decided else None
        yield (
            Standing(row=row, decision=ruling.decision, reason=ruling.reason)
            if ruling and not ruling.lacks
            else Standing(row=row)
        )
