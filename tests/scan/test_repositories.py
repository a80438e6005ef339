import base64
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from debatebot_workers.scan import ScanError, git, open_codebase, parse_repository
from tests.support.repos import Repo, issue, write_files


@pytest.mark.parametrize(
    "spec",
    [
        "acme/api",
        " https://github.com/acme/api/ ",
        "git@github.com:acme/api.git",
        "https://me:hush@github.com/acme/api",
    ],
)
def test_a_repository_has_one_name_however_it_is_written(spec):
    repository = parse_repository(spec)
    assert (repository.name, repository.web_url) == ("acme/api", "https://github.com/acme/api")
    assert "hush" not in repr(repository)


@pytest.mark.parametrize("spec", ["", "./missing", "ext::sh -c x", "ftp://me:hush@a/b", "https://me:hush/1@a/b"])
def test_what_is_no_repository_is_refused_without_echoing_a_password(spec):
    with pytest.raises(ScanError) as refusal:
        parse_repository(spec)
    assert "hush" not in str(refusal.value)


@contextmanager
def git_host(repo, login=None, moved_to=None):
    """Serves a repository over HTTP. Gives its address, and the logins that it was sent."""
    repo.git("update-server-info")
    seen = set()

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=repo.path)

        def do_GET(self):
            seen.add(given := base64.b64decode(self.headers.get("Authorization", "")[6:]).decode())
            if not moved_to and given == login:
                return super().do_GET()
            self.send_response(302 if moved_to else 401)
            self.send_header(
                *(("Location", f"http://{moved_to}{self.path}") if moved_to else ("WWW-Authenticate", "Basic"))
            )
            return self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_password_reaches_its_host_and_no_file_or_command_line(repo, opened, cache, monkeypatch):
    repo.commit({"a.py": "a = 1\n"})
    commands, start = [], git._Process
    monkeypatch.setattr(git, "_Process", lambda command, **more: commands.append(command) or start(command, **more))
    with git_host(repo, "me:hush/1") as (host, _):
        assert opened(f"http://me:hush%2F1@{host}/.git").paths() == ["a.py"]
        with pytest.raises(ScanError, match="refused the token") as refusal:
            opened(f"http://me:hush2@{host}/.git")
    assert commands
    assert "hush" not in str(commands) + str(refusal.value)
    assert not [path for path in cache.rglob("*") if path.is_file() and b"hush" in path.read_bytes()]


def test_a_password_does_not_follow_a_redirect_to_another_host(repo, opened):
    repo.commit({"a.py": "a = 1\n"})
    with (
        git_host(repo, "me:hush") as (other, seen),
        git_host(repo, moved_to=other) as (host, _),
        pytest.raises(ScanError, match="no token for its host"),
    ):
        opened(f"http://me:hush@{host}/.git")
    assert seen == {""}


def test_an_empty_missing_or_rewritten_repository_names_the_cause(repo, opened, tmp_path):
    for empty in (repo.remote(), repo.path):
        with pytest.raises(ScanError, match="api is empty"):
            opened(empty)
    with pytest.raises(ScanError, match=r"Can't fetch gone: .*does not appear to be a git repository"):
        opened((tmp_path / "gone").as_uri())
    repo.commit({"a.py": "a = 1\n"})
    with pytest.raises(ScanError, match="force-push"):
        opened(repo.remote(commit="1" * 40))


def test_a_change_is_read_after_its_branch_is_deleted_but_not_after_its_base_is(repo, opened):
    repo.commit({"a.py": "a = 1\n"})
    pull = repo.pull_request({"b.py": "b = 2\n"})
    repo.git("update-ref", "-d", pull.ref)

    assert [pin.commit for pin in opened(pull).pins] == [pull.commit]
    with pytest.raises(ScanError, match="acme/api has no release"):
        opened(pull.model_copy(update={"base": "release"}))


def test_a_commit_that_was_just_fetched_needs_no_host(repo, opened):
    pinned = repo.remote(commit=repo.commit({"a.py": "a = 1\n"}))
    opened(pinned)
    shutil.rmtree(repo.path)

    assert [pin.commit for pin in opened(pinned).pins] == [pinned.commit]


