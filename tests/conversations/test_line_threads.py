import pytest

from debatebot.trackers.github import reviews
from tests.support.github import CHANGE, SIGN_INS
from tests.support.pushes import PATH, Pushing, finding, saying
from tests.support.reviewers import citing
from tests.support.seeding import finish_debate, ref_of, seed_record, seeded

EVALUATED, NEARBY, FAR_AWAY = (
    ("line_20 = eval(text)", PATH, 21),  # a line out, as a model's often is
    ("line_21 = 21\nline_22 = 22", PATH, 21),
    ("line_39 = 39\nline_40 = 40", PATH, 39),
)
CITED = {"Input is evaluated": EVALUATED, "A magic number": NEARBY, "An old fault": FAR_AWAY}
LINES = {"C1": 20, "C2": 21, "C3": 39}


@pytest.fixture(params=SIGN_INS)
def either(github, request):
    github.sign_in(request.param)
    return github


def debated(github, *edits):
    """C1 and C2 cite lines in the diff, and C3 doesn't. Each edit is (old, new), for the rows in turn."""
    answer = citing(CITED)

    def with_the_edits(call):
        said = answer(call)
        for raised, (old, new) in zip(said.get("findings", ()), edits, strict=False):
            raised["edit"] = [{"path": PATH, "old": old, "new": new}]
        return said

    github.model.answer = with_the_edits
    pull = github.new_issue()
    pull.label()
    return pull


def with_rows_on_lines(pull):
    """As `debated` leaves it, without the debate."""
    return seeded(pull, "C1 C2 C3", lines=LINES)


def threads(pull):
    return {it.body[2:4]: it for it in pull.issue.posts("pull_request_review_comment") if not it.parent}


def resolved(pull):
    return [row for row, it in threads(pull).items() if it.resolved]


def test_findings_in_the_diff_are_one_review_whose_threads_decide_and_resolve(either):
    pull = debated(either, ("eval(text)\nline_21 = 21", "int(text)\nline_21 = LIMIT"))
    c1, c2 = threads(pull).values()

    assert f"/acme/shop/blob/{pull.issue.head}/shop/orders.py#L20" in pull.record
    assert len(pull.issue.posts("pull_request_review")) == 1
    assert [(it.path, it.start_line, it.line) for it in (c1, c2)] == [(PATH, 20, 21), (PATH, None, 21)]
    assert "```suggestion\nline_20 = int(text)\nline_21 = LIMIT\n```" in c1.body
    assert ("**Fix:** Mend it." in c2.body, "suggestion" in c2.body) == (True, False)

    pull.reply("agree", parent=c1)
    reply = pull.reply("reject", parent=c2)
    assert (pull.decisions, resolved(pull)) == ({"C1": "agreed", "C2": "rejected"}, ["C1"])

    pull.edit(reply, "reject: it is the width of a column")
    assert resolved(pull) == ["C1", "C2"]

    pull.reply("reopen C1")
    assert (resolved(pull), len(threads(pull))) == (["C2"], 2)


def test_an_edit_that_breaks_the_file_or_lies_outside_the_diff_leaves_a_plain_thread(github):
    pull = debated(github, ("eval(text)", "int(text"), ("line_1 = 1\n", "line_1 = 2\n"))

    assert [(it.line, "suggestion" in it.body) for it in threads(pull).values()] == [(20, False), (21, False)]


def test_a_line_that_github_refuses_costs_no_other_thread(github, monkeypatch):
    monkeypatch.setattr(reviews, "_hunks", lambda *_: {PATH: [range(1, 41)]})
    pull = with_rows_on_lines(github.new_issue())

    assert (list(threads(pull)), list(pull.table)) == (["C1", "C2"], ["C1", "C2", "C3"])


def test_a_lost_reply_doubles_no_thread_and_a_deleted_one_stays_deleted(either):
    either.stand_in.fail_next("pulls/create-review", "lost_reply")
    pull = finish_debate(either.new_issue(labels=["needs-debate"]), "C1 C2 C3", lines=LINES, faults=True)
    assert len(pull.issue.posts("pull_request_review_comment")) == 2

    pull.delete(threads(pull)["C2"])
    pull.reply("agree all")
    assert (list(threads(pull)), resolved(pull), pull.check.state) == (["C1"], ["C1"], "success")


def test_a_push_during_the_debate_leaves_the_threads_on_the_commit_that_was_debated(github):
    pull = github.new_issue()
    pull.label(debates=False)
    seed_record(pull, "C1 C2 C3", lines=LINES)
    github.bot.work([github.bot.services.queues.debates])
    pull.push({PATH: CHANGE[PATH].replace("eval(text)", "20")})

    assert list(threads(pull)) == ["C1", "C2"]


def test_a_row_that_a_push_adds_gets_a_thread_that_follows_its_fix(github):
    work, drop, archive = Pushing(github, "C1", debate=False), "drop_table(orders_table)", "archive_table(orders_table)"
    raised = finding("important", "It drops the table", drop) | {"edit": [{"path": PATH, "old": drop, "new": archive}]}

    work.push({30: drop}, saying(raised))
    assert f"```suggestion\n{archive}\n```" in threads(work.pull)["I1"].body

    work.push({30: archive}, saying(mended={"I1": archive}))
    assert resolved(work.pull) == ["I1"]

    work.push({30: drop})
    assert (list(threads(work.pull)), resolved(work.pull)) == (["I1"], [])


def test_the_threads_wait_until_a_tokens_owner_has_sent_their_own_review(github):
    github.sign_in("token")
    pull = github.new_issue()
    draft = github.stand_in.review(pull.issue, "still typing", pending=True)
    with_rows_on_lines(pull)
    assert (threads(pull), pull.check.state) == ({}, "failure")

    draft.pending = False
    pull.reply("/debate status")
    assert list(threads(pull)) == ["C1", "C2"]


def test_without_the_permission_to_resolve_a_decision_still_counts(github):
    github.stand_in.permissions["contents"] = "read"
    pull = with_rows_on_lines(github.new_issue())
    pull.reply("agree all")

    assert (resolved(pull), pull.check.state) == ([], "success")


def test_threads_cost_three_requests_to_open_one_to_resolve_and_none_otherwise(github):
    pull, calls = with_rows_on_lines(github.new_issue()), github.stand_in.calls

    def counts():
        overviews = calls.count("pulls/get")
        return [calls.count("pulls/list-files"), calls.count("pulls/create-review"), calls.count("graphql") - overviews]

    assert counts() == [1, 1, 1]

    pull.reply("/debate status")
    pull.reply("agree all")
    assert counts() == [1, 1, 2]


def test_a_pull_request_debated_before_the_upgrade_gets_threads_only_from_its_next_debate(github):
    pull, store = with_rows_on_lines(github.new_issue()), github.bot.services.store
    pull.issue.comments = pull.issue.posts("issue_comment")
    ref = ref_of(pull)
    with store.lease(ref.key) as lease:
        case = store.load(ref)
        case.desk.threads, case.desk.threads_from = {}, None
        store.save(case, lease)

    pull.reply("agree C2")
    assert threads(pull) == {}

    pull.write("/debate")
    finish_debate(pull, "C1 C2 C3", lines=LINES)
    assert list(threads(pull)) == ["C1"]
