"""One look at one subject, under its lease."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from debatebot.core.case import Case, Notice
from debatebot.core.gate import Gate, gate
from debatebot.core.history import Entry
from debatebot.core.policy import Policy, handles
from debatebot.core.subject import Comment, IssueLink, Person
from debatebot.store import Lease
from debatebot.trackers.base import Event, Member, Snapshot, Tracker, TrackerError
from debatebot.trackers.host import CodeHost, PullRequest
from debatebot.trackers.registry import Clients
from debatebot_workers.jobs.services import Services


@dataclass(frozen=True)
class LinkedIssue:
    """An issue that a pull request does the work of, as it stands now."""

    link: IssueLink
    is_shut: bool
    case: Case | None = None
    open_rows: tuple[str, ...] = ()


@dataclass
class Visit:
    services: Services
    lease: Lease
    clients: Clients
    event: Event
    snapshot: Snapshot
    case: Case
    policy_fault: str | None = None  # the repository's policy is broken, and `policy` is the operator's
    linked: list[LinkedIssue] = field(default_factory=list)
    links_fault: TrackerError | None = None  # so `linked` may be incomplete
    _members: dict[str, Member | None] = field(default_factory=dict)

    @property
    def tracker(self) -> Tracker:
        return self.clients.tracker(self.snapshot.subject.ref.tracker)

    @property
    def host(self) -> CodeHost | None:
        return self.clients.host

    @cached_property
    def pull(self) -> PullRequest | None:
        return self.clients.pull(self.snapshot.subject)

    @property
    def policy(self) -> Policy:
        return self.case.policy

    @property
    def history(self) -> list[Entry]:
        return self.case.history

    @property
    def gate(self) -> Gate:
        return gate(self.case.record, self.history, self.policy)

    def comment(self, comment_id: str | None) -> Comment | None:
        return next((comment for comment in self.snapshot.comments if comment.id == comment_id), None)

    def member(self, person: Person) -> Member | None:
        if person.id not in self._members:
            self._members[person.id] = None if person.is_bot else self.tracker.member(self.snapshot, person)
        return self._members[person.id]

    def objection_to(self, person: Person, act: str, allowed: Sequence[str]) -> str | None:
        """Why this person may not do something, if they may not. An empty `allowed` doesn't narrow."""
        member = self.member(person)
        if member is None:
            return f"Only members of the team can {act}: not guests, bots or people who may only read."
        if allowed and not handles(member.handles) & handles(allowed):
            return f"Policy names who can {act}, and {person.name} isn't among them."
        return None

    def say(self, key: str, body: str, under: str | None = None) -> None:
        """Queues a comment, in place of any with this key, to be posted once whatever caused it has been saved."""
        desk = self.case.desk
        desk.outbox = [*(it for it in desk.outbox if it.key != key), Notice(key=key, body=body, under=under)]

    def save(self) -> None:
        """A subject on which nothing has happened leaves nothing in the store."""
        if self.history or self.case.desk.outbox or self.case.desk.posts:
            self.services.store.save(self.case, self.lease)
