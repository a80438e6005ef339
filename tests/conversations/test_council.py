import pytest

from tests.support.council import FILES, SLUG, VAGUE, deliberating
from tests.support.repos import Repo

ADRS = {"docs/adr/0003-use-postgres.md": "# 3. Use Postgres\n"}
WORK = ["Partition the orders table", "Turn on row-level security"]


def convened(place, **changes):
    """The verdict needs no particular code."""
    changes["synthesizer"] = {"follows": "product", "rests_on": []} | changes.get("synthesizer", {})
    place.model.answer = deliberating(**changes)
    issue = place.new_issue()
    issue.reply("/debate council Should we shard by tenant?")
    return issue


def filed(issue):
    holder = getattr(issue.issue, "repo", issue.stand_in)
    return [it.title for it in holder.issues if it.title in WORK]


def said(issue):
    return "\n".join(comment.body for comment in issue.bot_comments)


def test_a_vague_question_holds_the_gate_until_it_is_answered(linear):
    issue = convened(linear, framer=VAGUE)
    assert VAGUE["clarifying_question"] in said(issue)
    assert (issue.records, issue.labels) == ([], {"debate:blocked"})
    assert "CouncilPosition" not in [call.schema_name for call in linear.model.calls]

    issue.reply("/debate answer: Only the orders table.")
    assert "Verdict: RESOLVED" in issue.record
    assert "Should we shard by tenant?" in linear.model.calls[-1].shared
    assert "Only the orders table." in linear.model.calls[-1].shared


def test_accept_files_the_work_once_and_decides_nothing(tracker):
    issue = convened(tracker)
    tracker.stand_in.fail_next(tracker.creates_an_issue, "lost_reply")
    issue.write("/debate accept")
    tracker.bot.settle(faults=True)
    assert filed(issue) == WORK

    tracker.bot.deliver(list(tracker.bot.sent))
    issue.reply("/debate accept")

    assert filed(issue) == WORK
    assert issue.last_bot_comment.count("Filed") == 2
    assert issue.labels == {"debate:blocked"}


def test_a_mistake_in_the_councils_options_is_named(linear):
    linear.bot.configure({"policy": {"options": {"council": {"code_reviewers": True}}}})
    assert "has no option `code_reviewers`" in said(convened(linear))


def test_with_no_code_host_the_files_are_posted_once_and_numbered_as_the_repository_is_now(linear, tmp_path):
    repo = Repo(tmp_path / "shop", FILES | ADRS)
    linear.bot.configure(debatebot_repo=str(repo.path))
    issue = convened(linear)
    repo.commit({"docs/adr/0004-use-redis.md": "# 4. Use Redis\n"})

    issue.reply("/debate approve")
    linear.bot.deliver(list(linear.bot.sent))
    issue.reply("/debate approve")

    assert (issue.labels, issue.decisions) == ({"debate:passed"}, {"I1": "agreed"})
    assert said(issue).count(f"`docs/adr/0005-{SLUG}.md`") == 1
    assert "`docs/deliberations/index.md`" in said(issue)
    assert repo.git("status", "--porcelain") == ""


def test_a_repository_that_cannot_be_read_is_named_and_approval_can_be_repeated(linear, tmp_path):
    repo = Repo(tmp_path / "shop", FILES)
    linear.bot.configure(debatebot_repo=str(repo.path))
    issue = convened(linear)
    moved = repo.path.rename(tmp_path / "moved")
    issue.reply("/debate approve")
    assert "I couldn't read the repository, so nothing is written yet." in issue.last_bot_comment

    moved.rename(repo.path)
    issue.reply("/debate approve")
    assert f"`docs/adr/0001-{SLUG}.md`" in said(issue)


def test_approve_opens_one_pull_request_on_the_default_branch_with_the_three_files(github):
    pull = convened(github)
    github.stand_in.commit(github.repository, ADRS)
    github.stand_in.fail_next("pulls/create", "lost_reply")
    pull.write("/debate approve")
    github.bot.settle(faults=True)
    github.bot.deliver(list(github.bot.sent))
    pull.reply("/debate approve")

    _, proposal = github.repository.pulls
    adr, _, index = sorted(github.repository.git.changed_files(github.repository.tip("main"), proposal.head))
    assert (adr, index) == (f"docs/adr/0004-{SLUG}.md", "docs/deliberations/index.md")
    assert proposal.title == "Add ADR 0004: keep one database and partition orders"
    assert f"/pull/{proposal.number})" in pull.last_bot_comment
    assert (pull.check.state, pull.decisions) == ("success", {"I1": "agreed"})


def test_where_the_bot_may_not_write_the_files_are_posted(github):
    github.stand_in.permissions["contents"] = "read"
    pull = convened(github)
    pull.reply("/debate approve")

    assert f"`docs/adr/0001-{SLUG}.md`" in said(pull)
    assert (len(github.repository.pulls), pull.check.state) == (1, "success")


@pytest.mark.parametrize(("routed_since", "pulls"), [("shop", [1, 0]), ("site", [0, 0])])
def test_a_linear_issue_is_approved_only_into_the_repository_that_was_debated(linear, github, routed_since, pulls):
    site = github.stand_in.add_repository("acme/site", FILES)
    linear.bot.configure(debatebot_repo="acme/shop")
    issue = convened(linear)
    linear.bot.configure(debatebot_repo=f"acme/{routed_since}")
    issue.reply("/debate approve")

    assert [len(github.repository.pulls), len(site.pulls)] == pulls
    assert issue.labels == {"debate:passed"}
