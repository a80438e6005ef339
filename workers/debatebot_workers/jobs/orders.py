"""Turns a request on a tracker into an order for a debate."""

from debatebot.core.case import Case
from debatebot.core.decisions import standing_decisions
from debatebot.core.evidence import Exhibit, Repository
from debatebot.core.history import Replied, Requested, entries
from debatebot.core.policy import Policy
from debatebot.core.replies import is_signed
from debatebot.settings import Settings
from debatebot.trackers.base import Snapshot
from debatebot_workers.jobs.pipeline import Order, cleaned
from debatebot_workers.protocols.brief import Earlier
from debatebot_workers.scan import clean, parse_repository, route

_LONGEST_PARENT = 8_000  # characters
_LONGEST_DISCUSSION = 24_000


def write_order(request: Requested, snapshot: Snapshot, case: Case, policy: Policy) -> Order:
    subject, notes = cleaned(snapshot.subject)
    context = {"The parent issue": _parent(snapshot), "The discussion so far": _discussion(snapshot, case)}
    return Order(
        debate_id=request.debate_id,
        subject=subject,
        revision=snapshot.subject.revision,
        context=tuple(Exhibit(title=title, text=text) for title, (text, _) in context.items() if text),
        protocol=request.protocol or policy.protocol,
        focus=clean(request.focus).text,
        policy=policy,
        earlier=_earlier(case, snapshot),
        notes=(*notes, *(f"{title} was too long to read in full." for title, (_, cut) in context.items() if cut)),
    )


def find_repositories(snapshot: Snapshot, settings: Settings) -> tuple[list[Repository], list[str]]:
    """The code that a subject is about, and a note on how it was chosen."""
    if snapshot.repository:
        return [snapshot.repository], []
    routing = route(snapshot, settings.config.routes, settings.debatebot_repo)
    return [parse_repository(spec) for spec in routing.specs], [routing.reason] if settings.config.routes else []


def _parent(snapshot: Snapshot) -> tuple[str, bool]:
    parent = snapshot.parent
    text = clean(f"{parent.name}: {parent.title}\n\n{parent.description}").text if parent else ""
    return text[:_LONGEST_PARENT], len(text) > _LONGEST_PARENT


def _discussion(snapshot: Snapshot, case: Case) -> tuple[str, bool]:
    """What people said to each other. The end of it matters most."""
    commands = {reply.comment_id for reply in entries(case.history, Replied)}
    talk = [it for it in snapshot.comments if not (it.author.is_bot or it.id in commands or is_signed(it.body))]
    text = "\n\n".join(clean(f"{comment.author.name} wrote:\n{comment.body}").text for comment in talk)
    return text[-_LONGEST_DISCUSSION:], len(text) > _LONGEST_DISCUSSION


def _earlier(case: Case, snapshot: Snapshot) -> Earlier:
    if case.record is None:
        return Earlier()
    return Earlier(
        rows=case.record.rows,
        decided=frozenset(row for row, it in standing_decisions(case.history).items() if not it.ruling.lacks),
        used_ids=frozenset(row.id for record in case.records for row in record.rows),
        subject_changed=case.record.revision != snapshot.subject.revision,
    )
