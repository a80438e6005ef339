from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from debatebot.core.markdown import Dialect
from debatebot.core.record import Severity
from debatebot.core.subject import IssueLink, Person
from debatebot.trackers.base import NewIssue, Placement, TrackerError, TrackerUnavailable
from debatebot.trackers.linear.ids import client_ids
from debatebot.trackers.linear.tracker import LinearTracker
from debatebot_workers.sandbox.linear import LinearStandIn
from tests.support.linear import new_linear

NONE = frozenset()
RUNNING = frozenset({"debate:running"})
REQUEST = frozenset({"needs-debate"})
FOLLOW_UP = NewIssue(title="Limit the export", body="It has no bound.", severity=Severity.IMPORTANT)


def connect(linear):
    return closing(LinearTracker(linear.api_url, linear.api_key, 10_000))


@pytest.fixture
def linear():
    with new_linear() as linear:
        yield linear


@pytest.fixture
def tracker(linear):
    with connect(linear) as tracker:
        yield tracker


@pytest.fixture
def issue(linear):
    return linear.create_issue("Export as CSV", "All rows.", labels=["needs-debate", "Feature"], project="Reports")


@pytest.fixture
def snapshot(linear, tracker, issue):
    snapshot = tracker.read(issue.id)
    linear.calls.clear()
    return snapshot


def bodies(issue):
    return [comment.body for comment in issue.comments]


def test_one_query_reads_an_issue_with_its_thread(linear, tracker, issue):
    child = linear.create_issue("Stream it", "In chunks.", labels=["needs-debate"], parent=issue, project="Reports")
    root = linear.comment(child, "first")
    linear.edit_comment(linear.comment(child, "secnod", parent=root), "second")
    linear.attach(child, "https://github.com/acme/api/pull/7/files")
    linear.attach(child, "https://github.com/acme/api/issues/8")

    snapshot = tracker.read(child.id)

    assert linear.calls == ["issue"]
    assert (snapshot.subject.ref.key, snapshot.subject.name) == (f"linear:{child.id}", "ENG-2")
    assert (snapshot.subject.description, snapshot.parent.description) == ("In chunks.", "All rows.")
    assert snapshot.labels == ("needs-debate",)
    assert [(each.body, each.thread_id, bool(each.edited_at)) for each in snapshot.comments] == [
        ("first", None, False),
        ("second", root.id, True),
    ]
    assert snapshot.placement == Placement(
        team=("ENG", "Engineering"), project="Reports", pull_requests=("https://github.com/acme/api/pull/7",)
    )
    assert tracker.dialect == Dialect(folds="plus", limit=10_000)


def test_long_threads_and_many_labels_are_read_to_the_end(linear, tracker):
    issue = linear.create_issue("Busy", "", labels=[f"area {n}" for n in range(60)])
    for n in range(205):
        linear.comment(issue, f"comment {n}")
    for n in range(55):
        linear.attach(issue, f"https://github.com/acme/api/pull/{n}")

    snapshot = tracker.read(issue.id)

    assert [comment.body for comment in snapshot.comments] == bodies(issue)
    assert set(snapshot.labels) == issue.labels
    assert len(snapshot.placement.pull_requests) == 55
    assert len(linear.calls) == 5


def test_a_deleted_or_unknown_issue_reads_as_nothing(linear, tracker, issue):
    linear.delete_issue(issue)
    assert tracker.read(issue.id) is None
    assert tracker.read("3f0c8a52-0000-4000-8000-000000000000") is None


def test_each_state_has_its_phase(linear, tracker, issue):
    phases = []
    for state in ("Backlog", "Todo", "In Progress", "In Review", "Done", "Canceled"):
        linear.move(issue, state)
        phases.append(tracker.read(issue.id).state.phase)
    assert phases == ["waiting", "waiting", "started", "started", "done", "cancelled"]


