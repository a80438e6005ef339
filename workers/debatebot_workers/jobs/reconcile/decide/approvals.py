"""`/debate approve` and `/debate accept`, which act on the files and the work that a record offers."""

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.commands import Command, Decide, Decision, Keyword
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_decisions
from debatebot.core.history import Published, Replied, entries, first_debate_of, running
from debatebot.core.markdown import inline, link
from debatebot.core.record import Record
from debatebot.core.rulings import Refused
from debatebot.core.subject import IssueLink
from debatebot.trackers.base import NewIssue
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import DeliveredFiles, FiledIssue
from debatebot_workers.jobs.reconcile.plan import Plan
from debatebot_workers.protocols.offer import Offer
from debatebot_workers.protocols.registry import find_offer

_TURNED_DOWN = (Decision.OVERRIDE, Decision.REJECTED)


def as_agreement(case: Case, reply: Replied, command: Command) -> Command:
    """Turns `approve` into agreeing the offer's row, and `accept` into agreeing nothing. Raises Refused."""
    if command not in (Keyword.APPROVE, Keyword.ACCEPT):
        return command
    if running(case.history):
        raise Refused("A debate is under way, and its record will replace this one. Reply once that is posted.")
    record, offer = _offered(case)
    shown = next((it for it in entries(case.history, Published) if it.debate_id == record.debate_id), None)
    if shown is None or reply.written_at < shown.at or reply.comment_id in shown.preceded_by:
        raise Refused("This was written before the latest record was published. Read it, then reply in a new comment.")
    if command is Keyword.APPROVE:
        return Decide(Decision.AGREED, (offer.row,))
    if not offer.work:
        raise Refused("The decision implies no work, so there is nothing to file.")
    if _decision_on(offer, case) in _TURNED_DOWN:
        raise Refused(f"{offer.row} was turned down, so its work isn't filed. Write `agree {offer.row}` first.")
    return Decide(Decision.AGREED, ())


def approve(facts: Facts, plan: Plan, reply: Replied) -> str:
    """Call it once the reply is in the history. Returns Markdown."""
    record, offer = _offered(plan.case)
    if _decision_on(offer, plan.case) is not Decision.AGREED:
        return _not_agreed(offer)
    delivery = facts.get(DeliveredFiles(_origin(plan.case, reply, "approved")))
    for part, body in enumerate(delivery.files):
        plan.say(f"files:{record.debate_id}:{part}", body, under=reply.comment_id)
    return delivery.answer


def accept(facts: Facts, case: Case, reply: Replied) -> str:
    """A task is known by its title and its row, so a later debate with the same decision doesn't file it again."""
    _, offer = _offered(case)
    if _decision_on(offer, case) in _TURNED_DOWN:
        return _not_agreed(offer)
    lines = []
    for task in offer.work:
        parts = [inline(task.detail), f"**Decision:** {inline(offer.decision)}", _origin(case, reply, "accepted")]
        issue = NewIssue(title=task.title, body=answers.signed("\n\n".join(filter(None, parts))))
        filed = facts.get(FiledIssue(f"work:{first_debate_of(case.history, offer.row)}:{digest(task.title)}", issue))
        if isinstance(filed, IssueLink):
            lines.append(f"- Filed {link(filed.name, filed.url)}: {inline(task.title)}")
        else:
            lines.append(f"- I couldn't file “{inline(task.title)}”. {inline(str(filed))}")
    return "\n".join(lines)


def _not_agreed(offer: Offer) -> str:
    return f"{offer.row} doesn't stand agreed, so nothing was written or filed."


def _offered(case: Case) -> tuple[Record, Offer]:
    if case.record is None:
        raise Refused("There is no record, so there is nothing to approve or accept.")
    return case.record, find_offer(case.record)


def _decision_on(offer: Offer, case: Case) -> Decision | None:
    decided = standing_decisions(case.history).get(offer.row)
    return decided.ruling.decision if decided else None


def _origin(case: Case, reply: Replied, verb: str) -> str:
    subject = case.subject
    return f"From the debate on {link(subject.name, subject.url)}, as {verb} by {link(reply.by.name, reply.url)}."
