"""All that is stored about one subject."""

import json
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from debatebot.core.base import DebatebotError, Frozen
from debatebot.core.gate import Gate, gate
from debatebot.core.history import Entry, Replied, result_of
from debatebot.core.policy import Policy
from debatebot.core.proposals import Proposal, Referral
from debatebot.core.record import Record
from debatebot.core.subject import Subject

FORMAT = 1
SHORT_JOB_MINUTES = 10  # the longest that one may run


class UnreadableRecord(DebatebotError):
    pass


def parse_stored(text: str | bytes, name: str) -> dict[str, Any]:
    """The JSON object of a stored record, if this version knows its format."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableRecord(f"{name} is not a debate record: it isn't JSON ({error}).") from error
    if not isinstance(stored, dict) or type(stored.get("format")) is not int or stored["format"] < 1:
        raise UnreadableRecord(f'{name} is not a debate record: it has no "format" number.')
    if stored["format"] > FORMAT:
        raise UnreadableRecord(
            f"{name} is in format {stored['format']}, and this version reads up to {FORMAT}. Upgrade debatebot."
        )
    return stored


def record_key(debate_id: str, part: int = 0) -> str:
    """Names a record's comment among a case's posts."""
    return f"record:{debate_id}:{part}"


class Post(Frozen):
    """A comment of ours, and a fingerprint of what we last wrote in it."""

    comment_id: str
    digest: str
    url: str = ""


class LineThread(Frozen):
    """A row's thread on a line of the diff, as we last left it."""

    id: str | None  # None if it has none that we could resolve
    resolved: bool = False


class Notice(Frozen):
    """Something to say once. It is stored with its cause, so a crash between the two loses neither."""

    key: str
    body: str
    under: str | None = None  # the comment that it answers


class ShortJob(Frozen):
    """Paid work that a reply asked for. Its result comes back as a history entry with this key."""

    name: str  # of its function in `jobs/entry.py`
    key: str
    at: datetime  # by our clock
    reply: Replied
    debate_id: str  # of the record that it is about
    text: str = ""
    row: str | None = None


class SessionState(BaseModel):
    """How far an agent session has been read and answered."""

    thread_id: str | None = None
    heard: dict[str, str] = Field(default_factory=dict)  # by each turn's ID, the comment ID that it was heard under
    outbox: list[Notice] = Field(default_factory=list)
    following: bool = False  # it asked for a debate, and is kept informed until that is settled
    shown: list[str] = Field(default_factory=list)  # the keys of what it has been told while following


class SyncState(BaseModel):
    """How far the tracker has been read and answered. None of this bears on the gate."""

    identity: str = ""  # as in `Snapshot`, to notice when the ID has passed to another subject
    seen: dict[str, str] = Field(default_factory=dict)  # a fingerprint of each comment's text, by its ID
    posts: dict[str, Post] = Field(default_factory=dict)  # by key
    threads: dict[str, LineThread] = Field(default_factory=dict)  # by row
    threads_from: int | None = None  # how long the history was when a release that opens threads first saw it
    outbox: list[Notice] = Field(default_factory=list)
    to_acknowledge: list[str] = Field(default_factory=list)  # comment IDs
    labels_taken: list[str] = Field(default_factory=list)  # request labels acted on, but not yet removed
    labels_read_until: datetime | None = None
    state_id: str | None = None
    moves_read_until: datetime | None = None  # None while the gate is open
    debated_lines: list[str] = Field(default_factory=list)  # fingerprints, to tell what is new in a changed text
    deleted: bool = False
    closed: bool = False  # merged, done or cancelled, so nobody is waiting on it
    links_told: str = ""  # a fingerprint of what linked pull requests last heard of this issue
    sessions: dict[str, SessionState] = Field(default_factory=dict)  # by ID
    bot_names: list[str] = Field(default_factory=list)  # what the workspace calls us, once a session has told us
    referrals: list[Referral] = Field(default_factory=list)  # in the order of writing
    proposals: dict[str, Proposal] = Field(default_factory=dict)  # by the ID of the person who may confirm each
    short_jobs: list[ShortJob] = Field(default_factory=list)
    revision: str | None = None  # the key of the last revision of the spec that people were shown

    @property
    def pending_jobs(self) -> list[Referral | ShortJob]:
        """All that waits for a short job."""
        return [*self.referrals, *self.short_jobs]

    def queue(self, notice: Notice) -> None:
        """Replaces any notice that has the same key."""
        self.outbox = [*(it for it in self.outbox if it.key != notice.key), notice]


class Case(BaseModel):
    format: int = FORMAT
    subject: Subject  # as last read, without its description
    history: list[Entry] = Field(default_factory=list)
    records: list[Record] = Field(default_factory=list)  # oldest first
    policy: Policy = Policy()  # the one in force at the last look
    desk: SyncState = Field(default_factory=SyncState)  # named so in stored cases

    @property
    def record(self) -> Record | None:
        """The latest record, which governs the gate."""
        return self.records[-1] if self.records else None

    @property
    def gate(self) -> Gate:
        return gate(self.record, self.history, self.policy)

    def awaits(self, key: str) -> bool:
        """Whether a short job's result is still wanted."""
        return any(it.key == key for it in self.desk.pending_jobs) and not result_of(self.history, key)
