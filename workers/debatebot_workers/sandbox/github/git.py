"""A bare repository. Git compares and serves it, but we write it: a process for each change is slow."""

import hashlib
import os
import re
import subprocess
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Files = Mapping[str, str | bytes | None]  # None deletes

_AUTHOR_DATE = "1700000000 +0000"  # never changes, as in an amended commit
_NOT_A_REF = re.compile(r"^(?!refs/)|/[./]|\.\.|[./]$|\.lock(/|$)|@\{|[\0- \x7f~^:?*[\\]")  # git check-ref-format
_MOST_SHARED, _LARGEST_SHARED = 1000, 10_000  # answers, and bytes in each

# Git answers repositories with the same contents alike, and test after test makes the same one.
_shared_answers: dict[bytes, bytes] = {}


@dataclass(frozen=True)
class Change:
    status: str
    path: str
    old_path: str | None
    patch: str

    @property
    def hunks(self) -> list[range]:
        """The new file's lines that the diff shows, which are those that take a comment."""
        found = re.findall(r"^@@ -\S+ \+(\d+)(?:,(\d+))?", self.patch, re.MULTILINE)
        return [range(int(start), int(start) + int(count or 1)) for start, count in found]


def files_in(folder: Path) -> Files:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_bytes() for path in paths if ".git" not in path.parts}


