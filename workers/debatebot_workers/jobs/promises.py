"""Which agreed rows a pull request should now have dealt with, and what is known of them."""

from dataclasses import dataclass

from debatebot.core.base import Frozen, digest
from debatebot.core.decisions import agreed_rows
from debatebot.core.history import Checked, Promise, entries
from debatebot.core.record import Row
from debatebot.core.subject import IssueLink, SubjectRef
from debatebot_workers.jobs.visit import Visit

DUE = "promises due"  # its name in the pull request's scratch


class Owed(Frozen):
    subject: SubjectRef
    name: str  # C1, or ENG-42 C1
    row: Row


class Due(Frozen):
    """All that the checking job needs."""

    pull: IssueLink
    repository: str
    commit: str
    ref: str | None
    base: str | None
    owed: tuple[Owed, ...]

    @property
    def key(self) -> str:
        return digest(self.commit, self.base or "", *(f"{it.name} {it.row.title}" for it in self.owed))


@dataclass(frozen=True)
class Standing:
    owed: Owed
    promise: Promise | None  # None while the check is still to come


def promise_standings(visit: Visit) -> list[Standing]:
    """On the commit that was debated nothing can have been addressed yet, which takes no model to say."""
    unpushed = [
        Standing(it, Promise(subject=it.subject, row=it.row.id, status="not addressed", remark="Nothing was pushed."))
        for it in _own(visit)
        if not _was_pushed(visit, it.row)
    ]
    due = _due(visit)
    checked = due and _result(visit, due)
    found = {(it.subject, it.row): it for it in checked.promises} if checked else {}
    return [*unpushed, *(Standing(it, found.get((it.subject, it.row.id))) for it in (due.owed if due else ()))]


def schedule_promise_check(visit: Visit) -> None:
    """The job waits, and does nothing if another has been scheduled meanwhile: a burst of pushes costs one call."""
    due, services, ref = _due(visit), visit.services, visit.snapshot.subject.ref
    scratch = services.store.scratch(ref)
    result = due and _result(visit, due)
    a_person_acted = visit.event.actor is not None and not visit.event.actor.is_bot
    if due is None or (result and not result.failed):
        scratch.discard([DUE] if visit.pull else [])
    elif (not result or a_person_acted) and scratch.get(DUE) != due.model_dump_json():
        services.queues.promises(ref, due.key, services.settings.config.limits.push_quiet_seconds)
        scratch[DUE] = due.model_dump_json()


def _result(visit: Visit, due: Due) -> Checked | None:
    return next((it for it in reversed(entries(visit.history, Checked)) if it.key == due.key), None)


def _due(visit: Visit) -> Due | None:
    subject, code = visit.snapshot.subject, visit.snapshot.repository
    owed = (*(it for it in _own(visit) if _was_pushed(visit, it.row)), *_linked(visit))
    if not (owed and code and subject.head) or visit.links_fault:
        return None
    pull = IssueLink(name=subject.name, url=subject.url)
    return Due(pull=pull, repository=code.name, commit=subject.head, ref=code.ref, base=code.base, owed=owed)


def _applies(visit: Visit) -> bool:
    return bool(visit.pull and visit.pull.open and visit.policy.promises != "off")


def _was_pushed(visit: Visit, row: Row) -> bool:
    """Since the row was first raised: a later debate may have carried it on to the commit that mends it."""
    first = next(record for record in visit.case.records if any(it.id == row.id for it in record.rows))
    return first.subject is not None and first.subject.head != visit.snapshot.subject.head


def _own(visit: Visit) -> list[Owed]:
    rows = agreed_rows(visit.case.record, visit.history) if _applies(visit) else []
    return [Owed(subject=visit.snapshot.subject.ref, name=row.id, row=row) for row in rows]


def _linked(visit: Visit) -> list[Owed]:
    """A linked issue's text may not go to the model on behalf of a public pull request."""
    if visit.snapshot.subject.public or not _applies(visit):
        return []
    return [
        Owed(subject=issue.case.subject.ref, name=f"{issue.link.name} {row.id}", row=row)
        for issue in visit.linked
        if issue.case
        for row in agreed_rows(issue.case.record, issue.case.history)
    ]
