"""What keeps a pull request's check shut, or a sub-issue from starting, apart from its own debate."""

from collections.abc import Iterator

from debatebot.core.case import Case
from debatebot.core.comments import answers
from debatebot.core.gate import Status
from debatebot.core.history import Held, Hold, last
from debatebot.core.markdown import inline, link
from debatebot.core.record import Severity
from debatebot_workers.jobs.reconcile.decide.promises import promise_standings
from debatebot_workers.jobs.reconcile.facts import Facts, LinkedIssue
from debatebot_workers.jobs.reconcile.plan import Plan


def note_holds(facts: Facts, plan: Plan) -> None:
    """Puts them in the history, where the gate finds them. Call it before saying how the gate stands."""
    known, now = last(plan.case.history, Held), tuple(_holds(facts, plan.case))
    if now != (known.holds if known else ()):
        plan.add(Held(at=facts.now, holds=now))


def _holds(facts: Facts, case: Case) -> list[Hold]:
    if case.gate.status is Status.SKIPPED:
        return []
    if facts.pull is None:
        return [_own_parent(parent)] if (parent := holder(facts, case)) else []
    public = facts.snapshot.subject.public
    linked = [_linked(issue, public) for issue in facts.links.issues if issue.is_shut]
    parents = [_parent(it, it.held_by, public) for it in facts.links.issues if it.held_by and not it.is_shut]
    return [*_faults(facts), *linked, *parents, *_broken_promises(facts, case)]


def holder(facts: Facts, case: Case) -> LinkedIssue | None:
    """The issue that this sub-issue waits on. A pass or a skip of its own frees it."""
    return None if case.gate.is_cleared else facts.held_by


def held_note(issue: LinkedIssue) -> str:
    return (
        f"**Held by {link(issue.link.name, issue.link.url)},** which {_shut_by(issue, public=False)}. This can start "
        "when that opens, or with its own `/debate` or `/debate skip: reason`."
    )


def _own_parent(parent: LinkedIssue) -> Hold:
    title = f"Held by {parent.link.name}, which {_shut_by(parent, public=False)}."
    return Hold(on=parent.link.name, title=title, detail=held_note(parent), url=parent.link.url)


def _faults(facts: Facts) -> Iterator[Hold]:
    if facts.policy_fault:
        detail = inline(answers.policy_fault(facts.policy_fault))
        yield Hold(on="The policy file", title=facts.policy_fault, detail=detail)
    if facts.links.fault:
        title = "The issues that this may be linked to can't be read."
        cause = "" if facts.snapshot.subject.public else f" {inline(str(facts.links.fault))}"
        detail = f"{title}{cause} `/debate skip: reason` goes ahead without."
        yield Hold(on="The issue tracker", title=title, detail=detail, passing=True)


def _linked(issue: LinkedIssue, public: bool) -> Hold:
    why = _shut_by(issue, public)
    detail = f"{link(issue.link.name, issue.link.url)} {why}. This opens when that does."
    return Hold(on=issue.link.name, title=f"{issue.link.name} {why}.", detail=detail, url=issue.link.url)


def _parent(issue: LinkedIssue, parent: LinkedIssue, public: bool) -> Hold:
    child, above, why = issue.link, parent.link, _shut_by(parent, public)
    held = f"{link(child.name, child.url)} is held by {link(above.name, above.url)}"
    detail = f"{held}, which {why}. This opens when that does."
    title = f"{child.name} is held by {above.name}, which {why}."
    return Hold(on=above.name, title=title, detail=detail, url=above.url)


def _shut_by(issue: LinkedIssue, public: bool) -> str:
    """In public, the open rows are counted but not named."""
    count = len(issue.open_rows)
    rows = f"has {count} open row{'s' * (count != 1)}" if count else "has a shut gate"
    named = f": {', '.join(issue.open_rows)}" if count and not public else ""
    return rows + named


def _broken_promises(facts: Facts, case: Case) -> Iterator[Hold]:
    if case.policy.promises != "enforce":
        return
    critical = [it for it in promise_standings(facts, case) if it.owed.row.severity is Severity.CRITICAL]
    if broken := [it.owed.name for it in critical if it.promise and it.promise.status != "addressed"]:
        title = f"Agreed, but not shown to be addressed: {answers.listed(broken)}."
        detail = f"{inline(title)} Push the fix, or override, reject or defer the row."
        yield Hold(on=case.subject.author.name if case.subject.author else "Its author", title=title, detail=detail)
    elif any(it.promise is None for it in critical):
        title = "Checking that agreed Critical rows are addressed."
        yield Hold(on="The reviewers", title=title, detail=title, passing=True)
