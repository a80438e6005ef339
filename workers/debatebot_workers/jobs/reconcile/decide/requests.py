"""Asking for a debate. A request is stored before anything is done about it, and it stays."""

import re
from datetime import datetime, timedelta

from debatebot.core.automatic import automatic_account, choose_protocol, rules_for_size
from debatebot.core.base import DebatebotError, digest
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_skip
from debatebot.core.gate import Status
from debatebot.core.history import Cancelled, Requested, Wanted, entries, last, running, waiting
from debatebot.core.labels import is_request_label, requested_protocol
from debatebot.core.reviews import unreviewed
from debatebot.core.subject import Person
from debatebot_workers.jobs.reconcile.decide.authority import objection
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import Allowance, Labeller, PullPaths
from debatebot_workers.jobs.reconcile.plan import Plan
from debatebot_workers.protocols.registry import find_protocol
from debatebot_workers.scan import clean

_WORDS = r"needsDebate[*_`\"']{0,3} ?: ?[*_`\"' ]{0,3}true\b"
# The flag must begin or end its line, outside a quote or an unticked box, so a template that explains it doesn't count.
_FLAG = re.compile(
    rf"^(?![ \t]*>|.*\[ \\?\])(?:[-*#`\"' \t]*{_WORDS}|.*\b{_WORDS}[^\w\n]*$)", re.IGNORECASE | re.MULTILINE
)


def request_debate(
    facts: Facts, plan: Plan, by: Person, at: datetime, protocol: str | None, automatic: bool = False, /, **details: str
) -> None:
    """A request over the hourly limit is stored as wanted, so the gate is shut until someone debates or skips."""
    is_answer = bool(details.get("clarification"))  # it carries on a debate that was counted already
    if not is_answer and (why := _over_the_limit(facts, plan, by, automatic)):
        plan.add(Wanted(at=at, why=why, protocol=protocol))
        answer = answers.gate_summary(plan.case.gate, plan.case.history)
        plan.say(f"limit:{len(plan.case.history)}", answer, under=details.get("comment_id"))
    else:
        debate_id = digest(facts.seed, str(len(plan.case.history)))[:12]
        plan.add(Requested(at=at, debate_id=debate_id, by=by, protocol=protocol, automatic=automatic, **details))


def _over_the_limit(facts: Facts, plan: Plan, by: Person, automatic: bool) -> str | None:
    most = facts.limits.debates_per_person_per_hour
    request = str(len(entries(plan.case.history, Requested)))  # the same if this is decided twice
    free_at = facts.get(Allowance(automatic_account(facts.snapshot.subject) if automatic else by.id, request))
    if free_at is None:
        return None
    if automatic:
        return answers.automatic_limit(most, free_at)
    return (
        f"No debate was started: {by.name} has reached the limit of {most} an hour "
        f"(limits.debates_per_person_per_hour), and can ask again from {free_at + timedelta(minutes=1):%H:%M} UTC."
    )


def take_requests(facts: Facts, plan: Plan) -> None:
    """Those made by a label, the description or policy. Comments are taken elsewhere."""
    _take_label(facts, plan)
    if plan.case.gate.status is Status.UNASKED and (why := _requirement(facts, plan)):
        _want(facts, plan, Wanted(at=facts.snapshot.updated_at, why=why, by=_sponsor(facts, plan)))
    _take_automatic(facts, plan)
    wanted = waiting(plan.case.history) if plan.case.gate.status is Status.WAITING else None
    if isinstance(wanted, Wanted) and wanted.by and not facts.snapshot.draft:
        protocol = (wanted.automatic and _chosen(facts, plan)) or wanted.protocol  # a draft may have grown
        request_debate(facts, plan, wanted.by, wanted.at, protocol, wanted.automatic)


def _take_automatic(facts: Facts, plan: Plan) -> None:
    """Policy starts one debate. It starts a second if pushes grow what `solo` reviewed into work for the panel."""
    case, latest = plan.case, last(plan.case.history, Requested)
    was_solo = latest and latest.automatic and latest.protocol == "solo" and unreviewed(case.record, case.history)
    has_grown = was_solo and not (running(case.history) or waiting(case.history) or standing_skip(case.history))
    if not (case.gate.status is Status.UNASKED or has_grown) or not (protocol := _chosen(facts, plan)):
        return
    if protocol == "panel" or not has_grown:
        why, by = f"Policy asks for a {protocol} review of this.", _sponsor(facts, plan)
        wanted = Wanted(at=facts.snapshot.updated_at, why=why, by=by, protocol=protocol, automatic=True)
        if by:
            plan.add(wanted)  # a draft's check says that it waits, and needs no comment
        else:
            _want(facts, plan, wanted)