@pytest.mark.parametrize(
    ("standing", "is_bot", "is_member"),
    [
        ({}, False, True),
        ({"guest": True}, False, False),
        ({"active": False}, False, False),
        ({"external": True}, False, False),
        ({"app": True}, True, False),
        ({"integration": True}, True, False),
    ],
)
def test_only_active_people_who_are_not_guests_are_members(linear, tracker, issue, standing, is_bot, is_member):
    user = linear.add_user("writer", **standing)
    before_they_wrote = tracker.read(issue.id)
    assert bool(tracker.member(before_they_wrote, Person(id=user.id, name="writer"))) is is_member

    linear.comment(issue, "agree all", by=user)
    snapshot = tracker.read(issue.id)
    author = snapshot.comments[0].author
    assert (author.name, author.is_bot, bool(tracker.member(snapshot, author))) == ("writer", is_bot, is_member)


def test_the_keys_owner_is_a_person_and_checking_a_writer_costs_no_call(linear, tracker, issue):
    linear.comment(issue, "agree all")
    snapshot = tracker.read(issue.id)
    [comment] = snapshot.comments

    assert tracker.member(snapshot, comment.author).handles == (linear.owner.id, "owner", "owner@example.com")
    assert tracker.editor(snapshot, comment) == comment.author
    assert linear.calls == ["issue"]


def test_a_departure_shows_at_the_next_read(linear, tracker, issue):
    maintainer = linear.add_user("maintainer")
    linear.comment(issue, "agree all", by=maintainer)
    author = tracker.read(issue.id).comments[0].author
    maintainer.active = False
    assert tracker.member(tracker.read(issue.id), author) is None


def test_the_labeller_is_whoever_added_the_label_last(linear, tracker, issue):
    linear.let_time_pass(timedelta(minutes=4))
    for name in ("maintainer", "guest"):
        linear.remove_label(issue, "needs-debate")
        linear.add_label(issue, "needs-debate", by=linear.add_user(name))
    for n in range(55):
        linear.edit_issue(issue, title=f"Title {n}")
    assert tracker.labeller(tracker.read(issue.id), "Needs-Debate").name == "guest"


def test_a_label_without_history_counts_as_the_creators(linear, tracker):
    issue = linear.create_issue("New", "", labels=["needs-debate"], by=linear.add_user("guest", guest=True))
    snapshot = tracker.read(issue.id)
    assert tracker.labeller(snapshot, "needs-debate").name == "guest"
    assert tracker.labeller(snapshot, "absent") is None


def test_a_key_names_one_comment_even_with_an_old_snapshot(tracker, issue, snapshot):
    first = tracker.put_comment(snapshot, "record", "one")
    second = tracker.put_comment(snapshot, "record", "two")
    tracker.put_comment(snapshot, "notice", "three")
    assert first.id == second.id
    assert bodies(issue) == ["two", "three"]


def test_a_known_comment_is_rewritten_in_one_call(linear, tracker, issue, snapshot):
    for known in (tracker.put_comment(snapshot, "record", "one"), linear.comment(issue, "from an import")):
        snapshot = tracker.read(issue.id)
        linear.calls.clear()
        assert tracker.put_comment(snapshot, "record", "new", known_id=known.id).id == known.id
        assert linear.calls == ["commentUpdate"]
    assert bodies(issue) == ["new", "new"]


def test_a_comment_whose_reply_was_lost_is_not_posted_twice(linear, tracker, issue, snapshot):
    linear.fail_next("commentCreate", "lost_reply")
    with pytest.raises(TrackerUnavailable):
        tracker.put_comment(snapshot, "record", "one")
    assert linear.calls == ["commentCreate"]

    tracker.put_comment(snapshot, "record", "one")
    assert bodies(issue) == ["one"]


@pytest.mark.parametrize("remembered", [True, False])
def test_a_deleted_comment_is_posted_anew_once(linear, tracker, issue, snapshot, remembered):
    for _ in range(2):
        posted = tracker.put_comment(snapshot, "record", "old")
        snapshot = tracker.read(issue.id)
        linear.delete_comment(issue.comments[0])
    for view in (snapshot, tracker.read(issue.id)):
        tracker.put_comment(view, "record", "new", known_id=posted.id if remembered else None)
    assert bodies(issue) == ["new"]