class Git:
    def __init__(self, folder: Path, default_branch: str) -> None:
        self._folder = folder
        self._head = f"refs/heads/{default_branch}"
        self._commits = 0
        self._objects: dict[str, tuple[str, bytes]] = {}  # by ID, each one's type and content
        self._trees: dict[str, dict[str, str]] = {}  # by ID, each one's names and their IDs
        self._answers: dict[tuple[str, ...], bytes] = {}
        self._contents = hashlib.sha256(self._head.encode())  # alike in repositories that were given the same objects
        self.refs: dict[str, str] = {}
        for name in ("objects", "refs"):
            (folder / name).mkdir(parents=True)
        (folder / "HEAD").write_bytes(f"ref: {self._head}\n".encode())
        (folder / "packed-refs").touch()

    def run(self, *arguments: str) -> bytes:
        """For questions about objects, named by ID. Their answers never change, so they are kept."""
        if arguments not in self._answers:
            self._answers[arguments] = self._git(*arguments)
        return self._answers[arguments]

    def _git(self, *arguments: str, stdin: bytes = b"", protocol: str = "") -> bytes:
        state = self._state()
        question = hashlib.sha256(repr((state, arguments, stdin, protocol)).encode()).digest()
        if (answer := _shared_answers.get(question)) is None:
            answer = self._start_git(arguments, stdin, protocol)
            if len(_shared_answers) >= _MOST_SHARED:
                _shared_answers.clear()
            if len(answer) <= _LARGEST_SHARED and self._state() == state:  # a push may have come meanwhile
                _shared_answers[question] = answer
        return answer

    def _state(self) -> tuple[bytes, bytes]:
        """The objects and refs that git would find."""
        return self._contents.digest(), (self._folder / "packed-refs").read_bytes()

    def _start_git(self, arguments: tuple[str, ...], stdin: bytes, protocol: str) -> bytes:
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": ".",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROTOCOL": protocol,
        }
        command = ["git", *arguments]
        done = subprocess.run(command, input=stdin, cwd=self._folder, env=environment, capture_output=True, check=True)
        return done.stdout

    def commit(self, ref: str, files: Files, *parents: str) -> str:
        """Points `ref` at a new commit: the first parent's files, with these changes."""
        self._commits += 1
        who = "sandbox <sandbox@example.com>"
        lines = [
            f"tree {self._write_tree(self.root(parents[0]) if parents else '', files)}",
            *(f"parent {parent}" for parent in parents),
            f"author {who} {_AUTHOR_DATE}",
            f"committer {who} {1700000000 + self._commits} +0000",
            "\nChange some files",
        ]
        sha = self._write("commit", "\n".join(lines).encode())
        self.point(ref, sha)
        return sha

    def root(self, commit: str) -> str:
        return self._objects[commit][1].split()[1].decode()

    def _write_tree(self, old: str, files: Files) -> str:
        entries = dict(self._trees.get(old, {}))
        folders: dict[str, dict[str, str | bytes | None]] = defaultdict(dict)
        for path, content in files.items():
            name, slash, rest = path.partition("/")
            if slash:
                folders[name][rest] = content
            elif content is None:
                entries.pop(name, None)
            else:
                entries[name] = self._write("blob", content.encode() if isinstance(content, str) else content)
        for name, inner in folders.items():
            if self._trees[tree := self._write_tree(entries.get(name, ""), inner)]:
                entries[name] = tree
            elif entries.get(name) in self._trees:
                del entries[name]  # its last file has gone
        entries = dict(sorted(entries.items(), key=lambda it: it[0] + "/" * (it[1] in self._trees)))
        rows = (
            f"{40000 if sha in self._trees else 100644} {name}\0".encode() + bytes.fromhex(sha)
            for name, sha in entries.items()
        )
        tree = self._write("tree", b"".join(rows))
        self._trees[tree] = entries
        return tree

    def _write(self, kind: str, content: bytes) -> str:
        stored = f"{kind} {len(content)}\0".encode() + content
        sha = hashlib.sha1(stored, usedforsecurity=False).hexdigest()
        if sha not in self._objects:
            (folder := self._folder / "objects" / sha[:2]).mkdir(exist_ok=True)
            (folder / sha[2:]).write_bytes(zlib.compress(stored, 1))
            self._objects[sha] = kind, content
            self._contents.update(sha.encode())
        return sha

    def point(self, ref: str, sha: str | None) -> None:
        if _NOT_A_REF.search(ref) or any(ref.startswith(f"{it}/") or it.startswith(f"{ref}/") for it in self.refs):
            raise ValueError(f"Git would refuse the ref {ref}.")
        if sha is None:
            del self.refs[ref]
        else:
            self.refs[ref] = sha
        draft = self._folder / "packed-refs.new"
        draft.write_bytes("".join(f"{target} {name}\n" for name, target in self.refs.items()).encode())
        draft.replace(self._folder / "packed-refs")

    def find(self, name: str) -> tuple[str, str, bytes] | None:
        """The ID, type and content of an object, such as `main:README.md`."""
        revision, colon, path = name.partition(":")
        ref = self._head if revision == "HEAD" else revision
        sha = self.refs.get(ref) or self.refs.get(f"refs/heads/{ref}", revision)
        if colon and sha in self._objects:
            sha = self.root(sha)
            for step in filter(None, path.split("/")):
                sha = self._trees.get(sha, {}).get(step, "")
        return (sha, *self._objects[sha]) if sha in self._objects else None

    def entries(self, tree: str) -> list[tuple[str, str, bool]]:
        """Each one's name and ID, and whether it is a folder."""
        return [(name, sha, sha in self._trees) for name, sha in self._trees[tree].items()]

    def commits(self, base: str, head: str) -> list[str]:
        return self.run("rev-list", "--reverse", f"{base}..{head}").decode().split()

    def changes(self, base: str, head: str) -> list[Change]:
        """From the merge base."""
        listing, _, diff = self.run("diff", "-M", "--raw", "--patch", "-z", f"{base}...{head}").partition(b"\0\0")
        fields = iter(listing.decode().split("\0"))
        changes = []
        for section in re.split(r"^diff --git ", diff.decode(errors="replace"), flags=re.MULTILINE)[1:]:
            status = {"A": "added", "D": "removed", "R": "renamed"}.get(next(fields).split()[-1][0], "modified")
            old_path = next(fields) if status == "renamed" else None
            _, mark, hunks = section.partition("\n@@")
            changes.append(Change(status, next(fields), old_path, (mark + hunks).strip("\n")))
        return changes

    def changed_files(self, base: str, head: str) -> Files:
        files: dict[str, bytes | None] = {}
        for change in self.changes(base, head):
            if change.old_path:
                files[change.old_path] = None
            found = self.find(f"{head}:{change.path}")
            files[change.path] = found[2] if found else None
        return files

    def upload_pack(self, request: bytes | None, protocol: str) -> bytes:
        """Git's smart HTTP: the advertisement of refs if there is no request, else a pack."""
        command = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack"]
        command += ["--stateless-rpc", *(["--advertise-refs"] if request is None else []), "."]
        greeting = b"001e# service=git-upload-pack\n0000" if request is None else b""
        return greeting + self._git(*command, stdin=request or b"", protocol=protocol)
