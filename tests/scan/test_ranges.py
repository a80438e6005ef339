import os
from contextlib import ExitStack

import pytest

from debatebot_workers.scan import ScanError
from debatebot_workers.scan.cache import Cache
from debatebot_workers.scan.ranges import find_checkout, open_change
from tests.support.repos import Repo, write_files


@pytest.fixture
def change_in(cache):
    with ExitStack() as stack:
        yield lambda folder, revisions: stack.enter_context(
            open_change(find_checkout(str(folder)), revisions, Cache(cache, 1000))
        )


@pytest.fixture
def changed(change_in, opened):
    """The lines that a range adds, by file."""
    return lambda folder, revisions: opened(change_in(folder, revisions).repository).changed_lines()


def branched(repo):
    """Two commits ahead of main and one behind, with a new file on disk."""
    repo.commit({"shared.py": "a = 1\n", "src/kept.py": "b = 1\n"})
    repo.git("branch", "feature")
    repo.commit({"shared.py": "a = 2\n"})
    repo.git("switch", "--quiet", "feature")
    repo.commit({"one.py": "c = 1\n"})
    repo.commit({"two.py": "d = 1\n"})
    write_files(repo.path, {"new.py": "e = 1\n"})
    return repo


@pytest.fixture
def branch(repo):
    return branched(repo)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The folder of such a branch, for tests that only read it."""
    return branched(Repo(tmp_path_factory.mktemp("ranges") / "api")).path


@pytest.mark.parametrize(
    ("revisions", "paths"),
    [
        ("main...HEAD", "one.py two.py"),
        ("main...", "one.py two.py"),
        ("main..feature", "one.py shared.py two.py"),
        ("HEAD..main", "shared.py"),
        ("HEAD~1^!", "one.py"),
        ("HEAD^-", "two.py"),
        ("HEAD~2^!", "shared.py src/kept.py"),
        ("HEAD", "new.py"),
        ("HEAD~1", "new.py two.py"),
        ("main", "new.py one.py shared.py two.py"),
    ],
)
def test_a_range_means_what_it_does_to_git_diff_even_from_a_subfolder(checkout, changed, revisions, paths):
    assert sorted(changed(checkout / "src", revisions)) == paths.split()


def test_undoing_the_other_sides_commits_is_pointed_out(checkout, change_in):
    assert "also undoes" in change_in(checkout, "main..HEAD").notes[0]
    assert change_in(checkout, "main...HEAD").notes == ()


def test_what_is_not_committed_is_what_add_all_would_stage(repo, change_in, opened):
    names = ["staged.py", "edited.py", "gone.py", "restored.py", "was_a_file", "was_a_folder/a.py"]
    repo.commit({".gitignore": "*.log\n", "forced.log": "old\n"} | {name: f"# {name}\n" for name in names})
    write_files(repo.path, {"staged.py": "new\n", "restored.py": "new\n", "promised.py": "new\n"})
    repo.git("add", "staged.py", "restored.py")
    repo.git("add", "--intent-to-add", "promised.py")
    write_files(repo.path, {"gone.py": None, "was_a_file": None, "was_a_folder/a.py": None})
    (repo.path / "was_a_folder").rmdir()
    (repo.path / "was_a_folder").symlink_to("was_a_file")
    write_files(repo.path, {"restored.py": "# restored.py\n", "edited.py": "new\n", "forced.log": "new\n"})
    write_files(repo.path, {"was_a_file/a.py": "new\n", "-ü [1]\n.py": "new\n", "noise.log": "new\n"})
    write_files(repo.path, {".git/info/exclude": "private.txt\n", "private.txt": "new\n"})

    ours = change_in(repo.path, "HEAD").repository

    repo.git("add", "--all")
    assert repo.git("--git-dir", ours.url, "rev-parse", f"{ours.commit}^{{tree}}") == repo.git("write-tree")
    assert opened(ours).file_text("edited.py") == "new\n"


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_before_the_first_commit_every_file_is_new(repo, changed, hashes):
    repo.git("init", "--quiet", f"--object-format={hashes}", "fresh")
    write_files(repo.path / "fresh", {"staged.py": "a = 1\n", "new.py": "b = 1\nc = 1\n"})
    repo.git("-C", "fresh", "add", "staged.py")
    assert changed(repo.path / "fresh", "HEAD") == {"new.py": {1, 2}, "staged.py": {1}}


def test_line_endings_are_compared_as_the_checkout_does(repo, changed):
    repo.commit({"unix.py": "a\nb\n", "windows.py": "a\r\nb\r\n"})
    repo.git("config", "core.autocrlf", "true")
    write_files(repo.path, {"unix.py": "a\r\nc\r\n", "windows.py": "a\r\nc\r\n"})
    assert changed(repo.path, "HEAD") == {"unix.py": {2}, "windows.py": {2}}


def test_a_second_work_tree_that_is_sparse_lacks_nothing(branch, changed, tmp_path):
    branch.git("worktree", "add", "--quiet", tmp_path / "second", "main")
    branch.git("-C", tmp_path / "second", "sparse-checkout", "set", "--cone", "--sparse-index", "other")
    with pytest.raises(ScanError, match="is empty"):
        changed(tmp_path / "second", "HEAD")
    assert changed(write_files(tmp_path / "second", {"shared.py": "a = 3\n"}), "HEAD") == {"shared.py": {1}}


def test_a_repository_inside_the_checkout_is_named_as_unread(branch, change_in):
    Repo(branch.path / "inner", {"a.py": "a = 1\n"})
    assert change_in(branch.path, "HEAD").notes[-1] == "Not read, as each is a repository of its own: inner/."


def test_the_checkout_is_not_written_to_and_nothing_that_it_configures_is_run(branch, changed, tmp_path):
    spy = tmp_path / "spy"
    spy.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    spy.chmod(0o755)
    branch.commit({".gitattributes": "* filter=spy diff=spy\n"})
    for key in ("filter.spy.clean", "filter.spy.process", "diff.spy.textconv", "diff.external", "core.fsmonitor"):
        branch.git("config", key, spy)
    branch.git("config", "filter.spy.required", "true")
    (branch.path / ".git/hooks").mkdir()
    (branch.path / ".git/hooks/post-index-change").symlink_to(spy)
    write_files(branch.path, {"one.py": "c = 2\n", "copy.py": "b = 1\n"})
    for path in branch.path.glob(".git/**/*"):  # an index older than its files makes git read them all
        os.utime(path, (1, 1), follow_symlinks=False)

    def state():
        return {path: path.lstat().st_mtime_ns for path in branch.path.rglob("*")}

    before = state()
    assert sorted(changed(branch.path, "HEAD")) == ["copy.py", "one.py"]
    assert "two.py" in changed(branch.path, "main...HEAD")
    assert state() == before
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("revisions", "cause"),
    [
        ("HEAD...HEAD", "is empty"),
        ("HEAD...HEAD~1", "is empty"),
        ("mian...HEAD", "no revision called mian"),
        ("HEAD~9", "no revision called HEAD~9"),
        ("--output=x", "is not a range"),
        ("main..--output=x", "no revision called --output=x"),
        ("main..^HEAD", r"no revision called \^HEAD"),
        ("", "is not a range"),
    ],
)
def test_what_is_no_change_is_refused_with_its_cause(checkout, change_in, revisions, cause):
    with pytest.raises(ScanError, match=cause):
        change_in(checkout, revisions)


def test_a_shallow_clone_is_told_how_to_get_the_history_that_it_lacks(branch, changed, tmp_path):
    clone = tmp_path / "clone"
    branch.git("clone", "--quiet", "--depth=1", "--no-single-branch", branch.path.as_uri(), clone)

    for revisions in ("origin/main...HEAD", "HEAD^!"):
        with pytest.raises(ScanError, match="git fetch --unshallow"):
            changed(clone, revisions)
    with pytest.raises(ScanError, match="Did you mean origin/main"):
        changed(clone, "main...HEAD")
    assert changed(write_files(clone, {"new.py": "e = 1\n"}), "HEAD") == {"new.py": {1}}
