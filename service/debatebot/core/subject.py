"""What is debated, and who talks about it."""

from datetime import datetime
from typing import Literal

from debatebot.core.base import Frozen, digest
from debatebot.core.redaction import redact


class Person(Frozen):
    id: str
    name: str
    is_bot: bool = False


class SubjectRef(Frozen):
    """Where a subject lives. The ID is the tracker's own."""

    tracker: str
    id: str

    @property
    def key(self) -> str:
        return f"{self.tracker}:{self.id}"


def team_of(name: str) -> str:
    """From a subject's name: the key of its Linear team, or its GitHub repository."""
    return name.rpartition("#" if "#" in name else "-")[0]


class Subject(Frozen):
    ref: SubjectRef
    kind: Literal["issue", "pull_request", "file"]
    name: str  # as people write it: ENG-42, acme/api#7, spec.md
    title: str
    description: str = ""
    url: str = ""
    author: Person | None = None
    head: str | None = None  # a pull request's commit
    public: bool = False  # whether strangers can read the thread
    team_name: str = ""  # the full name of its Linear team

    @property
    def revision(self) -> str:
        """Changes when the text or the commit does."""
        return digest(self.title, self.description, self.head or "")

    @property
    def team(self) -> str:
        return team_of(self.name)

    def outline(self) -> "Subject":
        """What is kept for good: enough to name it, and none of its text."""
        return self.model_copy(update={"title": redact(self.title), "description": ""})


class Comment(Frozen):
    id: str
    author: Person
    body: str
    created_at: datetime
    edited_at: datetime | None = None
    url: str = ""
    thread_id: str | None = None  # the comment at the root of its thread; None at top level


class IssueLink(Frozen):
    """An issue that the tracker has confirmed to exist."""

    name: str
    url: str = ""

    def discreet(self) -> "IssueLink":
        """For readers who may not see the issue: its URL can end in its title."""
        start, name, _ = self.url.partition(f"/{self.name}/")
        return IssueLink(name=self.name, url=start + name.rstrip("/"))
