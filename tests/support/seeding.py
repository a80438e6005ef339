"""For conversations that aren't about the debate itself, and so needn't pay for one."""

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


def seeded(thread, rows="C1 C2 I1", **details):
    """A thread that nobody has asked to debate, as it is once a panel's record has been published on it."""
    bot, ref, (snapshot, pull) = thread.bot, ref_of(thread), _read(thread)
    assert bot.services.store.load(ref) is None, "A debate that has been asked for needs finish_debate."
    _complete(_just_asked(snapshot, pull), thread, snapshot, pull, rows, **details)
    bot.deliver(bot.take_deliveries())  # first, so that one look serves for these and for the record
    bot.services.queues.reconcile(Event(subject=ref))
    bot.reconcile_now()
    bot.take_deliveries()  # only echoes of what the bot has just written
    bot.settle()
    return thread


def finish_debate(thread, rows="C1 C2 I1", *, lines=None, **how):
    """Waits for the bot as `settle` does, but seeds the debate's record. The bot must start a debate."""
    thread.bot.settle(debates=False, **how)
    seed_record(thread, rows, lines=lines)
    thread.bot.settle(**how)
    return thread


def seed_record(thread, rows="C1 C2 I1", **details):
    """Ends the debate that is under way. Its job, when it runs, has only to ask for the record to be published."""
    case = thread.bot.services.store.load(ref_of(thread))
    assert case, "Nothing is stored."
    assert running(case.history), "No debate is under way."
    _complete(case, thread, *_read(thread), rows, **details)


def _read(thread):
    ref = ref_of(thread)
    with thread.bot.services.clients() as clients:
        snapshot = clients.tracker(ref.tracker).read(ref.id)
        return snapshot, clients.pull(snapshot.subject)


def _complete(case, thread, snapshot, pull, rows, *, lines=None, pins=()):
    """Stores what a panel that raised these rows leaves behind.

    `lines` is {row: the line of shop/orders.py that it cites}. A pull request is pinned to its head, and an issue to
    `pins`.
    """
    store, tip = thread.bot.services.store, None
    if pull:
        tip = Tip(head=pull.head, base=pull.base_branch, fork=thread.issue.repo.tip(pull.base_branch))
        pins = [Pin(repository=snapshot.repository.name, commit=pull.head, web_url=snapshot.repository.web_url)]
    debate = {"debate_id": running(case.history).debate_id, **_text_of(snapshot)}
    record = record_with(rows, **debate, subject=case.subject, pins=pins, reviewed=tip)
    case.history.append(Completed(at=snapshot.updated_at, **debate))
    case.records.append(_in_full(record, lines or {}))
    with store.lease(ref_of(thread).key) as lease:
        store.save(case, lease)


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
