"""For conversations that begin after a debate, and so needn't pay for one."""

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.evidence import Pin, Tip
from debatebot.core.history import Changed, Completed, Pushed, Requested
from debatebot.core.subject import SubjectRef
from debatebot.trackers.base import Event
from tests.support.records import record_with

_FINDING = {"problem": "It goes wrong.", "consequence": "Users notice.", "fix": "Mend it.", "raised_by": ("security",)}


def ref_of(thread):
    if hasattr(thread.issue, "subject_id"):
        return SubjectRef(tracker="github", id=thread.issue.subject_id)
    return SubjectRef(tracker="linear", id=thread.issue.id)


def seeded(thread, rows="C1 C2 I1", *, cites=None, pins=(), **how):
    """Stores what a panel that raised these rows leaves behind, and waits for the bot to publish it.

    `cites` is {row: Evidence}. A pull request is pinned to its head, and an issue to `pins`.
    """
    ref, services = ref_of(thread), thread.bot.services
    with services.clients() as clients:
        snapshot = clients.tracker(ref.tracker).read(ref.id)
        pull = clients.pull(snapshot.subject)
    subject, at = snapshot.subject.outline(), snapshot.updated_at
    debate = {"debate_id": digest(ref.key)[:12]}
    text = {"revision": snapshot.subject.revision, "documents": snapshot.documents_revision}
    history, tip = [Requested(at=at, **debate), Changed(at=at, **text)], None
    if pull:
        history.append(Pushed(at=at, head=pull.head, base=pull.base_branch))
        tip = Tip(head=pull.head, base=pull.base_branch, fork=thread.issue.repo.tip(pull.base_branch))
        pins = [Pin(repository=snapshot.repository.name, commit=pull.head, web_url=snapshot.repository.web_url)]
    history.append(Completed(at=at, **debate, **text))
    record = record_with(rows, **debate, **text, subject=subject, pins=pins, reviewed=tip)

    with services.store.lease(ref.key) as lease:
        services.store.save(Case(subject=subject, history=history, records=[_in_full(record, cites or {})]), lease)
    services.queues.reconcile(Event(subject=ref))
    thread.bot.settle(**how)
    return thread


def _in_full(record, cites):
    evidence = {row: {"evidence": (it,)} for row, it in cites.items()}
    rows = tuple(row.model_copy(update=_FINDING | evidence.get(row.id, {})) for row in record.rows)
    return record.model_copy(update={"rows": rows, "voices": {"security": "Security Skeptic"}})
