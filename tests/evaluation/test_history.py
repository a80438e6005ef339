from itertools import count

import pytest

from debatebot.settings import Settings
from debatebot_workers.evaluation.blame import Blame, blames_in
from debatebot_workers.evaluation.commits import Commit
from debatebot_workers.evaluation.history import _History, select
from debatebot_workers.scan import parse_repository
from tests.support.repos import Repo


@pytest.mark.parametrize(
    ("message", "blamed"),
    [
        ('Revert "Add x"\n\nThis reverts commit abc1234, reversing\nchanges made to def5678.', ["abc1234"]),
        ('Revert "Add x (#12)" (#13)\n\nReverts acme/shop#12', [12]),
        ('Revert "Add x"', ["Add x"]),
        ("Partial revert of abc1234 and def5678", ["abc1234", "def5678"]),
        ('Guard x\n\nFixes: ABC1234DEF56 ("Add x")', ["abc1234def56"]),
        ("Guard x\n\nFixes: 1234567", ["1234567"]),
        ("Guard x\n\nRegression from #12", [12]),
        ("Guard x, a regression since\ncommit `abc1234`", ["abc1234"]),
        ("Fix regression in PR #12, #14", [12, 14]),
        ("Guard x\n\nRegressed-by: abc1234", ["abc1234"]),
        ("Guard x\n\nBroken by https://github.com/acme/shop/pull/12", [12]),
        ("Guard x\n\nCaused by https://gitlab.com/acme/shop/-/commit/abc1234.", ["abc1234"]),
        ("Guard x\n\nIntroduced in abc1234.", ["abc1234"]),
        ("Guard x\n\nThis was introduced by !12", [12]),
        ("Fix the crash introduced in abc1234", ["abc1234"]),
        ("Guard x\n\nabc1234 introduced a subtle bug, and #12 broke y.", ["abc1234", 12]),
        ("Guard x\n\nFixes #12\nFixes: https://github.com/acme/shop/pull/13", []),
        ("Guard x\n\nFollow-up to abc1234", []),
        ("Add a regression test for #12", []),
        ("Guard x\n\nThis is not a regression from abc1234", []),
        ("Document the option introduced in abc1234", []),
        ("Drop x\n\nIt was introduced in abc1234 to save a query.", []),
        ("Guard x\n\nThe bug was fixed in abc1234, then reverted in def5678.", []),
    ],
)
def test_blames_are_read_as_people_write_them(message, blamed):
    found = blames_in(Commit("0" * 40, ("1" * 40,), "2026-01-01", message))
    assert [it.sha or it.number or it.title for it in found] == blamed


class Project(Repo):
    _serial = count()  # so that every commit changes a file

    def add(self, message):
        return self.commit({"log.txt": f"{message}\n{next(self._serial)}"}, message)

    def merge(self, number, message):
        self.git("switch", "--quiet", "--create", f"pr{number}")
        inner = self.add(message)
        self.git("switch", "--quiet", "main")
        title = message.partition("\n")[0]
        self.git(
            "merge", "--quiet", "--no-ff", f"pr{number}", "-m", f"Merge pull request #{number} from a/b\n\n{title}"
        )
        return inner, self.git("rev-parse", "HEAD")

    def select(self, last=10, unblamed=0, folder=""):
        return select(parse_repository(str(self.path / folder)), Settings(), last, unblamed)

    def blamed(self):
        return {it.commit: [fix.commit for fix in it.fixes] for it in self.select().blamed}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop", {"README.md": "A shop."})


def test_a_number_is_found_through_a_squash_a_merge_or_a_trailer(project):
    squashed, closing = project.add("Add x (#1)"), project.add("Add y\n\nCloses #2")
    _, merged = project.merge(3, "Add z")
    project.add("Add w (#4)")
    project.add("Work round a regression from other/library#4")
    fix, _ = project.merge(5, "Fix regression from #1, acme/shop#2 and #3")

    assert project.blamed() == {merged: [fix], closing: [fix], squashed: [fix]}
    assert project.select().blamed[0].title == "Add z"


def test_a_lost_hash_is_found_by_its_title_or_left_out(project):
    added = project.add("Add x")
    project.add("Tidy")
    project.add("Tidy")
    revert = project.add('Revert "Add x"\n\nThis reverts commit 0123abc.')
    project.add('Mend\n\nFixes: 0123abc ("Tidy")')

    assert project.blamed() == {added: [revert]}
    assert "were left out: 1." in project.select().notes[0]


def test_an_ambiguous_hash_is_not_guessed():
    fix, second, first = "f" * 40, "abc1234" + "1" * 33, "abc1234" + "0" * 33
    commits = [Commit(fix, (second,), "", ""), Commit(second, (first,), "", ""), Commit(first, (), "", "")]
    history = _History(commits, set())
    assert [history.find(Blame("", sha=sha), commits[0]) for sha in ("abc1234", "abc12340")] == [None, commits[2]]


def test_a_revert_that_was_reverted_blames_nothing(project):
    added = project.add("Add x")
    revert = project.add(f'Revert "Add x"\n\nThis reverts commit {added}.')
    again = project.add(f'Reapply "Add x"\n\nThis reverts commit {revert}.')
    assert (project.blamed(), project.select(unblamed=5).unblamed) == ({}, ())

    project.add(f'Revert "Reapply "Add x""\n\nThis reverts commit {again}.')
    assert project.blamed() == {added: [revert]}


def test_a_root_commit_and_a_shallow_clone_are_explained(project, tmp_path):
    project.add(f"Fixes: {project.git('rev-parse', 'HEAD')}")
    assert (project.blamed(), "no parent" in project.select().notes[0]) == ({}, True)

    project.add(f"Fixes: {project.add('Add x')}")
    project.git("clone", "--quiet", "--depth=2", project.path.as_uri(), str(tmp_path / "shallow"))
    shallow = project.select(folder="../shallow")
    assert (shallow.blamed, "git fetch --unshallow" in shallow.notes[0]) == ((), True)


def test_unblamed_commits_are_ordinary_work_of_the_same_time(project):
    older, first, between = project.add("Older"), project.add("First"), project.add("Between")
    project.commit({}, "Empty")
    second, _ = project.merge(1, "Second")
    project.add(f"Regression from {first} and {second}")
    newer = project.add("Newer")

    def chosen(many):
        return [it.commit for it in project.select(unblamed=many).unblamed]

    assert [chosen(None), chosen(2), chosen(9)] == [[between], [between, older], [newer, between, older]]
    assert ([it.commit for it in project.select(last=1).blamed], project.select(last=1).blamed_in_all) == ([second], 2)


def test_a_folder_of_a_checkout_has_only_its_own_commits(project):
    inside, outside = project.commit({"api/x.py": "x = 1"}), project.add("Elsewhere")
    project.add(f"Regression from {inside}, {outside}")
    assert [it.commit for it in project.select(folder="api").blamed] == [inside]