def test_a_checkout_is_read_at_its_head_and_its_config_runs_nothing(repo, opened, tmp_path):
    repo.commit({"a.py": "a = 1\n", ".gitattributes": "* filter=spy\n"})
    for key in ("filter.spy.clean", "core.fsmonitor"):
        repo.git("config", key, f"touch {tmp_path}/ran; cat")
    write_files(repo.path, {"a.py": "a = 2\n"})
    codebase = opened(repo.path)
    assert codebase.file_text("a.py") == "a = 1\n"
    assert "uncommitted changes" in codebase.gather(issue("Anything"), 1000).notes[0]
    assert not (tmp_path / "ran").exists()


def test_a_subfolder_is_a_tree_of_its_own_whether_committed_or_not(repo, opened):
    repo.commit({"web/app.ts": "let a\n", "b.py": "b = 1\n", ".gitignore": "unpacked\n"})
    write_files(repo.path, {"unpacked/c.py": "c = 1\n"})
    assert opened(repo.path / "web").read("app.ts").text == "1 | let a"
    assert opened(repo.path / "unpacked").paths() == ["c.py"]


def test_a_plain_folder_is_left_untouched_and_its_edits_are_seen(opened, tmp_path):
    folder = write_files(tmp_path / "tree", {"a.py": "apple = 1", ".gitignore": "out\n", "out/b.py": "apple = 2"})
    (folder / "link.py").symlink_to(write_files(tmp_path, {"outside.py": "apple = 3"}) / "outside.py")
    before = sorted(folder.rglob("*"))
    assert opened(folder).gather(issue("Apple"), 1000).files == ("a.py",)
    write_files(folder, {"a.py": "pear = 1"})
    assert opened(folder).gather(issue("Pear"), 1000).files == ("a.py",)
    assert sorted(folder.rglob("*")) == before


def test_other_encodings_are_read_and_what_is_not_text_is_not(repo, opened):
    text = "café = 1\r\nthé = 2\r\n"
    readable = {f"{encoding}.py": text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")}
    unreadable = {
        "lfs.py": "version https://git-lfs.github.com/spec/v1\n",
        "blob.py": b"caf\0",
        "big.py": "é" * 600_000,
    }
    commit = repo.commit(readable | unreadable)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},library")
    repo.git("commit", "--quiet", "--message=Add a submodule")
    codebase = opened(repo.remote())

    assert {codebase.read(path).text for path in readable} == {"1 | café = 1\n2 | thé = 2"}
    assert {codebase.read(path) for path in (*unreadable, "library")} == {None}
    pack = codebase.gather(issue("Café"), 5000)
    assert set(pack.files) == set(readable)
    assert pack.notes == ("Submodules were not read: library.", "Source files over 1 MB were not read: big.py.")


def test_a_full_cache_evicts_only_what_nobody_is_using(tmp_path, cache):
    busy, idle = (Repo(tmp_path / name, {"a.py": "a = 1\n"}).remote() for name in ("busy", "idle"))
    with open_codebase([busy], cache, 0) as codebase:
        with open_codebase([idle], cache, 0):
            assert len(list(cache.glob("*/clone.git"))) == 2
        assert len(list(cache.glob("*/clone.git"))) == 1
        assert codebase.file_text("a.py") == "a = 1\n"


def test_workers_that_share_a_cache_each_see_their_own_commit(repo, cache):
    repo.commit({"README.md": "Shop\n"})
    pulls = [repo.pull_request({f"part{n}.py": "widget = 1\n"}, number=n) for n in range(4)]

    def found(pull):
        with open_codebase([pull], cache, 1000) as codebase:
            return [exhibit.title for exhibit in codebase.search("widget")]

    with ThreadPoolExecutor(4) as workers:  # each opens the lock files itself, as a process would
        assert list(workers.map(found, pulls)) == [[f"part{n}.py:1-1"] for n in range(4)]


def test_a_checkout_says_which_end_of_a_change_it_lacks(repo, opened):
    repo.commit({"a.py": "a = 1\n"})
    for ends in ({"ref": "absent", "base": "main"}, {"ref": "main", "base": "absent"}):
        with pytest.raises(ScanError, match="api has no absent"):
            opened(parse_repository(str(repo.path)).model_copy(update=ends))


def test_a_git_that_hangs_is_ended_and_one_that_is_missing_is_named(tmp_path, monkeypatch):
    (write_files(tmp_path, {"git": "#!/bin/sh\nexec sleep 300\n"}) / "git").chmod(0o755)
    monkeypatch.setattr(git, "_TIMEOUT_SECONDS", 0.05)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(ScanError, match="git fetch took more than"):
        git.Git(tmp_path).run("fetch")

    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    with pytest.raises(ScanError, match="git is not installed"):
        git.Git(tmp_path).run("fetch")
