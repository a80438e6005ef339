"""For conversations that begin after a debate, and so needn't pay for one."""

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.evidence import Evidence, Pin, Tip
from debatebot.core.history import Changed, Completed, Pushed, Requested, running
from debatebot.core.subject import SubjectRef
from debatebot.trackers.base import Event
from tests.support.records import record_with

_FINDING = {"problem": "It goes wrong.", "consequence": "Users notice.", "fix": "Mend it.", "raised_by": ("security",)}


def ref_of(thread):
    if hasattr(thread.issue, "subject_id"):
        return SubjectRef(tracker="github", id=thread.issue.subject_id)
    return SubjectRef(tracker="linear", id=thread.issue.id)


def seeded(thread, rows="C1 C2 I1", *, lines=None, pins=(), **how):
    """Stores what a panel that raised these rows leaves behind, and waits for the bot to publish it.

    It ends the debate that is under way, if one is. `lines` is {row: the line of shop/orders.py that it cites}. A pull
    request is pinned to its head, and an issue to `pins`.
    """
    ref, services = ref_of(thread), thread.bot.services
    with services.clients() as clients:
        snapshot = clients.tracker(ref.tracker).read(ref.id)
        pull = clients.pull(snapshot.subject)
    case, tip = services.store.load(ref) or _just_asked(snapshot, pull), None
    if pull:
        tip = Tip(head=pull.head, base=pull.base_branch, fork=thread.issue.repo.tip(pull.base_branch))
        pins = [Pin(repository=snapshot.repository.name, commit=pull.head, web_url=snapshot.repository.web_url)]
    debate = {"debate_id": running(case.history).debate_id, **_text_of(snapshot)}
    record = record_with(rows, **debate, subject=case.subject, pins=pins, reviewed=tip)
    case.history.append(Completed(at=snapshot.updated_at, **debate))
    case.records.append(_in_full(record, lines or {}))

    with services.store.lease(ref.key) as lease:
        services.store.save(case, lease)
    services.queues.reconcile(Event(subject=ref))
    thread.bot.settle(**how)
    return thread


def _just_asked(snapshot, pull):
    at, debate_id = snapshot.updated_at, digest(snapshot.subject.ref.key)[:12]
    history = [Requested(at=at, debate_id=debate_id), Changed(at=at, **_text_of(snapshot))]
    if pull:
        history.append(Pushed(at=at, head=pull.head, base=pull.base_branch))
    return Case(subject=snapshot.subject.outline(), history=history)


def _text_of(snapshot):
    return {"revision": snapshot.subject.revision, "documents": snapshot.documents_revision}


def _in_full(record, lines):
    rows = tuple(row.model_copy(update=_FINDING | {"evidence": _quotes(lines.get(row.id))}) for row in record.rows)
    return record.model_copy(update={"rows": rows, "voices": {"security": "Security Skeptic"}})


def _quotes(line):
    return (Evidence(quote=f"line_{line}", path="shop/orders.py", line=line, verified=True),) if line else ()
