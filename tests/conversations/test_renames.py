import pytest

from debatebot.core.subject import SubjectRef
from debatebot_workers.jobs.sweep import sweep
from tests.support.github import FILES, SIGN_INS
from tests.support.seeding import seeded

DECISIONS = {"C1": "rejected"}


def rename(github, name="acme/store", heard=True):
    github.stand_in.rename_repository(github.repository, name)
    if heard:
        github.bot.settle()
    else:
        github.stand_in.take_deliveries()


def half_decided(github):
    pull = seeded(github.new_issue(), "C1 I1")
    pull.reply("reject C1: the endpoint is internal")
    return pull


def stored(github):
    return sorted(ref.id for ref in github.bot.services.store.refs() if ref.tracker == "github")


def precedents(github):
    return [len(github.bot.services.relations.precedents(name)) for name in ("acme/shop", "acme/store")]


def assert_it_goes_on(pull, github):
    github.stand_in.push(pull.issue, {"more.txt": "more\n"})
    github.bot.settle()
    assert (pull.check.title, pull.decisions) == ("I1 needs a decision.", DECISIONS)
    pull.reply("agree I1")
    assert (pull.check.state, len(pull.records), github.reviews) == ("success", 1, [])


@pytest.mark.parametrize("sign_in", SIGN_INS)
@pytest.mark.parametrize(("name", "heard"), [("acme/store", True), ("Globex/shop", True), ("acme/store", False)])
def test_a_record_and_its_decisions_follow_their_repository(github, sign_in, name, heard):
    pull = half_decided(github)

    rename(github, name, heard)

    assert stored(github) == [f"{name.lower() if heard else 'acme/shop'}#1"]
    assert_it_goes_on(pull, github)
    assert stored(github) == [f"{name.lower()}#1"]


def test_the_sweep_finds_a_rename_and_a_closed_pull_requests_precedents_follow(github):
    closed, pull = half_decided(github), half_decided(github)
    github.stand_in.close(closed.issue)
    github.bot.settle()
    rename(github, heard=False)
    pull.write("agree I1")
    github.stand_in.take_deliveries()

    sweep(github.bot.services)
    github.bot.settle()

    assert pull.check.state == "success"
    assert (stored(github), precedents(github)) == (["acme/store#1", "acme/store#2"], [0, 2])


@pytest.mark.parametrize("has_identity", [True, False])
def test_a_case_from_an_earlier_version_follows_with_no_index_to_help(github, has_identity):
    pull, store = half_decided(github), github.bot.services.store
    case = store.load(SubjectRef(tracker="github", id="acme/shop#1"))
    case.desk.identity *= has_identity
    store.redis.delete(*store.redis.keys("debatebot:*"))
    store.redis.set("debatebot:case:github:acme/shop#1", case.model_dump_json())

    rename(github, heard=False)

    assert_it_goes_on(pull, github)


@pytest.mark.parametrize("heard", [True, False])
def test_a_new_repository_with_the_old_name_takes_nothing_from_the_renamed_one(github, heard):
    pull = half_decided(github)
    github.stand_in.rename_repository(github.repository, "acme/store")
    if not heard:
        github.stand_in.take_deliveries()

    new = github.open_pull(repository=github.stand_in.add_repository("acme/shop", FILES))

    assert (new.issue.number, new.check.state, new.records) == (1, "success", [])
    assert_it_goes_on(pull, github)
    assert (stored(github), precedents(github)) == (["acme/store#1"], [0, 1])


def test_a_repository_can_be_renamed_twice_and_back(github):
    pull = half_decided(github)
    for name, heard in (("acme/store", False), ("acme/mall", True), ("acme/shop", False), ("acme/store", True)):
        rename(github, name, heard)
        pull.reply("/debate status")
    assert_it_goes_on(pull, github)


def test_a_waiting_debate_is_held_under_the_new_name(github):
    github.panel_raises("C1")
    pull = github.new_issue()
    pull.label(debates=False)
    rename(github)
    sweep(github.bot.services)
    github.bot.settle()
    assert (pull.check.title, len(pull.records)) == ("C1 needs a decision.", 1)


@pytest.mark.parametrize("heard", [True, False])
def test_a_linear_issue_still_holds_and_frees_its_pull_request(linear, github, heard):
    issue = seeded(linear.new_issue(), "C1")
    pull = github.open_pull(description="Fixes ENG-1")
    pull.rewrite("Nothing to see")

    rename(github, heard=heard)

    issue.reply("agree all")
    assert pull.check.state == "success"
    issue.reply("reopen C1")
    assert pull.check.state == "failure"
