"""What the stand-in holds."""

import itertools
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from debatebot_workers.sandbox.github.git import Change, Git

Json = dict[str, Any]
CommentKind = Literal["issue_comment", "pull_request_review", "pull_request_review_comment"]  # the webhooks' names

new_id = itertools.count(1000).__next__


class Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


def not_found() -> Refusal:
    return Refusal(404, "Not Found")


@dataclass(eq=False)
class User:
    name: str
    permission: str = "write"  # on every repository: admin, maintain, write, triage, read or none
    bot: bool = False
    id: int = field(default_factory=new_id)


@dataclass(eq=False)
class Label:
    name: str
    color: str = "ededed"
    description: str | None = None
    id: int = field(default_factory=new_id)


@dataclass(eq=False)
class CheckRun:
    sha: str
    name: str
    fields: Json = field(default_factory=dict)
    annotations: list[Json] = field(default_factory=list)
    id: int = field(default_factory=new_id)


@dataclass(eq=False)
class Status:
    sha: str
    context: str
    state: str
    description: str | None
    target_url: str | None
    id: int = field(default_factory=new_id)


@dataclass(frozen=True)
class Gate:
    """What a commit shows, be it a check run or a status."""

    state: str  # pending, success or failure
    title: str
    summary: str = ""  # a status has none
    url: str | None = None
    annotations: tuple[Json, ...] = ()


@dataclass(eq=False)
class Repo:
    name: str
    git: Git
    private: bool
    default_branch: str
    installed: bool = True  # whether the App is installed on it
    former_names: list[str] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)  # by name in lower case
    issues: list["Issue"] = field(default_factory=list)  # with pull requests, oldest first
    check_runs: list[CheckRun] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)
    queue: list[tuple["Pull", str]] = field(default_factory=list)  # each with the ref of its merge commit
    last_number: int = 0
    id: int = field(default_factory=new_id)

    @property
    def pulls(self) -> list["Pull"]:
        return [issue for issue in self.issues if isinstance(issue, Pull)]

    def tip(self, branch: str) -> str:
        return self.git.refs[f"refs/heads/{branch}"]


@dataclass(frozen=True)
class LabelEvent:
    action: str
    label: Label
    by: User
    at: datetime
    id: int = field(default_factory=new_id)


@dataclass(eq=False, kw_only=True)
class Issue:
    repo: Repo = field(repr=False)
    number: int
    title: str
    description: str
    creator: User
    created_at: datetime
    updated_at: datetime
    open: bool = True
    parent: "Issue | None" = None
    applied_labels: tuple[Label, ...] = ()
    label_events: tuple[LabelEvent, ...] = ()
    comments: list["Comment"] = field(default_factory=list, repr=False)  # of all three kinds, oldest first
    id: int = field(default_factory=new_id)

    @property
    def identifier(self) -> str:
        return f"{self.repo.name}#{self.number}"

    @property
    def subject_id(self) -> str:
        return self.identifier.lower()

    @property
    def labels(self) -> set[str]:
        return {label.name for label in self.applied_labels}

    def posts(self, kind: CommentKind) -> list["Comment"]:
        return [comment for comment in self.comments if comment.kind == kind]


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    branch: str
    base: str
    base_sha: str
    head: str = ""
    changes: list[Change] = field(default_factory=list, repr=False)
    draft: bool = False
    fork: bool = False  # a fork's commits reach the base repository as refs/pull/N/head alone


@dataclass(eq=False)
class Comment:
    issue: Issue = field(repr=False)
    kind: CommentKind
    id: int  # each kind of comment is numbered apart, so IDs can collide
    author: User
    body: str
    created_at: datetime
    edited_at: datetime | None = None
    editor: User | None = None
    pending: bool = False  # a review that its author hasn't sent
    review: "Comment | None" = None
    parent: "Comment | None" = None
    path: str = ""
    line: int | None = None
    reacted: list[tuple[User, str]] = field(default_factory=list)
    start_line: int | None = None  # of a comment on several lines
    resolved: bool = False  # said of the thread that it begins

    @property
    def node_id(self) -> str:
        return f"{self.kind}:{self.id}"

    @property
    def reactions(self) -> list[str]:
        return [content for _, content in self.reacted]
