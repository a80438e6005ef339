"""What a workspace holds. Collections are replaced, never changed, so any thread may read them."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from uuid import uuid4

WORKSPACE_URL = "https://linear.app/debatebot-sandbox"


def new_id() -> str:
    return str(uuid4())


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else None


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


@dataclass(eq=False, kw_only=True)
class Entity:
    id: str = field(default_factory=new_id)


@dataclass(eq=False)
class User(Entity):
    name: str
    guest: bool = False
    active: bool = True
    app: bool = False
    external: bool = False  # writes from Slack or by e-mail, and has no account
    integration: bool = False  # acts with no user behind it

    @property
    def has_account(self) -> bool:
        return not (self.external or self.integration)

    @property
    def handle(self) -> str:
        return _slug(self.name)

    @property
    def email(self) -> str:
        return f"{self.handle}@example.com"


NO_ONE = User("Linear", integration=True)  # the author of a comment that has none


@dataclass(eq=False)
class State(Entity):
    name: str
    type: str
    position: float


def _usual_states() -> tuple[State, ...]:
    return (
        State("Backlog", "backlog", 0),
        State("Todo", "unstarted", 1),
        State("In Progress", "started", 2),
        State("In Review", "started", 3),
        State("Done", "completed", 4),
        State("Canceled", "canceled", 5),
    )


@dataclass(eq=False)
class Team(Entity):
    key: str
    name: str
    visibility: str = "public"  # or private, or restricted
    states: tuple[State, ...] = field(default_factory=_usual_states, repr=False)


@dataclass(eq=False)
class Project(Entity):
    name: str
    teams: tuple[Team, ...] = ()
    description: str = ""  # a summary
    content: str = ""  # the overview

    @property
    def url(self) -> str:
        return f"{WORKSPACE_URL}/project/{_slug(self.name)}-{self.id[-12:]}"


@dataclass(eq=False)
class Label(Entity):
    name: str
    team: Team | None = None
    color: str = "#bec2c8"
    is_group: bool = False
    parent: "Label | None" = None


@dataclass(eq=False)
class Attachment(Entity):
    url: str


@dataclass(eq=False)
class HistoryEntry(Entity):
    at: datetime
    actor: User
    added_labels: tuple[Label, ...]


@dataclass(eq=False)
class Issue(Entity):
    team: Team
    number: int
    title: str
    description: str
    creator: User
    workflow_state: State
    created_at: datetime
    updated_at: datetime
    applied_labels: tuple[Label, ...] = ()
    parent: "Issue | None" = field(default=None, repr=False)
    project: Project | None = None
    priority: int = 0
    trashed: bool = False
    comments: "list[Comment]" = field(default_factory=list, repr=False)  # oldest first
    attachments: tuple[Attachment, ...] = ()
    history: tuple[HistoryEntry, ...] = field(default=(), repr=False)
    delegate: User | None = None
    children: "tuple[Issue, ...]" = field(default=(), repr=False)
    documents: "tuple[Document, ...]" = field(default=(), repr=False)
    shared: bool = False  # with people outside its private team

    @property
    def identifier(self) -> str:
        return f"{self.team.key}-{self.number}"

    @property
    def url(self) -> str:
        return f"{WORKSPACE_URL}/issue/{self.identifier}/{_slug(self.title)[:60]}"

    @property
    def labels(self) -> set[str]:
        return {label.name for label in self.applied_labels}

    @property
    def state(self) -> str:
        return self.workflow_state.name


@dataclass(eq=False)
class Document(Entity):
    home: Issue | Project | Team = field(repr=False)
    title: str
    content: str
    updated_at: datetime
    trashed: bool = False

    @property
    def slug_id(self) -> str:
        return self.id[-12:]

    @property
    def url(self) -> str:
        return f"{WORKSPACE_URL}/document/{_slug(self.title)}-{self.slug_id}"


@dataclass(eq=False)
class Comment(Entity):
    issue: Issue = field(repr=False)
    author: User
    body: str
    created_at: datetime
    parent: "Comment | None" = field(default=None, repr=False)
    edited_at: datetime | None = None
    reactions: list[str] = field(default_factory=list)  # emoji names
    session: "AgentSession | None" = field(default=None, repr=False)  # if this comment begins its thread

    @property
    def url(self) -> str:
        return f"{self.issue.url}#comment-{self.id[:8]}"


@dataclass(eq=False)
class AgentActivity(Entity):
    author: User
    content: dict[str, str]
    created_at: datetime
    signal: str | None = None
    comment: Comment | None = field(default=None, repr=False)  # the one that it came from

    @property
    def type(self) -> str:
        return self.content["type"]


@dataclass(eq=False)
class AgentSession(Entity):
    app: User
    root: Comment = field(repr=False)
    creator: User | None  # None when an automation or another app began it
    created_at: datetime
    status: str = "pending"
    activities: tuple[AgentActivity, ...] = ()  # oldest first

    @property
    def url(self) -> str:
        return f"{self.root.issue.url}#agent-session-{self.id[:8]}"