def test_after_the_key_changes_hands_the_comment_is_posted_anew_once(linear, tracker, issue, snapshot):
    old = tracker.put_comment(snapshot, "record", "old")
    linear.owner = linear.add_user("successor")
    for body in ("new", "newer"):
        tracker.put_comment(tracker.read(issue.id), "record", body, known_id=old.id)
    assert bodies(issue) == ["old", "newer"]


def test_a_refused_rewrite_of_our_own_comment_posts_no_copy(tracker, issue, snapshot):
    tracker.put_comment(snapshot, "record", "one")
    with pytest.raises(TrackerError, match="body should not be empty"):
        tracker.put_comment(tracker.read(issue.id), "record", "")
    assert bodies(issue) == ["one"]


def test_an_answer_joins_the_thread_or_stands_alone_when_that_is_gone(linear, tracker, issue):
    root = linear.comment(issue, "root")
    linear.comment(issue, "reply", parent=root)
    snapshot = tracker.read(issue.id)
    for under in snapshot.comments:
        assert tracker.put_comment(snapshot, under.id, "answer", under=under).thread_id == root.id

    linear.delete_comment(root)
    assert tracker.put_comment(snapshot, "late", "answer", under=snapshot.comments[1]).thread_id is None


def test_ids_never_change_between_releases():
    assert client_ids("issue", "comment", "record")[0] == "d9b888b2-0232-4c28-93ad-67b27a4781af"


def test_reacting_twice_or_to_a_deleted_comment_is_harmless(linear, tracker, issue):
    reply = linear.comment(issue, "agree all")
    snapshot = tracker.read(issue.id)
    tracker.react(snapshot, snapshot.comments[0])
    tracker.react(snapshot, snapshot.comments[0])
    linear.delete_comment(reply)
    tracker.react(snapshot, snapshot.comments[0])
    assert reply.reactions == ["+1"]


def test_labels_are_swapped_in_one_write_and_others_stay(linear, tracker, issue, snapshot):
    linear.add_label(issue, "added meanwhile")
    linear.take_deliveries()
    for _ in range(2):
        tracker.change_labels(snapshot, RUNNING, REQUEST | {"debate:failed"})

    assert issue.labels == {"Feature", "added meanwhile", "debate:running"}
    assert linear.calls == ["issue+issueLabels", "issueLabelCreate", "issueUpdate", "issue+issueLabels"]
    assert len(linear.take_deliveries()) == 1
    assert linear.labels[-1].team is None


def test_the_teams_own_label_is_found_in_any_case_among_many(linear, tracker, issue, snapshot):
    own = linear.create_label("Debate:Running", linear.team)
    for n in range(55):
        linear.create_label("debate:running", linear.add_team(f"T{n}", f"Team {n}"))
    tracker.change_labels(snapshot, RUNNING, NONE)
    assert own in issue.applied_labels

    tracker.change_labels(snapshot, NONE, RUNNING)
    assert own not in issue.applied_labels


@pytest.mark.parametrize("obstacle", ["no right", "another team has the name"])
def test_a_label_that_cannot_be_the_workspaces_is_made_for_the_team(linear, tracker, issue, snapshot, obstacle):
    if obstacle == "no right":
        linear.owner_manages_workspace_labels = False
    else:
        linear.create_label("debate:running", linear.add_team("OPS", "Operations"))
    tracker.change_labels(snapshot, RUNNING, NONE)
    assert (issue.applied_labels[-1].name, issue.applied_labels[-1].team) == ("debate:running", linear.team)


def test_a_label_that_cannot_be_made_says_what_to_do(tracker, snapshot):
    with pytest.raises(TrackerError, match=r"add it in Linear's settings.*80 characters"):
        tracker.change_labels(snapshot, frozenset({"x" * 81}), NONE)


def test_a_label_made_by_another_worker_at_the_last_moment_is_used(linear, tracker, issue, snapshot, monkeypatch):
    create = linear.create_label
    monkeypatch.setattr(linear, "create_label", lambda name, team: create(name) and create(name, team))
    tracker.change_labels(snapshot, RUNNING, NONE)
    assert "debate:running" in issue.labels
    assert linear.calls == ["issue+issueLabels", "issueLabelCreate", "issueLabels", "issueUpdate"]


