"""Real git repositories, made in a moment."""

import os
import subprocess

from debatebot.core.evidence import Repository
from debatebot.core.subject import Subject, SubjectRef

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "maintenance.auto",
    "GIT_CONFIG_VALUE_0": "false",
    **{f"GIT_{role}_NAME": "maintainer" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "maintainer@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def write_files(folder, files):
    """A value is text, bytes, or None to delete the file."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class Repo:
    def __init__(self, path, files=None):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--template=", "--initial-branch=main")
        if files:
            self.commit(files)

    def git(self, *arguments):
        environment = {"PATH": os.environ["PATH"], **_ENVIRONMENT}
        done = subprocess.run(["git", *arguments], cwd=self.path, env=environment, check=True, stdout=subprocess.PIPE)
        return done.stdout.decode().strip()

    def commit(self, files, message="Change"):
        write_files(self.path, files)
        self.git("add", "--all", "--force")
        summary = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", f"--message={message}")
        return summary.partition("]")[0].split()[-1]  # as in "[main 5e02b76...] Change"

    def pull_request(self, files, number=7):
        """Commits on top of main, at refs/pull/N/head alone, as a fork does. Gives its Repository."""
        self.git("switch", "--quiet", "--detach", "main")
        commit = self.commit(files)
        self.git("update-ref", f"refs/pull/{number}/head", commit)
        self.git("switch", "--quiet", "main")
        return self.remote(commit=commit, ref=f"refs/pull/{number}/head", base="main")

    def remote(self, **fields):
        """As a repository that has to be fetched."""
        name = f"acme/{self.path.name}"
        return Repository(name=name, url=self.path.as_uri(), web_url=f"https://github.com/{name}", **fields)


def issue(title, description=""):
    ref = SubjectRef(tracker="file", id="issue")
    return Subject(ref=ref, kind="file", name="issue.md", title=title, description=description)


def everything_in(pack):
    return "\n".join([*(f"{each.title}\n{each.text}" for each in (*pack.diff, *pack.exhibits)), *pack.notes])
