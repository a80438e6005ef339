"""What the jobs and the receiver need from any tracker."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, Literal, Protocol, Self

from pydantic import Field

from debatebot.core.base import DebatebotError, Frozen, digest
from debatebot.core.evidence import Repository
from debatebot.core.markdown import Dialect
from debatebot.core.record import Severity
from debatebot.core.subject import Comment, IssueLink, Person, Subject, SubjectRef

NOT_FOR_ALL = "not everyone who can read this thread may see it"


class BadSignature(DebatebotError):
    """The delivery can't be shown to come from the tracker."""


class BadPayload(DebatebotError):
    """The delivery is signed, but isn't what the tracker sends."""


class TrackerError(DebatebotError):
    """The tracker refused, and asking again won't help."""


class TrackerUnavailable(TrackerError):
    """A fault that passes: the network, a 5xx, a rate limit. A write may or may not have happened."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(TrackerUnavailable):
    """The tracker has had too many requests from us, and did nothing."""


class Urgency(IntEnum):
    """The order in which events are worked on."""

    REPLY = 0
    CHECK = 1
    REST = 2


class Routine(Frozen):
    """Says that an event asks for nothing, so that the receiver may be able to drop it. It never decides a gate."""

    basis: str | None = None  # `Snapshot.basis` as of the payload; None if this event can't change it
    label_added: str | None = None
    label_removed: str | None = None


class Event(Frozen):
    """A hint to look at a subject again. It carries only what a later read could not tell."""

    subject: SubjectRef
    unprompted: bool = False  # worth a look even if we hold nothing on this subject
    actor: Person | None = None
    at: datetime | None = None  # by the tracker's clock; the same on every delivery of this event
    request_label: str | None = None  # the actor added this label
    grouped_labels: tuple[str, ...] = ()  # and these, each a child of a group whose name the webhook doesn't give
    sub_issue_moved: bool = False  # to another state, or to or from a parent
    edited_comment: str | None = None  # the actor edited the comment with this ID
    left_state: str | None = None  # the ID of the workflow state that the issue was moved out of
    deleted: bool = False  # without this, a subject that can't be read may only be out of our sight
    merges: str | None = None  # the subject is a merge-queue commit, made for the pull request with this ID
    renamed_from: str | None = None  # the subject is a whole repository, which had this name
    session: str | None = None  # something happened in the agent session with this ID
    opens_session: bool = False  # it has just begun, and the tracker is waiting for a sign of life
    routine: Routine | None = Field(None, exclude=True)
    urgency: Urgency | None = None  # None leaves the queue to infer it
    swept: bool = False  # the sweep asked, and pays for the look from its share
    may_merge: bool = False  # set by the queue: any look that begins later does its work


@dataclass(frozen=True)
class Ignored:
    """A genuine delivery that needs no work."""

    reason: str  # one of a few fixed phrases, so that they can be counted


class Webhook(Protocol):
    def __call__(self, body: bytes, headers: Mapping[str, str]) -> Event | Ignored:
        """Verifies the raw bytes, then reads them. Header names are lower case. Raises BadSignature or BadPayload."""


class _Keys(Protocol):
    def get(self, name: str, /) -> Any: ...

    def set(self, name: str, value: str, /, *, ex: int) -> object: ...


class Shared(Protocol):
    """The part of the store through which workers on any machine share a sign-in."""

    @property
    def redis(self) -> _Keys: ...

    def lease(self, name: str, wait_seconds: float | None) -> AbstractContextManager[object]: ...


class WorkflowState(Frozen):
    id: str
    name: str
    phase: Literal["waiting", "started", "done", "cancelled"]


class Placement(Frozen):
    """Where an issue sits in its tracker, which decides the code that it is about."""

    team: tuple[str, ...] = ()  # its key and its name
    project: str | None = None
    pull_requests: tuple[str, ...] = ()  # URLs


class Related(Frozen):
    """A text that belongs with a subject. One that is withheld has only its kind and the reason."""

    kind: str  # such as document, parent, sub-issue or project
    name: str = ""
    url: str = ""
    text: str = ""
    unread: str = ""  # the reason that it is withheld, as a clause

    @classmethod
    def issue(cls, kind: str, issue: Subject) -> Self:
        return cls(kind=kind, name=issue.name, url=issue.url, text=f"{issue.title}\n\n{issue.description}")


class Ancestor(Frozen):
    """An issue above the subject. It has no text, as its team may be private."""

    ref: SubjectRef
    link: IssueLink
    labels: tuple[str, ...] = ()


class Snapshot(Frozen):
    """A subject and its whole thread, as one read found them."""

    subject: Subject
    updated_at: datetime
    identity: str = ""  # tells subjects apart, where one's ID can pass to another
    basis: str = ""  # a fingerprint of what a pull request's gate rests on, while nobody asks for a debate
    stored_description: str = ""  # as the tracker holds it, with the escapes and links that it added
    labels: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()  # oldest first
    line_notes: dict[str, str | None] = Field(default_factory=dict)  # by thread on the diff, the row it is about
    sessions: tuple[str, ...] = ()  # the IDs of our agent sessions in the thread
    parent: Subject | None = None  # only if all who can see the subject may see it
    ancestors: tuple[Ancestor, ...] = ()  # whose gates can hold it, nearest first
    sub_issues: tuple[SubjectRef, ...] = ()  # the unfinished ones, which its gate can hold
    documents: tuple[Related, ...] = ()  # its own
    confidential: bool = False  # only one team may see it
    state: WorkflowState | None = None  # None where the tracker has no workflow to hold
    placement: Placement = Placement()
    repository: Repository | None = None  # where the subject itself lives in one
    draft: bool = False
    closed: bool = False

    @property
    def documents_revision(self) -> str:
        """Changes when one of its own documents is edited, added or removed."""
        return digest(*sorted(digest(it.name, it.text) for it in self.documents))

    def comment(self, comment_id: str | None) -> Comment | None:
        return next((comment for comment in self.comments if comment.id == comment_id), None)


class Member(Frozen):
    """Someone whom the tracker trusts to start debates and decide."""

    handles: tuple[str, ...]  # what a policy may call them: ID, login, e-mail address


class NewIssue(Frozen):
    title: str
    body: str
    severity: Severity | None = None  # sets the priority
    sub_issue: bool = False  # otherwise it goes to the backlog


class Tracker(Protocol):
    """Every write may be repeated, also after its reply was lost, and takes effect once.

    A `key` names one thing that we create on a subject. Methods raise TrackerError and never retry a write.
    """

    @property
    def dialect(self) -> Dialect: ...

    def read(self, subject_id: str) -> Snapshot | None:
        """None when the subject is deleted or out of our sight."""

    def related(self, snapshot: Snapshot) -> list[Related]:
        """What is read with a subject, beyond its own documents. It costs requests, so only a debate asks."""

    def image(self, snapshot: Snapshot, url: str) -> bytes:
        """An upload that one of the subject's texts shows. Nothing is fetched from any host but the tracker's own."""

    def areas(self, known: Iterable[str]) -> list[str]:
        """The places, such as repositories, that `changes` is asked about. `known` are subject IDs that we have met."""

    def changes(self, since: datetime, areas: Iterable[str]) -> list[Event]:
        """Hints for whatever has changed there, as webhooks would give them."""

    def member(self, snapshot: Snapshot, person: Person) -> Member | None:
        """None for a bot, a guest, someone who has left or someone who may only read."""

    def labeller(self, snapshot: Snapshot, label: str) -> Person | None:
        """Who last added a label that the subject has."""

    def editor(self, snapshot: Snapshot, comment: Comment) -> Person | None:
        """Who last edited a comment. None if that can't be known."""

    def put_comment(
        self, snapshot: Snapshot, key: str, body: str, *, known_id: str | None = None, under: Comment | None = None
    ) -> Comment:
        """Creates or rewrites our comment for this key; anew, if it was deleted. `under` picks a thread to join."""

    def react(self, snapshot: Snapshot, comment: Comment) -> None:
        """Shows that a comment was understood."""

    def change_labels(self, snapshot: Snapshot, add: frozenset[str], remove: frozenset[str]) -> None:
        """Creates labels that don't exist yet, and leaves all others alone."""

    def write_description(self, snapshot: Snapshot, text: str) -> Subject:
        """Replaces an issue's description, even if it has changed. Returns the issue as the tracker saved it."""

    def move_back(self, snapshot: Snapshot, state_id: str | None) -> WorkflowState:
        """Moves an issue to that state or, if that is a finished one, to its first. Needs `snapshot.state`."""

    def find_issue(self, snapshot: Snapshot, reference: str) -> IssueLink | None:
        """Looks up ENG-42, #12, owner/repo#12 or a URL, for a subject on this tracker or on another."""

    def issues_for(self, pull_url: str, names: Iterable[str]) -> list[Subject]:
        """The issues that another tracker's pull request is attached to, and those of these names that exist."""

    def file_issue(self, snapshot: Snapshot, key: str, issue: NewIssue) -> IssueLink: ...

    def close(self) -> None: ...