def test_workers_racing_leave_one_label_and_one_comment(linear, issue, snapshot):
    def work(_):
        with connect(linear) as tracker:
            tracker.change_labels(snapshot, RUNNING, REQUEST)
            tracker.put_comment(snapshot, "record", "one")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [label.name for label in linear.labels].count("debate:running") == 1
    assert (issue.labels, bodies(issue)) == ({"Feature", "debate:running"}, ["one"])


@pytest.mark.parametrize(
    ("came_from", "goes_to"), [("Todo", "Todo"), ("In Review", "In Review"), ("Done", "Backlog"), (None, "Backlog")]
)
def test_an_issue_goes_back_to_where_it_was_unless_that_was_finished(linear, tracker, issue, came_from, goes_to):
    state_id = {state.name: state.id for state in linear.team.states}.get(came_from)
    linear.move(issue, "In Progress")
    assert tracker.move_back(tracker.read(issue.id), state_id).name == goes_to == issue.state


def test_another_teams_state_is_no_place_to_go_back_to(linear, tracker, issue):
    linear.move(issue, "In Progress")
    tracker.move_back(tracker.read(issue.id), linear.add_team("OPS", "Operations").states[1].id)
    assert issue.state == "Backlog"


def test_an_issue_is_found_by_name_or_address(linear, tracker, snapshot):
    other = linear.create_issue("Later", "")
    for reference in ("ENG-2", "eng-2", other.url, other.url.removesuffix("/later"), f"{other.url}#comment-1"):
        assert tracker.find_issue(snapshot, reference) == IssueLink(name="ENG-2", url=other.url)


def test_what_is_not_a_live_issue_of_this_workspace_is_not_found(linear, tracker, snapshot):
    linear.delete_issue(linear.create_issue("Gone", ""))
    elsewhere = "https://linear.app/debatebot/issue/ENG-1/export"
    for reference in ("ENG-2", "ENG-99", "#1", "acme/api#1", "https://github.com/acme/api/issues/1", elsewhere, ""):
        assert tracker.find_issue(snapshot, reference) is None
    assert linear.calls == ["issue"] * 3  # only what looks like Linear's is asked about


def test_a_follow_up_is_filed_once_though_its_reply_is_lost(linear, tracker, issue, snapshot):
    linear.fail_next("issueCreate", "lost_reply")
    with pytest.raises(TrackerUnavailable):
        tracker.file_issue(snapshot, "I3", FOLLOW_UP)
    link = tracker.file_issue(snapshot, "I3", FOLLOW_UP)

    [_, filed] = linear.issues
    assert link == IssueLink(name="ENG-2", url=filed.url)
    assert (filed.description, filed.state, filed.priority, filed.parent) == ("It has no bound.", "Backlog", 2, None)
    assert filed.project is issue.project


def test_a_sub_issue_is_ready_to_start_and_its_title_fits(linear, tracker, issue, snapshot):
    tracker.file_issue(
        snapshot, "C1", NewIssue(title="a\nb" * 200, body="", severity=Severity.CRITICAL, sub_issue=True)
    )
    filed = linear.issues[-1]
    assert (filed.parent, filed.state, filed.priority, len(filed.title)) == (issue, "Todo", 1, 255)


def test_a_deleted_follow_up_is_filed_anew_once(linear, tracker, snapshot):
    tracker.file_issue(snapshot, "I3", FOLLOW_UP)
    linear.delete_issue(linear.issues[-1])
    assert [tracker.file_issue(snapshot, "I3", FOLLOW_UP).name for _ in range(2)] == ["ENG-3", "ENG-3"]


def test_the_schema_that_ships_serves_a_whole_conversation():
    with LinearStandIn() as linear, connect(linear) as tracker:
        issue = linear.create_issue("Export", "", labels=["needs-debate"])
        snapshot = tracker.read(issue.id)
        tracker.change_labels(snapshot, RUNNING, REQUEST)
        tracker.put_comment(snapshot, "record", "one")
        tracker.file_issue(snapshot, "I3", FOLLOW_UP)
        assert (issue.labels, bodies(issue), len(linear.issues)) == ({"debate:running"}, ["one"], 2)
