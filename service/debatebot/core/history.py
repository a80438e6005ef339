"""What happened to a subject. Entries are only ever appended, and the gate is derived from them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from debatebot.core.base import Frozen
from debatebot.core.commands import Decision
from debatebot.core.evidence import Evidence
from debatebot.core.questions import Explanation
from debatebot.core.record import Spend
from debatebot.core.revision import Revision
from debatebot.core.subject import IssueLink, Person, SubjectRef


class _Entry(Frozen):
    at: datetime


class Requested(_Entry):
    kind: Literal["requested"] = "requested"
    debate_id: str
    by: Person | None = None
    comment_id: str | None = None
    protocol: str | None = None  # None leaves it to policy
    focus: str = ""
    clarification: str = ""  # the answer to the question that the last debate ended with
    automatic: bool = False  # policy chose it, and nobody asked


class Wanted(_Entry):
    """A debate is required, but can't start yet: the subject is a draft, or nobody with the right has asked."""

    kind: Literal["wanted"] = "wanted"
    why: str
    by: Person | None = None  # if set, it starts in their name once the draft is ready
    protocol: str | None = None
    automatic: bool = False


class Asked(_Entry):
    """A debate stopped to ask what is meant."""

    kind: Literal["asked"] = "asked"
    debate_id: str
    question: str


class Completed(_Entry):
    kind: Literal["completed"] = "completed"
    debate_id: str
    revision: str
    documents: str | None = None  # as in its record


class Failed(_Entry):
    kind: Literal["failed"] = "failed"
    debate_id: str
    cause: str


class Cancelled(_Entry):
    kind: Literal["cancelled"] = "cancelled"
    debate_id: str
    by: Person


class Published(_Entry):
    """People could first read a record. `at` is by the tracker's clock, like the replies it is compared with."""

    kind: Literal["published"] = "published"
    debate_id: str
    rows: tuple[str, ...]
    preceded_by: tuple[str, ...] = ()  # earlier comments with the same timestamp: some clocks count whole seconds


class Changed(_Entry):
    """The subject has a new revision."""

    kind: Literal["changed"] = "changed"
    revision: str
    documents: str | None = None  # a fingerprint of the subject's own


class Pushed(_Entry):
    """A pull request has a new head or a new base."""

    kind: Literal["pushed"] = "pushed"
    head: str
    base: str  # a branch
    commits: tuple[str, ...] = ()  # its latest, oldest first, where the record may have to name them


class ReviewRequested(_Entry):
    """What is new in a debated pull request is to be reviewed, as it stands at this head and base."""

    kind: Literal["review requested"] = "review requested"
    review_id: str
    head: str
    base: str
    by: Person | None = None  # None if a push brought it about
    comment_id: str | None = None


class Reviewed(_Entry):
    """The record has been brought up to this head. Rows are listed by what the review did to them."""

    kind: Literal["reviewed"] = "reviewed"
    review_id: str
    head: str
    revision: str
    new: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    reopened: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    spend: Spend = Spend()

    @property
    def has_news(self) -> bool:
        return bool(self.new or self.fixed or self.reopened)


class ReviewFailed(_Entry):
    kind: Literal["review failed"] = "review failed"
    review_id: str
    cause: str = ""
    by: Person | None = None  # who cancelled it


class Lost(_Entry):
    """The subject shows traces of a debate that the store knows nothing of."""

    kind: Literal["lost"] = "lost"


class Ruling(Frozen):
    """What a reply did to one row. It is stored, so a later change of grammar or policy can't change it."""

    row: str
    decision: Decision | None  # None reopens the row
    reason: str | None = None
    issue: IssueLink | None = None
    filed: bool = False  # we filed that issue

    @property
    def lacks(self) -> Literal["reason", "issue"] | None:
        if self.decision in (Decision.OVERRIDE, Decision.REJECTED) and not self.reason:
            return "reason"
        return "issue" if self.decision is Decision.DEFERRED and not self.issue else None

    @property
    def response(self) -> str | None:
        return ": ".join(filter(None, (self.issue.name if self.issue else None, self.reason))) or None


class Replied(_Entry):
    """One version of a comment that holds commands. A later version takes back what this one decided."""

    kind: Literal["replied"] = "replied"
    comment_id: str
    by: Person
    written_at: datetime  # of the first version
    text: str
    url: str = ""
    rulings: tuple[Ruling, ...] = ()
    skip: str | None = None  # the reason for skipping
    refused: str | None = None  # why nothing was recorded
    confirms: str | None = None  # for a `yes`: the comment whose proposal it accepts

    def rests_on(self, comment_id: str) -> bool:
        return comment_id in (self.comment_id, self.confirms)


class Sorted(_Entry):
    """What a model made of a reply. The gate takes no notice of it."""

    kind: Literal["sorted"] = "sorted"
    key: str  # the referral's
    verdict: Literal["stands", "taken back", "decision", "question", "talk"]
    text: str = ""  # a decision's commands, or a question's row


