"""Which agreed rows a pull request should now have dealt with, and what is known of them."""

from dataclasses import dataclass

from debatebot.core.case import Case
from debatebot.core.history import Checked, Promise, entries
from debatebot.core.promises import Due, Owed, owed_by
from debatebot.core.record import Row
from debatebot.core.subject import IssueLink
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.plan import DropPromiseCheck, Plan, QueuePromiseCheck


@dataclass(frozen=True)
class Standing:
    owed: Owed
    promise: Promise | None  # None while the check is still to come


def promise_standings(facts: Facts, case: Case) -> list[Standing]:
    """Until something is pushed a row is not addressed, and no model is asked."""
    unpushed = [
        Standing(it, Promise(subject=it.subject, row=it.row.id, status="not addressed", remark="Nothing was pushed."))
        for it in _own(facts, case)
        if not _was_pushed(facts, case, it.row)
    ]
    due = _due(facts, case)
    checked = due and _result(case, due)
    found = {(it.subject, it.row): it for it in checked.promises} if checked else {}
    return [*unpushed, *(Standing(it, found.get((it.subject, it.row.id))) for it in (due.owed if due else ()))]


def plan_promise_check(facts: Facts, plan: Plan) -> None:
    """A check that failed is tried again only when a person has done something."""
    due = _due(facts, plan.case)
    result = due and _result(plan.case, due)
    a_person_acted = facts.event.actor is not None and not facts.event.actor.is_bot
    if due is None or (result and not result.failed):
        if facts.pull:
            plan.effects.append(DropPromiseCheck())
    elif not result or a_person_acted:
        plan.effects.append(QueuePromiseCheck(due))


def _result(case: Case, due: Due) -> Checked | None:
    return next((it for it in reversed(entries(case.history, Checked)) if it.key == due.key), None)


def _due(facts: Facts, case: Case) -> Due | None:
    subject, code = facts.snapshot.subject, facts.snapshot.repository
    owed = (*(it for it in _own(facts, case) if _was_pushed(facts, case, it.row)), *_linked(facts, case))
    if not (owed and code and subject.head) or facts.links.fault:
        return None
    pull = IssueLink(name=subject.name, url=subject.url)
    return Due(pull=pull, repository=code.name, commit=subject.head, ref=code.ref, base=code.base, owed=owed)


def _applies(facts: Facts, case: Case) -> bool:
    return bool(facts.pull and facts.pull.open and case.policy.promises != "off")


def _was_pushed(facts: Facts, case: Case, row: Row) -> bool:
    """Since the row was first raised, not since the latest debate, which may be of the commit that mends it."""
    first = next(record for record in case.records if any(it.id == row.id for it in record.rows))
    row = next(it for it in first.rows if it.id == row.id)
    return first.subject is not None and (row.commit or first.subject.head) != facts.snapshot.subject.head


def _own(facts: Facts, case: Case) -> list[Owed]:
    return owed_by(facts.snapshot.subject.ref, case.record, case.history) if _applies(facts, case) else []


def _linked(facts: Facts, case: Case) -> list[Owed]:
    """A linked issue's text may not go to the model on behalf of a public pull request."""
    if facts.snapshot.subject.public or not _applies(facts, case):
        return []
    return [
        owed.model_copy(update={"confidential": issue.confidential})
        for issue in facts.links.issues
        if issue.case
        for owed in owed_by(issue.case.subject.ref, issue.case.record, issue.case.history, issue.link.name)
    ]
