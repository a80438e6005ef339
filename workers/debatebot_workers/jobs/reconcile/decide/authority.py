"""Who may do what."""

from collections.abc import Iterator, Sequence

from debatebot.core.case import Case
from debatebot.core.commands import Answer, Ask, Command, Keyword, Skip, Start, Unclear
from debatebot.core.history import running
from debatebot.core.policy import handles
from debatebot.core.rulings import is_decision
from debatebot.core.subject import Person
from debatebot.trackers.base import Member
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import Membership


def member(facts: Facts, person: Person) -> Member | None:
    return None if person.is_bot else facts.get(Membership(person.id, person))


def objection(facts: Facts, person: Person, act: str, allowed: Sequence[str]) -> str | None:
    """Why this person may not do something, if they may not. An empty `allowed` lets any member."""
    known = member(facts, person)
    if known is None:
        return f"Only members of the team can {act}: not guests, bots or people who may only read."
    if allowed and not handles(known.handles) & handles(allowed):
        return f"Policy names who can {act}, and {person.name} isn't among them."
    return None


def objection_to_reply(facts: Facts, case: Case, person: Person, commands: Sequence[Command] | Unclear) -> str | None:
    objections = (objection(facts, person, act, allowed) for act, allowed in _acts(case, person, commands))
    return next(filter(None, objections), None)


def _acts(case: Case, person: Person, commands: Sequence[Command] | Unclear) -> Iterator[tuple[str, Sequence[str]]]:
    """What a reply would do, each with those whom policy allows to."""
    policy, request = case.policy, running(case.history) or case.gate.review
    if commands:
        yield "start debates and decide", ()
    for command in () if isinstance(commands, Unclear) else commands:
        if isinstance(command, Start | Answer) or command is Keyword.REVIEW:
            yield "start a debate", policy.starters
        elif isinstance(command, Skip):
            yield "skip a debate", policy.skippers or policy.deciders
        elif isinstance(command, Ask):
            yield "ask the reviewers", policy.deciders
        elif command in (Keyword.REVISE, Keyword.APPLY):
            yield "revise the spec", policy.deciders
        elif is_decision(command):
            yield "decide", policy.deciders
        elif command is Keyword.CANCEL and not (request and request.by and request.by.id == person.id):
            yield "cancel someone else's debate", policy.deciders