class Answered(_Entry):
    """A voice answered a question. The gate takes no notice of it."""

    kind: Literal["answered"] = "answered"
    key: str  # the short job's
    comment_id: str  # of the question
    explanation: Explanation


class Revised(_Entry):
    """A revision of the spec was proposed."""

    kind: Literal["revised"] = "revised"
    key: str  # the short job's
    revision: Revision
    of: str = ""  # the subject's revision at the time


class Applied(_Entry):
    """A proposed revision was written into the spec. This doesn't make the record out of date."""

    kind: Literal["applied"] = "applied"
    key: str
    by: Person
    before: str  # the subject's revision before the write, and after it
    after: str


class JobFailed(_Entry):
    """A short job has no result."""

    kind: Literal["job failed"] = "job failed"
    key: str
    cause: str


class Deleted(_Entry):
    kind: Literal["deleted"] = "deleted"
    comment_id: str


class Filed(_Entry):
    """An agreed row has its sub-issue."""

    kind: Literal["filed"] = "filed"
    row: str
    issue: IssueLink


class Linked(_Entry):
    """This pull request does the work of an issue in another tracker."""

    kind: Literal["linked"] = "linked"
    subject: SubjectRef
    issue: IssueLink


class Hold(Frozen):
    """Something that keeps the gate shut, apart from the subject's own debate."""

    on: str  # whom or what it waits on
    title: str  # plain text, and short: a commit status shows nothing else
    detail: str  # Markdown
    url: str | None = None  # of the issue, if it waits on one
    passing: bool = False  # temporary: it ends by itself


class Held(_Entry):
    """All that holds the subject from now on, which may be nothing: other issues, a fault, or agreed rows."""

    kind: Literal["held"] = "held"
    holds: tuple[Hold, ...]


class Promise(Frozen):
    """Whether a diff does what was agreed in one row."""

    subject: SubjectRef  # whose row it is
    row: str
    status: Literal["addressed", "not addressed", "unclear"]
    remark: str = ""
    evidence: Evidence | None = None  # verified, for one that is addressed


class Checked(_Entry):
    """Agreed rows were checked against a pull request."""

    kind: Literal["checked"] = "checked"
    key: str  # a fingerprint of the commit and the rows
    pull: IssueLink
    commit: str
    promises: tuple[Promise, ...]
    failed: bool = False  # the check itself failed, so it is worth trying again


Ending = Completed | Failed | Cancelled | Asked
JobResult = Sorted | Answered | Revised | JobFailed  # of a short job
ReviewStep = Pushed | ReviewRequested | Reviewed | ReviewFailed
Entry = Annotated[
    Requested
    | Wanted
    | ReviewStep
    | Ending
    | Published
    | Changed
    | Lost
    | Replied
    | JobResult
    | Deleted
    | Filed
    | Linked
    | Held
    | Checked
    | Applied,
    Field(discriminator="kind"),
]
History = Sequence[Entry]

E = TypeVar("E", bound=_Entry)


def entries(history: History, kind: type[E]) -> list[E]:
    return [entry for entry in history if isinstance(entry, kind)]


def last(history: History, kind: type[E]) -> E | None:
    return next((entry for entry in reversed(history) if isinstance(entry, kind)), None)


def ending(history: History, debate_id: str) -> Ending | None:
    endings = (entry for entry in reversed(history) if isinstance(entry, Ending))
    return next((entry for entry in endings if entry.debate_id == debate_id), None)


def running(history: History) -> Requested | None:
    request = last(history, Requested)
    return request if request and not ending(history, request.debate_id) else None


def waiting(history: History) -> Wanted | Asked | None:
    """What the next debate is waiting for."""
    turns = (entry for entry in reversed(history) if isinstance(entry, Requested | Wanted | Ending))
    latest = next(turns, None)
    return latest if isinstance(latest, Wanted | Asked) else None


def reply_in(history: History, comment_id: str) -> Replied | None:
    """The latest version of a comment, if any version of it was a reply."""
    return next((it for it in reversed(entries(history, Replied)) if it.comment_id == comment_id), None)


def result_of(history: History, key: str) -> JobResult | None:
    return next((entry for entry in history if isinstance(entry, JobResult) and entry.key == key), None)


def as_debated(history: History, revision: str) -> set[str]:
    """A debated revision, and the later ones that came only from writing its decisions into the spec."""
    same = {revision}
    for applied in entries(history, Applied):
        same |= {applied.after} if applied.before in same else set()
    return same


def first_debate_of(history: History, row: str) -> str:
    """The ID of the debate that first published a row."""
    return next(it.debate_id for it in entries(history, Published) if row in it.rows)


def rows_published_before(history: History, comment_id: str, written_at: datetime) -> frozenset[str]:
    """The rows that a comment's author could have read. One that opens again is published anew."""
    rows: frozenset[str] = frozenset()
    for entry in history:
        if isinstance(entry, Reviewed):
            rows = rows.difference(entry.reopened)
        elif isinstance(entry, Published) and entry.at <= written_at and comment_id not in entry.preceded_by:
            rows = rows.union(entry.rows)
    return rows
