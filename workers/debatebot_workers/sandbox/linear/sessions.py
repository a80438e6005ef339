"""Agent sessions: how people summon an app and talk to it, and what it may show them."""

from typing import Any, Literal

from debatebot_workers.sandbox.linear import payloads, refusals
from debatebot_workers.sandbox.linear.entities import NO_ONE, AgentActivity, AgentSession, Comment, Issue, User
from debatebot_workers.sandbox.linear.workspace import Workspace

_LONGEST_BODY = 250_000
_STATUS_AFTER = {
    "thought": "active",
    "action": "active",
    "elicitation": "awaitingInput",
    "response": "complete",
    "error": "error",
}


class AgentWorkspace(Workspace):
    """`app` is the agent that is summoned; the default is ours."""

    def __init__(self) -> None:
        super().__init__()
        self.sessions: list[AgentSession] = []

    def mention(
        self, issue: Issue, body: str, by: User, parent: Comment | None = None, app: User | None = None
    ) -> AgentSession:
        """Writes a comment that names the app. The session hangs from the root of that comment's thread."""
        with self.lock:
            comment = self.comment(issue, body, by, parent)
            return self._open(parent or comment, by, app or self.app_user)

    def delegate(self, issue: Issue, by: User, app: User | None = None) -> AgentSession:
        with self.lock:
            app = app or self.app_user
            with self.changing(issue, by):
                issue.delegate = app
            root = self.comment(issue, f"This thread is for an agent session with {app.handle}.", NO_ONE)
            return self._open(root, by, app)

    def prompt(
        self, session: AgentSession, body: str, by: User, comment: Literal["linked", "unlinked", "none"] = "linked"
    ) -> Comment | None:
        """Linear doesn't promise that a prompt has a comment, or names it, so `comment` can play it each way."""
        with self.lock:
            shown = None if comment == "none" else self.comment(session.root.issue, body, by, session.root)
            content, source = {"type": "prompt", "body": self._as_saved(body)}, shown if comment == "linked" else None
            self._add_prompt(session, AgentActivity(by, content, self._now(), comment=source))
            return shown

    def stop(self, session: AgentSession, by: User) -> None:
        with self.lock:
            self._add_prompt(session, AgentActivity(by, {"type": "prompt", "body": "stop"}, self._now(), "stop"))

    def emit(
        self, session: AgentSession, content: dict[str, Any], by: User, signal: str | None, id_: str | None
    ) -> AgentActivity:
        """What ends or pauses a turn is also posted in the session's thread."""
        with self.lock:
            if by is not session.app:
                raise refusals.forbidden("Only the session's app can create activities in it.")
            _check(content)
            activity = AgentActivity(by, content, self._now(), signal, id=self._claim("AgentActivity", id_))
            session.activities += (activity,)
            session.status = "active" if signal == "continue" else _STATUS_AFTER[activity.type]
            issue = session.root.issue
            if activity.type in ("elicitation", "response", "error") and session.root in issue.comments:
                self.comment(issue, content["body"], by, session.root)
            return activity

    def _open(self, root: Comment, by: User, app: User) -> AgentSession:
        session = root.session = AgentSession(app, root, by if by.has_account and not by.app else None, self._now())
        self.sessions = [*self.sessions, session]
        self._announce(session)
        return session

    def _add_prompt(self, session: AgentSession, prompt: AgentActivity) -> None:
        session.activities += (prompt,)
        session.status = "pending"
        self._announce(session, prompt)

    def _announce(self, session: AgentSession, prompt: AgentActivity | None = None) -> None:
        if session.app is self.app_user:  # each app hears only of its own
            self._unsent.append(payloads.session_event(session, prompt))


def _check(content: dict[str, Any]) -> None:
    if content.get("type") not in _STATUS_AFTER:
        raise refusals.invalid(f"content.type must be one of {', '.join(_STATUS_AFTER)}")
    for name in ("action", "parameter") if content["type"] == "action" else ("body",):
        if not (isinstance(content.get(name), str) and 0 < len(content[name]) <= _LONGEST_BODY):
            raise refusals.invalid(f"content.{name} must be a string of 1 to {_LONGEST_BODY} characters")
