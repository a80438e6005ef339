"""GitHub's repositories, commits and checks, as a code host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote

from debatebot.core.comments.line_threads import NewThread
from debatebot.core.evidence import Repository
from debatebot.files import decode
from debatebot.trackers.base import TrackerUnavailable
from debatebot.trackers.github import contents, gate, reviews, wire
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.errors import Forbidden, Missing
from debatebot.trackers.github.names import QUEUE_BRANCH, IssueName, parse_commit_id
from debatebot.trackers.github.signin import NotInstalled
from debatebot.trackers.host import ChangedPaths, GateReport, PullRequest

_LAG = timedelta(minutes=1)  # a change may be listed a little after the time that it bears


@dataclass(frozen=True)
class _Heads:
    """The head of each pull request that was open in a repository. Some may have closed since."""

    by_number: dict[int, str]
    until: datetime  # the latest change that it holds


@dataclass(frozen=True)
class _Queued:
    sha: str
    number: int
    base_branch: str


class GitHubHost:
    """Give it the tracker's `GitHubApi`, and it won't ask again for what the tracker has read."""

    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._heads: dict[str, _Heads] = {}  # by repository; kept from job to job

    def locate(self, repository: str) -> Repository:
        try:
            return self._api.source(self._api.get(wire.Repo, repository, "", reuse=True))
        except NotInstalled as error:
            try:  # a public repository needs no installation
                return self._api.source(self._api.get_elsewhere(wire.Repo, None, repository, ""))
            except Missing:
                raise error from None

    def commit_of(self, subject_id: str) -> tuple[str, str] | None:
        return parse_commit_id(subject_id)

    def pull_id(self, url: str) -> str | None:
        name = self._api.site.issue_at(url, kinds="pull")
        return name.id if name else None

    def pull(self, subject_id: str) -> PullRequest | None:
        try:
            return _facts(self._pull(IssueName.of(subject_id)))
        except Missing:
            return None

    def changed_paths(self, pull: PullRequest) -> ChangedPaths:
        path = f"/pulls/{pull.number}"
        files = self._api.changed_files(pull.repository, pull.number, pull.head, pull.base_branch)
        # The list is of whatever the head is now, and must not be taken for an earlier commit's.
        now = self._api.get_elsewhere(wire.Pull, pull.repository, pull.repository, path)
        if (now.head.sha, now.base.ref) != (pull.head, pull.base_branch):
            self._api.forget(pull.repository, f"{path}/files")
            raise TrackerUnavailable(f"{pull.id} changed while its files were being listed.", retry_after=1)
        paths = {name for file in files for name in (file.filename, file.previous_filename) if name}
        return ChangedPaths(paths=frozenset(paths), complete=len(files) == now.changed_files and len(files) < 3000)

    def commits(self, pull: PullRequest) -> tuple[str, ...]:
        try:
            return self._commits_ahead(pull.repository, pull.base_branch, pull.head)
        except (Missing, Forbidden):
            return ()

    def read_file(self, repository: str, path: str, branch: str | None = None) -> str | None:
        branch = branch or contents.default_branch(self._api, repository)
        data = contents.read_bytes(self._api, repository, path, branch)
        return None if data is None else decode(data, f"{path} on {branch}")

    def pulls_headed_by(self, repository: str, sha: str) -> tuple[PullRequest, ...]:
        # GitHub's lookup by commit misses forks and merged commits, and a missed pull request could open the gate.
        numbers = sorted(number for number, head in self._open_heads(repository).items() if head == sha)
        pulls = (self.pull(IssueName(repository, number).id) for number in numbers)
        return tuple(pull for pull in pulls if pull and pull.open and pull.head == sha)

    def pulls_merged_by(self, repository: str, sha: str) -> tuple[PullRequest, ...]:
        entries = [entry for entry in self._queue(repository) if entry.sha == sha]
        numbers = dict.fromkeys(number for entry in entries for number in self._merged_by(repository, entry))
        return tuple(_facts(self._pull(IssueName(repository, number))) for number in numbers)

    def report(self, repository: str, sha: str, report: GateReport, *, as_read: bool = False) -> None:
        seen = self._api.last_overview(repository) if as_read else None
        if app_id := self._api.app_id(repository):
            gate.report_check(self._api, repository, sha, report, app_id, seen)
        else:
            gate.report_status(self._api, repository, sha, report, seen)

    def open_threads(self, pull: PullRequest, body: str, threads: Sequence[NewThread]) -> dict[str, str | None]:
        return reviews.open_threads(self._api, pull, body, threads)

    def resolve_threads(self, pull: PullRequest, resolved: Mapping[str, bool]) -> None:
        reviews.resolve_threads(self._api, pull, resolved)

    def propose(self, repository: str, key: str, files: Mapping[str, str], title: str, body: str) -> str | None:
        try:
            return contents.propose(self._api, repository, key, files, title, body)
        except NotInstalled:
            return None

    def close(self) -> None:
        self._api.close()

    def _pull(self, name: IssueName) -> wire.Pull:
        return self._api.get(wire.Pull, name.repository, f"/pulls/{name.number}", reuse=True)

    def _open_heads(self, repository: str) -> dict[int, str]:
        """Lists all open pull requests only if more have changed since the last look than the overview shows."""
        overview, known = self._api.last_overview(repository), self._heads.get(repository)
        recent = overview.recent_pulls.nodes if overview else []
        heads = {it.number: it.head for it in recent}
        if overview and overview.recent_pulls.is_whole:
            older = {}
        elif recent and known and recent[-1].updated_at < known.until - _LAG:
            older = known.by_number
        else:
            listed = self._api.pages(wire.Pull, repository, "/pulls", reuse=True, state="open")
            older = {it.number: it.head.sha for it in listed}
        if recent:
            self._heads[repository] = _Heads(older | heads, recent[0].updated_at)
        return older | heads

    def _queue(self, repository: str) -> list[_Queued]:
        """Each entry has a branch that is named for its pull request."""
        try:
            refs = self._api.pages(wire.Ref, repository, "/git/matching-refs/heads/gh-readonly-queue/", reuse=True)
        except Missing:
            return []
        return [_Queued(ref.sha, int(name[2]), name[1]) for ref in refs if (name := QUEUE_BRANCH.fullmatch(ref.ref))]

    def _merged_by(self, repository: str, entry: _Queued) -> list[int]:
        """An entry is built on those ahead of it, whichever way the queue merges."""
        others = {other.sha: other.number for other in self._queue(repository) if other != entry}
        if not others:
            return [entry.number]
        commits = self._commits_ahead(repository, entry.base_branch, entry.sha)
        return [*(others[commit] for commit in commits if commit in others), entry.number]

    def _commits_ahead(self, repository: str, branch: str, sha: str) -> tuple[str, ...]:
        path = f"/compare/{quote(branch)}...{sha}"
        return tuple(it.sha for it in self._api.pages(wire.Commit, repository, path, under="commits", reuse=True))


def _facts(pull: wire.Pull) -> PullRequest:
    name = IssueName(pull.base.repo.full_name.lower(), pull.number)
    return PullRequest(
        id=name.id,
        repository=name.repository,
        number=pull.number,
        url=pull.html_url,
        head=pull.head.sha,
        head_branch=pull.head.ref,
        base_branch=pull.base.ref,
        open=pull.state == "open",
        lines=pull.additions + pull.deletions,
    )
