"""Repositories, pull requests, the merge queue and checks, and what people do with them."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from debatebot.trackers.host import GATE_CHECK
from debatebot_workers.sandbox.github.entities import CheckRun, Gate, Json, Pull, Refusal, Repo, Status, User, new_id
from debatebot_workers.sandbox.github.git import Files, Git, files_in
from debatebot_workers.sandbox.github.threads import Threads


class Hub(Threads):
    def __init__(self) -> None:
        super().__init__()
        self.bot = self.add_user("debatebot", "none", bot=True)  # the App's account
        self._folder = tempfile.TemporaryDirectory(prefix="debatebot-github-")

    def add_repository(
        self, name: str, files: Files | Path, *, private: bool = True, default_branch: str = "main"
    ) -> Repo:
        with self.lock:
            repo = Repo(name, Git(Path(self._folder.name, str(new_id())), default_branch), private, default_branch)
            repo.git.commit(f"refs/heads/{default_branch}", files_in(files) if isinstance(files, Path) else files)
            self.repositories = [*self.repositories, repo]
            return repo

    def rename_repository(self, repo: Repo, name: str) -> None:
        """A name with another owner makes it a transfer."""
        with self.lock:
            (owner, short), before = repo.name.split("/"), self.views.repo(repo)
            repo.former_names, repo.name = [*repo.former_names, repo.name.lower()], name
            if name.startswith(f"{owner}/"):
                self._tell("repository", "renamed", repo, None, changes={"repository": {"name": {"from": short}}})
            else:
                self._tell(
                    "repository", "transferred", repo, None, changes={"owner": {"from": {"user": before["owner"]}}}
                )

    def commit(self, repo: Repo, files: Files, branch: str | None = None, by: User | None = None) -> str:
        """Straight to a branch, which starts from the default one if it is new."""
        with self.lock:
            ref = f"refs/heads/{branch or repo.default_branch}"
            sha = repo.git.commit(ref, files, repo.git.refs.get(ref) or repo.tip(repo.default_branch))
            self._branch_moved(repo, ref, by)
            return sha

    def open_pull(
        self,
        title: str,
        description: str = "",
        *,
        files: Files | None = None,
        branch: str | None = None,
        base: str | None = None,
        head: str | None = None,
        draft: bool = False,
        fork: bool = False,
        labels: Iterable[str] = (),
        by: User | None = None,
        repository: Repo | None = None,
    ) -> Pull:
        """Commits `files` on top of the base branch, or else proposes the commit `head`."""
        with self.lock:
            opening = self._opening(repository, title, description, by)
            repo, number = opening["repo"], opening["number"]
            base, branch = base or repo.default_branch, branch or f"change-{number}"
            pull = Pull(**opening, branch=branch, base=base, base_sha=repo.tip(base), draft=draft, fork=fork)
            self._set_head(pull, head or repo.git.commit(_pull_ref(pull), files or {}, pull.base_sha))
            self._open(pull, labels)
            return pull

    def push(self, pull: Pull, files: Files, by: User | None = None, *, force: bool = False) -> str:
        """A forced push replaces all of its commits with one that has the same author date and these changes too."""
        with self.lock:
            git, base = pull.repo.git, pull.repo.tip(pull.base)
            if force:
                files = {**git.changed_files(base, pull.head), **files}
            self._synchronize(pull, git.commit(_pull_ref(pull), files, base if force else pull.head), by)
            return pull.head

    def force_push(self, pull: Pull, files: Files, by: User | None = None) -> str:
        return self.push(pull, files, by, force=True)

    def reset(self, pull: Pull, sha: str, by: User | None = None) -> None:
        """Force-pushes a commit that exists."""
        with self.lock:
            self._synchronize(pull, sha, by)

    def retarget(self, pull: Pull, base: str, by: User | None = None) -> None:
        with self.lock:
            changes = {"base": {"ref": {"from": pull.base}, "sha": {"from": pull.base_sha}}}
            pull.base = base
            self._set_head(pull, pull.head)
            self._changed(pull, "edited", by, changes=changes)

    def ready(self, pull: Pull, by: User | None = None) -> None:
        with self.lock:
            pull.draft = False
            self._changed(pull, "ready_for_review", by)

    def enqueue(self, pull: Pull, by: User | None = None) -> str:
        """The commit that would merge it after those ahead of it. It is a squash, so it hasn't the head as a parent."""
        with self.lock:
            repo = pull.repo
            ahead = [ref for other, ref in repo.queue if other.base == pull.base]
            parent = repo.git.refs[ahead[-1]] if ahead else repo.tip(pull.base)
            ref = f"refs/heads/gh-readonly-queue/{pull.base}/pr-{pull.number}-{parent}"
            sha = repo.git.commit(ref, repo.git.changed_files(repo.tip(pull.base), pull.head), parent)
            repo.queue = [*repo.queue, (pull, ref)]
            group = {"head_sha": sha, "head_ref": ref, "base_sha": parent, "base_ref": f"refs/heads/{pull.base}"}
            self._changed(pull, "enqueued", by)
            self._tell("merge_group", "checks_requested", repo, by, merge_group=group)
            return sha

    def dequeue(self, pull: Pull, by: User | None = None) -> None:
        """The merge commits of those behind it are made again."""
        with self.lock:
            repo = pull.repo
            place = [other for other, _ in repo.queue].index(pull)
            repo.queue, dropped = repo.queue[:place], repo.queue[place:]
            for _, ref in dropped:
                group = {"head_sha": repo.git.refs[ref], "head_ref": ref}
                repo.git.point(ref, None)
                self._tell("merge_group", "destroyed", repo, by, merge_group=group)
            self._changed(pull, "dequeued", by)
            for other, _ in dropped[1:]:
                self.enqueue(other, by)

    def gate(self, commit: Pull | str) -> Gate | None:
        """What the latest `debatebot/gate` says on a pull request's head, or on a commit."""
        sha = commit.head if isinstance(commit, Pull) else commit
        for repo in self.repositories:
            if runs := [run for run in repo.check_runs if (run.sha, run.name) == (sha, GATE_CHECK)]:
                fields, notes = runs[-1].fields, tuple(runs[-1].annotations)
                title, summary = (fields.get("output", {}).get(part, "") for part in ("title", "summary"))
                return Gate(fields.get("conclusion", "pending"), title, summary, fields.get("details_url"), notes)
            if said := [status for status in repo.statuses if (status.sha, status.context) == (sha, GATE_CHECK)]:
                return Gate(said[-1].state, said[-1].description or "", url=said[-1].target_url)
        return None

    def rerequest(self, pull: Pull, by: User | None = None) -> None:
        """Presses Re-run on its latest check run."""
        with self.lock:
            run = [run for run in pull.repo.check_runs if run.sha == pull.head][-1]
            self._tell("check_run", "rerequested", pull.repo, by, check_run=self.views.check_run(run))

    def write_check_run(self, repo: Repo, run: CheckRun, fields: Json) -> None:
        """Annotations pile up, and a conclusion stays when the status is set back."""
        output = dict(fields.get("output", {}))
        annotations = output.pop("annotations", [])
        if len(annotations) > 50 or len(output.get("summary", "").encode()) > 65_535:
            raise Refusal(422, "Only 50 annotations and 65535 bytes of summary are allowed")
        run.annotations += annotations
        run.fields |= fields | ({"output": output} if output else {})
        if "conclusion" in run.fields:
            run.fields["status"] = "completed"
        if run not in repo.check_runs:
            repo.check_runs = [*repo.check_runs, run]
            self._tell("check_run", "created", repo, self.bot, check_run=self.views.check_run(run))
        if "conclusion" in fields:
            self._tell("check_run", "completed", repo, self.bot, check_run=self.views.check_run(run))

    def add_status(self, repo: Repo, status: Status, by: User) -> None:
        description = status.description or ""
        if len(description) > 140 or max(description, default="") > "\uffff":
            raise Refusal(422, "description is too long, or holds 4-byte Unicode")
        if sum((other.sha, other.context) == (status.sha, status.context) for other in repo.statuses) >= 1000:
            raise Refusal(422, "This SHA and context has reached the maximum number of statuses.")
        repo.statuses = [*repo.statuses, status]
        self._tell("status", "", repo, by, sha=status.sha, **self.views.status(status))

    def create_ref(self, repo: Repo, ref: str, sha: str, by: User) -> None:
        if ref in repo.git.refs:
            raise Refusal(422, "Reference already exists")
        repo.git.point(ref, sha)
        self._branch_moved(repo, ref, by)

    def _branch_moved(self, repo: Repo, ref: str, by: User | None) -> None:
        self._tell("push", "", repo, by, ref=ref, after=repo.git.refs[ref])
        for pull in repo.pulls:
            if pull.open and not pull.fork and ref == f"refs/heads/{pull.branch}":
                self._synchronize(pull, repo.git.refs[ref], by)

    def _synchronize(self, pull: Pull, sha: str, by: User | None) -> None:
        before = pull.head
        self._set_head(pull, sha)
        self._changed(pull, "synchronize", by or pull.creator, before=before, after=sha)

    def _set_head(self, pull: Pull, sha: str) -> None:
        git = pull.repo.git
        for ref in [_pull_ref(pull)] if pull.fork else [_pull_ref(pull), f"refs/heads/{pull.branch}"]:
            if git.refs.get(ref) != sha:
                git.point(ref, sha)
        pull.head, pull.base_sha = sha, pull.repo.tip(pull.base)
        pull.changes = git.changes(pull.base_sha, sha)


def _pull_ref(pull: Pull) -> str:
    return f"refs/pull/{pull.number}/head"
