"""What the jobs need from a tracker where the bot is an agent: one that people summon, and talk to in a session."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from debatebot.core.subject import Comment
from debatebot.trackers.base import Snapshot


@dataclass(frozen=True)
class Turn:
    """Something that a person did in a session."""

    id: str
    kind: Literal["delegation", "mention", "message", "stop"]
    comment: Comment  # as the thread shows it; if it doesn't, one is made up with the turn's ID


@dataclass(frozen=True)
class Session:
    thread_id: str | None  # the comment that it hangs from
    turns: tuple[Turn, ...]  # oldest first
    names: tuple[str, ...]  # what people call the bot
    acknowledged: bool
    answered_at: datetime | None  # when we last did more than acknowledge it


@dataclass(frozen=True)
class Activity:
    """Something that we show in a session."""

    # An aside leaves the session at work, and a question leaves it waiting. A response or an error ends it.
    kind: Literal["thought", "step", "aside", "question", "response", "error"]
    text: str  # Markdown, but plain text for a step


class Agent(Protocol):
    """Methods raise TrackerError."""

    def session(self, snapshot: Snapshot, session_id: str) -> Session | None:
        """None if it is deleted, or is not ours on this subject."""

    def show(self, session_id: str, key: str, activity: Activity) -> None:
        """Once for each key, however often it is called."""
