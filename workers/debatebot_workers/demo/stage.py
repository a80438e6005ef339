"""What the demo's story needs from a tracker, and how each provides it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from debatebot.core.subject import SubjectRef
from debatebot.trackers.github.posts import Kind
from debatebot.trackers.host import GATE_CHECK
from debatebot_workers.sandbox.delivery import Delivery
from debatebot_workers.sandbox.github import GitHubStandIn
from debatebot_workers.sandbox.linear import LinearStandIn
from debatebot_workers.sandbox.sample import ISSUE_DESCRIPTION, ISSUE_TITLE, PULL_REQUEST_FILES
from debatebot_workers.sandbox.sample.project import DOCUMENT, DOCUMENT_TITLE, PUSHES


class Stage(Protocol):
    ref: SubjectRef
    variables: dict[str, str]

    def ask_for_debate(self) -> str:
        """Returns a sentence that says what was done."""

    def reply(self, text: str) -> None: ...

    def take_deliveries(self) -> list[Delivery]: ...

    def comments(self) -> dict[str, str]:
        """Each comment's text, by its ID."""

    def signs(self) -> str:
        """What the tracker shows of the gate."""


class LinearStage:
    def __init__(self, linear: LinearStandIn, repository: Path) -> None:
        self._linear = linear
        self._you = linear.add_user("you")
        self._issue = linear.create_issue(ISSUE_TITLE, ISSUE_DESCRIPTION, by=self._you)
        linear.add_document(self._issue, DOCUMENT_TITLE, DOCUMENT)
        self.ref = SubjectRef(tracker="linear", id=self._issue.id)
        self.variables = {
            "LINEAR_API_URL": linear.api_url,
            "LINEAR_API_KEY": linear.api_key,
            "LINEAR_WEBHOOK_SECRET": linear.webhook_secret,
            "DEBATEBOT_REPO": str(repository),
        }

    def ask_for_debate(self) -> str:
        self._linear.add_label(self._issue, "needs-debate", by=self._you)
        return f"You add the label needs-debate to {self._issue.identifier}, “{ISSUE_TITLE}”, which has a document."

    def reply(self, text: str) -> None:
        self._linear.comment(self._issue, text, by=self._you)

    def take_deliveries(self) -> list[Delivery]:
        return self._linear.take_deliveries()

    def comments(self) -> dict[str, str]:
        return {comment.id: comment.body for comment in self._issue.comments}

    def signs(self) -> str:
        return f"Labels on {self._issue.identifier}: {', '.join(sorted(self._issue.labels))}"


@contextmanager
def linear_stage(repository: Path) -> Iterator[Stage]:
    with LinearStandIn() as linear:
        yield LinearStage(linear, repository)


class GitHubStage:
    def __init__(self, github: GitHubStandIn, repository: Path) -> None:
        self._github = github
        self._you = github.add_user("you")
        github.add_repository("acme/shop", repository)
        self._pull = github.open_pull(ISSUE_TITLE, ISSUE_DESCRIPTION, files=PULL_REQUEST_FILES, by=self._you)
        self.ref = SubjectRef(tracker="github", id=self._pull.subject_id)
        self.variables = _app_variables(github)

    def ask_for_debate(self) -> str:
        self.reply("/debate")
        return f"You comment /debate on the pull request {self._pull.identifier}, “{ISSUE_TITLE}”."

    def reply(self, text: str) -> None:
        self._github.comment(self._pull, text, by=self._you)

    def take_deliveries(self) -> list[Delivery]:
        return self._github.take_deliveries()

    def comments(self) -> dict[str, str]:
        return {Kind.COMMENT.id(comment.id): comment.body for comment in self._pull.posts("issue_comment")}

    def signs(self) -> str:
        lines = [f"Labels on {self._pull.identifier}: {', '.join(sorted(self._pull.labels))}"]
        if check := self._github.gate(self._pull):
            lines.append(f"Check {GATE_CHECK}: {check.state}. {check.title}")
        for it in self._pull.posts("pull_request_review_comment"):
            title = it.body.partition("\n")[0].replace("**", "")
            lines.append(f"{'Resolved thread' if it.resolved else 'Thread'} on {it.path}:{it.line}: {title}")
        return "\n".join(lines)


@contextmanager
def github_stage(repository: Path) -> Iterator[Stage]:
    with GitHubStandIn() as github:
        yield GitHubStage(github, repository)


class LinkedPull:
    """The pull request that implements the issue."""

    CONFIG = '[policy]\npromises = "enforce"\n[limits]\npush_quiet_seconds = 1\n'

    def __init__(self, github: GitHubStandIn, repository: Path) -> None:
        self.stand_in, self._you = github, github.add_user("you")
        github.add_repository("acme/shop", repository)
        self.variables = _app_variables(github)

    def open(self, issue: str) -> str:
        """Returns a sentence that says what was done."""
        self._pull = self.stand_in.open_pull(ISSUE_TITLE, f"Fixes {issue}", files=PUSHES[0], by=self._you)
        return f"You open the pull request {self._pull.identifier}, which says “Fixes {issue}”."

    def mend(self) -> str:
        self.stand_in.push(self._pull, PUSHES[1], by=self._you)
        return "You move the export into a job, and push."

    def check(self) -> tuple[str, str, bool]:
        """The gate check's summary and headline, and whether it passes."""
        gate = self.stand_in.gate(self._pull)
        if gate is None:
            return "", f"There is no check {GATE_CHECK}.", False
        return gate.summary, f"Check {GATE_CHECK}: {gate.state}. {gate.title}", gate.state == "success"


def _app_variables(github: GitHubStandIn) -> dict[str, str]:
    return {
        "GITHUB_API_URL": github.api_url,
        "GITHUB_APP_ID": github.app_id,
        "GITHUB_PRIVATE_KEY": github.private_key,
        "GITHUB_WEBHOOK_SECRET": github.webhook_secret,
    }
