"""What keeps a pull request's check shut, apart from its own debate."""

from collections.abc import Iterator
from dataclasses import dataclass

from debatebot.core.comments import answers
from debatebot.core.gate import Status
from debatebot.core.markdown import inline, link
from debatebot.core.record import Severity
from debatebot_workers.jobs.promises import promise_standings
from debatebot_workers.jobs.visit import LinkedIssue, Visit


@dataclass(frozen=True)
class Hold:
    title: str  # plain text, and short: a commit status shows nothing else
    detail: str  # Markdown
    url: str | None = None
    passing: bool = False  # it ends by itself


def holds(visit: Visit) -> list[Hold]:
    if visit.pull is None or visit.gate.status is Status.SKIPPED:
        return []
    public = visit.snapshot.subject.public
    linked = [_linked(issue, public) for issue in visit.linked if issue.is_shut]
    return [*_faults(visit), *linked, *_broken_promises(visit)]


def status_of_holds(visit: Visit) -> list[str]:
    return [f"**The check is still shut.** {hold.detail}" for hold in holds(visit)]


def _faults(visit: Visit) -> Iterator[Hold]:
    if visit.policy_fault:
        yield Hold(visit.policy_fault, inline(answers.policy_fault(visit.policy_fault)))
    if visit.links_fault:
        title = "The issues that this may be linked to can't be read."
        cause = "" if visit.snapshot.subject.public else f" {inline(str(visit.links_fault))}"
        yield Hold(title, f"{title}{cause} `/debate skip: reason` goes ahead without.", passing=True)


def _linked(issue: LinkedIssue, public: bool) -> Hold:
    """In public: the count and the link, and nothing else."""
    count = len(issue.open_rows)
    rows = f"has {count} open row{'s' * (count != 1)}" if count else "has a shut gate"
    named = f": {', '.join(issue.open_rows)}" if count and not public else ""
    detail = f"{link(issue.link.name, issue.link.url)} {rows}{named}. This opens when that does."
    return Hold(f"{issue.link.name} {rows}{named}.", detail, issue.link.url)


def _broken_promises(visit: Visit) -> Iterator[Hold]:
    if visit.policy.promises != "enforce":
        return
    critical = [it for it in promise_standings(visit) if it.owed.row.severity is Severity.CRITICAL]
    if broken := [it.owed.name for it in critical if it.promise and it.promise.status != "addressed"]:
        title = f"Agreed, but not shown to be addressed: {answers.listed(broken)}."
        yield Hold(title, f"{inline(title)} Push the fix, or override, reject or defer the row.")
    elif any(it.promise is None for it in critical):
        title = "Checking that agreed Critical rows are addressed."
        yield Hold(title, title, passing=True)
