"""`/debate approve` and `/debate accept`: writing the files that a record offers, and filing its work."""

from collections.abc import Sequence
from dataclasses import dataclass

from debatebot.core.base import digest
from debatebot.core.commands import Decision, Keyword
from debatebot.core.comments import answers
from debatebot.core.decisions import standing_decisions
from debatebot.core.evidence import Repository
from debatebot.core.history import Published, Replied, entries, running
from debatebot.core.markdown import inline, link
from debatebot.core.record import Record
from debatebot.core.rulings import Refused
from debatebot.trackers.base import NewIssue, TrackerError, TrackerUnavailable
from debatebot_workers.jobs.orders import find_repositories
from debatebot_workers.jobs.visit import Visit
from debatebot_workers.protocols.offer import Draft, EmptyShelf, Offer
from debatebot_workers.protocols.registry import find_offer
from debatebot_workers.scan import PinnedCodebase, ScanError, open_codebase


def agreed_by(visit: Visit, reply: Replied, keyword: Keyword) -> tuple[str, ...]:
    """The rows that the command agrees. Raises Refused, and changes nothing."""
    if running(visit.history):
        raise Refused("A debate is under way, and its record will replace this one. Reply once that is posted.")
    record, offer = _offered(visit)
    shown = next((it for it in entries(visit.history, Published) if it.debate_id == record.debate_id), None)
    if shown is None or reply.written_at < shown.at or reply.comment_id in shown.preceded_by:
        raise Refused("This was written before the latest record was published. Read it, then reply in a new comment.")
    if keyword is Keyword.APPROVE:
        return (offer.row,)
    if not offer.work:
        raise Refused("The decision implies no work, so there is nothing to file.")
    if _decision_on(offer, visit) in (Decision.OVERRIDE, Decision.REJECTED):
        raise Refused(f"{offer.row} was turned down, so its work isn't filed. Write `agree {offer.row}` first.")
    return ()


def carry_out(visit: Visit, reply: Replied, keyword: Keyword) -> str:
    """Call it once the reply is in the history. Returns Markdown. Doing it again writes nothing new."""
    record, offer = _offered(visit)
    decision = _decision_on(offer, visit)
    if keyword is Keyword.APPROVE and decision is Decision.AGREED:
        return _write_files(visit, reply, record, offer)
    if keyword is Keyword.ACCEPT and decision not in (Decision.OVERRIDE, Decision.REJECTED):
        return _file_work(visit, reply, offer)
    return f"{offer.row} doesn't stand agreed, so nothing was written or filed."


def _offered(visit: Visit) -> tuple[Record, Offer]:
    if visit.case.record is None:
        raise Refused("There is no record, so there is nothing to approve or accept.")
    return visit.case.record, find_offer(visit.case.record)


def _decision_on(offer: Offer, visit: Visit) -> Decision | None:
    decided = standing_decisions(visit.history).get(offer.row)
    return decided.ruling.decision if decided else None


def _origin(visit: Visit, reply: Replied, verb: str) -> str:
    subject = visit.case.subject
    return f"From the debate on {link(subject.name, subject.url)}, as {verb} by {link(reply.by.name, reply.url)}."


def _file_work(visit: Visit, reply: Replied, offer: Offer) -> str:
    """A task is known by its title and its row, so a later debate with the same decision doesn't file it again."""
    first_debate = next(it.debate_id for it in entries(visit.history, Published) if offer.row in it.rows)
    lines = []
    for task in offer.work:
        parts = [inline(task.detail), f"**Decision:** {inline(offer.decision)}", _origin(visit, reply, "accepted")]
        issue = NewIssue(title=task.title, body=answers.signed("\n\n".join(filter(None, parts))))
        visit.lease.check()
        try:
            filed = visit.tracker.file_issue(visit.snapshot, f"work:{first_debate}:{digest(task.title)}", issue)
        except TrackerUnavailable:
            raise
        except TrackerError as error:
            lines.append(f"- I couldn't file “{inline(task.title)}”. {inline(str(error))}")
        else:
            lines.append(f"- Filed {link(filed.name, filed.url)}: {inline(task.title)}")
    return "\n".join(lines)


def _write_files(visit: Visit, reply: Replied, record: Record, offer: Offer) -> str:
    try:
        repository = _debated_repository(visit, record)
        draft = _draft(visit, offer, repository)
    except TrackerUnavailable:
        raise
    except (ScanError, TrackerError) as error:
        return (
            f"I couldn't read the repository, so nothing is written yet. {inline(str(error))} Approve again to retry."
        )
    remarks = [inline(remark) for remark in draft.remarks]
    if not draft.files:
        return " ".join(["Nothing was written.", *remarks])
    try:
        url = _propose(visit, record, repository, draft, [_origin(visit, reply, "approved"), *remarks])
    except TrackerUnavailable:
        raise
    except TrackerError as error:
        url, remarks = None, [inline(str(error)), *remarks]
    if url:
        return "\n\n".join([f"The files are in {link('this pull request', url)}.", *remarks])
    for part, body in enumerate(draft.as_comments(visit.tracker.dialect)):
        visit.say(f"files:{record.debate_id}:{part}", body, under=reply.comment_id)
    cause = "I can't open a pull request for this" if repository else "I have no one repository to number these against"
    return "\n\n".join([f"{cause}, so the files are posted here for you to commit.", *remarks])


def _debated_repository(visit: Visit, record: Record) -> Repository | None:
    """At the tip of its default branch. None if the debate read none or several, or the subject now leads elsewhere."""
    code = find_repositories(visit.snapshot, visit.clients, visit.services.settings)
    pinned = [(pin.repository, pin.web_url) for pin in record.pins]
    found = next((it for it in code.repositories if [(it.name, it.web_url)] == pinned), None)
    return found and found.model_copy(update={"commit": None, "ref": None, "base": None})


def _draft(visit: Visit, offer: Offer, repository: Repository | None) -> Draft:
    if repository is None:
        return offer.draft(EmptyShelf())
    settings = visit.services.settings
    cache, megabytes = settings.clone_cache, settings.config.limits.clone_cache_mb
    with open_codebase([repository], cache, megabytes) as codebase:
        return offer.draft(_CommitShelf(codebase, codebase.paths()))


def _propose(visit: Visit, record: Record, repository: Repository | None, draft: Draft, body: list[str]) -> str | None:
    """A folder, or a repository on another host, may have the name of one that this host holds."""
    host = visit.host
    if not (host and repository and repository.web_url and host.pull_id(f"{repository.web_url}/pull/1")):
        return None
    visit.lease.check()
    text = answers.signed("\n\n".join(body))
    return host.propose(repository.name, f"decision:{record.debate_id}", draft.files, draft.title, text)


@dataclass(frozen=True)
class _CommitShelf:
    codebase: PinnedCodebase
    paths: Sequence[str]

    def names(self, folder: str) -> list[str]:
        return [name for parent, _, name in (path.rpartition("/") for path in self.paths) if parent == folder]

    def text(self, path: str) -> str | None:
        return self.codebase.file_text(path)
