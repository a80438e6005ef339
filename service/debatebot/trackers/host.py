"""What the jobs need from a place that holds code, beyond what any tracker does."""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from debatebot.core.base import Frozen
from debatebot.core.comments.line_threads import NewThread
from debatebot.core.evidence import Repository

GATE_CHECK = "debatebot/gate"


class PullRequest(Frozen):
    id: str  # its subject ID
    repository: str  # owner/name of the repository that it is to be merged into
    number: int
    url: str
    head: str  # a commit
    head_branch: str  # possibly a fork's, so it says nothing about this repository's branches
    base_branch: str
    open: bool
    lines: int = 0  # added and removed; known only for one that was read by itself


class ChangedPaths(Frozen):
    paths: frozenset[str]  # a renamed file under both of its names
    complete: bool  # False when the host lists only some, so that any path may have changed


class GateReport(Frozen):
    state: Literal["pending", "success", "failure"]
    title: str  # one plain line, which is all that a commit status shows
    summary: str = ""  # Markdown
    url: str | None = None


class CodeHost(Protocol):
    """Every write may be repeated, and takes effect once. Methods raise TrackerError.

    A `repository` is `owner/name`. What was read is reused until `close`, which ends a job.
    """

    def locate(self, repository: str) -> Repository:
        """Where to fetch it from, with a token that will last for the fetch."""

    def commit_of(self, subject_id: str) -> tuple[str, str] | None:
        """The repository and commit, if an event's subject is a bare commit, which no tracker can read."""

    def pull_id(self, url: str) -> str | None:
        """The subject ID of the pull request at a URL, if the URL is one of this host's."""

    def pull(self, subject_id: str) -> PullRequest | None:
        """As the tracker last read it. None for an issue, or for what is out of our sight."""

    def changed_paths(self, pull: PullRequest) -> ChangedPaths: ...

    def commits(self, pull: PullRequest) -> tuple[str, ...]:
        """Those that its base lacks, oldest first. Empty if they can't be listed."""

    def read_file(self, repository: str, path: str, branch: str | None = None) -> str | None:
        """From the default branch unless one is named. None only if the branch can be read and has no such file."""

    def pulls_headed_by(self, repository: str, sha: str) -> tuple[PullRequest, ...]:
        """The open ones, from forks too."""

    def pulls_merged_by(self, repository: str, sha: str) -> tuple[PullRequest, ...]:
        """A merge-queue commit's own pull request and those ahead of it. Empty if the commit is in no queue."""

    def report(self, repository: str, sha: str, report: GateReport, *, as_read: bool = False) -> None:
        """Makes the gate of a commit say this. Writes nothing if it already does.

        `as_read` saves a request. Pass it only if nobody has reported on the commit since its pull request was read.
        """

    def open_threads(self, pull: PullRequest, body: str, threads: Sequence[NewThread]) -> dict[str, str | None]:
        """Posts those that aren't there yet, as one review. By row: its thread's ID, or None if it can't have one.

        A row that is left out may be tried again later.
        """

    def resolve_threads(self, pull: PullRequest, resolved: Mapping[str, bool]) -> None:
        """Resolves or reopens each, by its ID, where we may."""

    def propose(self, repository: str, key: str, files: Mapping[str, str], title: str, body: str) -> str | None:
        """The URL of the one pull request for this key, which writes these files. None where we may not write."""

    def close(self) -> None: ...
