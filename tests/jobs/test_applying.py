"""Who may revise and apply, and which revision `apply` means."""

import pytest

from debatebot.core.history import Applied, Revised, entries
from debatebot.core.markdown import Dialect
from debatebot.core.policy import Policy
from debatebot.core.revision import Edit, Revision
from debatebot.core.spec import fingerprints
from debatebot.core.subject import IssueLink, Person
from debatebot_workers.jobs.reconcile.facts import LinkedIssue, Links
from tests.support.pure_pull import PurePull
from tests.support.pure_thread import OUTSIDER, PureThread


def propose(thread, diffs=("-old\n+new",)):
    """The job's result, which the thread has yet to see."""
    case = thread.case
    revision = Revision(
        debate_id="first",
        decisions=fingerprints(case.record, case.history),
        before="",
        after="",
        earlier="old",
        edits=[Edit(rows=["C1"], start=0, end=3, new="new") for _ in diffs],
        diffs=diffs,
    )
    case.history.append(Revised(at=thread.facts.now, key=case.desk.short_jobs[0].key, revision=revision))


@pytest.fixture
def thread():
    thread = PureThread(deciders=["maintainer"])
    thread.reply("agree all\n/debate revise")
    propose(thread)
    return thread


def applied(thread):
    return len(entries(thread.case.history, Applied))


def test_a_revision_is_written_once(thread):
    thread.look()
    thread.reply("/debate apply")
    thread.reply("/debate apply")
    assert (applied(thread), "written already" in thread.said) == (1, True)


@pytest.mark.parametrize("person", [OUTSIDER, Person(id="member", name="member")])
@pytest.mark.parametrize("command", ["/debate revise", "/debate apply"])
def test_only_those_who_may_decide_can_revise_or_apply(thread, person, command):
    thread.look()
    thread.reply(command, by=person)
    assert "revise the spec" in thread.said or "Only members" in thread.said
    assert (applied(thread), thread.case.desk.short_jobs) == (0, [])


def test_any_member_can_read_the_brief(thread):
    thread.reply("/debate brief", by=Person(id="member", name="member"))
    assert "## Brief" in thread.said


def test_a_revision_that_nobody_could_have_read_is_not_written(thread):
    thread.reply("/debate apply")
    assert (applied(thread), "before the latest revision was shown" in thread.said) == (0, True)


def test_a_revision_whose_request_was_deleted_unanswered_is_not_written(thread):
    thread.delete(thread.comments[0])
    thread.reply("agree all\n/debate apply")
    assert (applied(thread), "No revision is waiting" in thread.said) == (0, True)


@pytest.mark.parametrize(
    ("since", "cause"), [("reopen C2", "the decision on C2 has changed"), ("/debate", "A debate is under way")]
)
def test_a_revision_lapses_with_what_it_was_made_from(thread, since, cause):
    thread.look()
    thread.reply(since)
    thread.reply("/debate apply")
    assert (applied(thread), cause in thread.said) == (0, True)


def test_with_nothing_decided_no_job_is_paid_for():
    thread = PureThread()
    thread.reply("/debate revise")
    assert (thread.said, thread.case.desk.short_jobs) == ("No row has been decided yet.", [])


def test_a_long_revision_is_shown_whole_over_several_comments():
    thread = PureThread()
    thread.reply("agree all\n/debate revise")
    propose(thread, [f"+{n} {'word ' * 400}" for n in range(10)])

    pages = [it.body for it in thread.look(dialect=Dialect("plus", 5000)).case.desk.outbox]

    assert max(map(len, pages)) < 5000
    assert "".join(pages).count("word") >= 3980  # a very long line is folded, perhaps within a word
    assert all(f"+{n} word" in "".join(pages) for n in range(10))


def test_editing_an_old_apply_writes_no_later_revision():
    thread = PureThread()
    thread.reply("/debate apply")
    thread.reply("agree all\n/debate revise")
    propose(thread)
    thread.look()
    thread.edit(thread.comments[0], "/debate apply please")
    assert (applied(thread), "before the latest revision was shown" in thread.said) == (0, True)


def test_a_yes_to_applying_one_revision_writes_no_other(thread):
    thread.look()
    thread.case.policy = Policy()
    thread.reply("/debate apply\n\nThat reads well enough to me")
    thread.sort("failed")
    thread.reply("/debate revise", by=Person(id="member", name="member"))
    propose(thread)
    thread.look()
    thread.reply("yes")
    assert (applied(thread), "lapsed" in thread.said) == (0, True)


def test_nothing_is_written_while_the_policy_that_says_who_may_is_broken(thread):
    thread.look()
    thread.write("/debate apply")
    thread.look(policy_fault="The policy file is broken.")
    assert (applied(thread), "policy file is broken" in thread.said) == (0, True)


def test_a_pull_request_has_no_spec_to_revise_and_its_brief_only_names_the_issue():
    pull, issue = PurePull("C1"), LinkedIssue(IssueLink(name="ENG-1"), is_shut=True, case=PureThread("I1").case)
    pull.links = Links(issues=[issue])

    pull.reply("agree all\n/debate revise")
    assert "they are mended in its code" in pull.said

    pull.reply("/debate brief")
    assert "Problem c1" in pull.said
    assert "ENG-1" in pull.said
    assert "Problem i1" not in pull.said


def test_a_revision_and_a_brief_wait_for_the_decisions_that_are_written_beside_them():
    thread = PureThread()
    thread.reply("agree all except C2: we store no passwords\n/debate revise\n/debate brief")
    assert (thread.said, thread.case.desk.short_jobs) == ("", [])

    thread.sort("stands")
    assert [job.name for job in thread.case.desk.short_jobs] == ["revise_spec"]
    assert "we store no passwords" in thread.said


@pytest.mark.parametrize(("verdict", "revisions"), [("taken back", 0), ("failed", 1)])
def test_a_revision_is_listed_with_decisions_that_are_not_recorded_and_a_yes_covers_it(verdict, revisions):
    thread = PureThread()
    thread.reply("agree all except C2: we store no passwords\n/debate revise")
    thread.sort(verdict)
    assert ("/debate revise" in thread.said, thread.case.desk.short_jobs) == (True, [])

    thread.reply("yes")
    assert len(thread.case.desk.short_jobs) == revisions