def _chosen(facts: Facts, plan: Plan) -> str | None:
    """The files are listed only if a rule asks about them."""
    if not (facts.pull and facts.pull.open) or facts.policy_fault:
        return None
    rules = rules_for_size(plan.case.policy.automatic, facts.pull.lines)
    changed = facts.get(PullPaths()) if rules and rules[0].paths else None
    return choose_protocol(rules, changed.paths if changed and changed.complete else None)


def _want(facts: Facts, plan: Plan, wanted: Wanted) -> None:
    if wanted.by and not facts.snapshot.draft:
        request_debate(facts, plan, wanted.by, wanted.at, wanted.protocol)
    else:
        plan.add(wanted)
        plan.say(f"wanted:{wanted.at.isoformat()}", answers.gate_summary(plan.case.gate, plan.case.history))


def _requirement(facts: Facts, plan: Plan) -> str | None:
    if facts.snapshot.closed:
        return None
    if _FLAG.search(clean(facts.snapshot.subject.description).text):
        return "The description asks for a debate."
    if not (facts.pull and plan.case.policy.require_paths and (changed := facts.get(PullPaths()))):
        return None
    if path := next(filter(plan.case.policy.requires_debate_of, sorted(changed.paths)), None):
        return f"Policy requires a debate, because this changes {path}."
    return None if changed.complete else "Policy requires a debate for some paths, and too many changed to list them."


def _sponsor(facts: Facts, plan: Plan) -> Person | None:
    """A required debate starts by itself only if both the author and whoever just acted could have started it."""
    author, actor = facts.snapshot.subject.author, facts.event.actor
    people = [author, actor] if actor and not actor.is_bot else [author]
    may = all(person and not objection(facts, person, "start a debate", plan.case.policy.starters) for person in people)
    return author if may else None


def _take_label(facts: Facts, plan: Plan) -> None:
    desk, event, snapshot = plan.case.desk, facts.event, facts.snapshot
    present = [label for label in snapshot.labels if is_request_label(label)]
    fresh = [label for label in present if label not in desk.labels_taken]
    # A label that was taken off again before we looked is known only from its webhook.
    is_news = event.at is None or desk.labels_read_until is None or event.at > desk.labels_read_until
    in_group = (label for label in present if label.partition(":")[2] in event.grouped_labels)
    hinted = next(in_group, event.request_label) if is_news else None
    label = max(fresh, key=len, default=hinted)  # the longest names a protocol
    desk.labels_taken = present
    if label is None:
        return
    added_at, skip = event.at if label == hinted else None, standing_skip(plan.case.history)
    # We can't see when a label was added. If it came after a skip that we have only just read, its webhook will say so.
    if skip and (added_at <= skip.at if added_at else skip.comment_id in desk.to_acknowledge):
        desk.labels_read_until = skip.at
        return
    at = added_at or snapshot.updated_at
    desk.labels_read_until = max(at, snapshot.updated_at)
    by = event.actor if label == hinted else facts.get(Labeller(label))
    if by is None:
        cause: str | None = "I can't tell who added it. Comment `/debate` instead."
    else:
        cause = objection(facts, by, "start a debate", plan.case.policy.starters) or _unknown_protocol(label)
    if cause:
        plan.say(f"label:{digest(label, by.id if by else '')}", answers.label_refused(label, cause))
    elif not (under_way := running(plan.case.history)) or under_way.automatic:
        if under_way and by:  # policy's choice must not stand in for the debate that a person asks for
            plan.add(Cancelled(at=at, debate_id=under_way.debate_id, by=by))
        _want(facts, plan, Wanted(at=at, why="A debate was asked for.", by=by, protocol=requested_protocol(label)))


def _unknown_protocol(label: str) -> str | None:
    try:
        if protocol := requested_protocol(label):
            find_protocol(protocol)
    except DebatebotError as error:
        return str(error)
    return None
