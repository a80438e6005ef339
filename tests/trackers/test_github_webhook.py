# ruff: noqa: F403, F405  (pytest finds fixtures by their names in a module)
import contextlib
import hmac
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debatebot.trackers.base import BadPayload, BadSignature, Event, Ignored
from debatebot.trackers.github.webhook import GitHubWebhook
from debatebot.trackers.host import GateReport
from tests.support.github import CHANGE
from tests.support.github_fixtures import *
from tests.support.reference import reference

IGNORED_EXAMPLES = {
    "check_run.completed",
    "check_run.created",
    "check_run.requested_action",
    "installation.created",
    "installation.deleted",
    "ping",
    "ping.with-app_id",
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name", "body"]), inner),
    max_leaves=3,
)


def deliver(event, payload, repositories=()):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = "sha256=" + hmac.new(b"secret", body, "sha256").hexdigest()
    return GitHubWebhook("secret", repositories)(body, {"x-github-event": event, "x-hub-signature-256": signature})


def sample(action="opened"):
    user = {"id": 1, "login": "maintainer"}
    return {
        "action": action,
        "repository": {"full_name": "Acme/Shop"},
        "sender": user,
        "pull_request": {"number": 7, "body": None, "head": {"repo": None}, "updated_at": "2026-01-01T00:00:00Z"},
        "label": {"name": "needs-debate"},
        "comment": {"id": 1, "user": dict(user), "body": "hm"},
    }


def events(github):
    webhook = GitHubWebhook(github.webhook_secret)
    return [webhook(delivery.body, delivery.headers) for delivery in github.take_deliveries()]


def test_every_official_example_is_handled_or_knowingly_ignored():
    paths = sorted(reference("reference/github/payloads").glob("*.json"))
    results = {path.stem: deliver(path.name.split(".")[0], path.read_bytes()) for path in paths}

    assert {name for name, result in results.items() if not isinstance(result, Event)} == IGNORED_EXAMPLES
    assert results["pull_request.opened"].subject.key == "github:codertocat/hello-world#2"
    assert results["merge_group.checks_requested"].subject.id.endswith("@2ffea6db159f6b6c47a24e778fb9ef40cf6b1c7d")


@pytest.mark.parametrize("form_encoded", [False, True])
def test_each_change_to_a_pull_request_that_nobody_labelled_asks_for_a_check(github, form_encoded):
    github.form_encoded = form_encoded
    pull = github.open_pull("Füße & a+b", files=CHANGE, draft=True, fork=True)
    github.push(pull, {"a": "a"})
    github.ready(pull)
    github.edit_issue(pull, title="New")
    github.close(pull)
    github.reopen(pull)

    assert [(event.subject.id, event.unprompted) for event in events(github)] == [("acme/shop#1", True)] * 6


@as_app
def test_a_merge_queue_commit_and_a_rerun_name_the_commit(github, host, pull):
    github.take_deliveries()
    sha = github.enqueue(pull)
    host.report("acme/shop", pull.head, GateReport(state="success", title="Passed"))
    github.rerequest(pull)

    found = [host.commit_of(event.subject.id) for event in events(github) if isinstance(event, Event)]

    assert found == [("acme/shop", sha), ("acme/shop", pull.head)]
    assert host.commit_of(pull.subject_id) is None


def test_a_command_counts_in_a_review_and_on_a_line_but_not_from_a_bot(github, pull):
    github.take_deliveries()
    github.review(pull, "/debate", comments=[("shop/orders.py", 20, "agree C1")])
    comment = github.comment(pull, "/debate", by=github.add_user("other", bot=True))
    github.delete_comment(comment, by=github.owner)

    review, on_line, from_bot, deleted = events(github)

    assert (review.unprompted, on_line.unprompted, from_bot) == (True, True, Ignored("a bot's comment"))
    assert deleted.actor.name == "owner"


def test_a_new_issue_is_worth_a_look_only_if_it_might_ask_for_a_debate(github):
    github.create_issue("Plain")
    github.create_issue("Asks", "needsDebate: true")

    plain, asking = events(github)

    assert (plain, asking.unprompted) == (Ignored("no debate asked for"), True)


@pytest.mark.parametrize(("listed", "served"), [("acme/shop", True), ("ACME/*", True), ("acme/shop2", False)])
def test_only_listed_repositories_are_served(listed, served):
    assert isinstance(deliver("pull_request", sample(), ["other/*", listed]), Event) == served


def test_an_unknown_action_is_ignored():
    assert deliver("pull_request", sample("teleported")) == Ignored("not an action that we use")


@pytest.mark.parametrize("signature", ["", "sha256=00", "sha256=é"])
def test_a_bad_signature_is_refused_before_the_body_is_read(signature):
    with pytest.raises(BadSignature):
        GitHubWebhook("secret")(b"not JSON", {"x-hub-signature-256": signature})


@pytest.mark.parametrize("body", [b"", b"\xff", b"[]", b"payload=", b"payload=%ff", b"[" * 100_000], ids=range(6))
def test_a_signed_body_that_is_no_delivery_is_refused(body):
    with pytest.raises(BadPayload):
        deliver("pull_request", body)


@given(st.data(), JSON)
def test_a_wrong_value_anywhere_gives_an_answer_that_can_be_queued_or_a_refusal(data, value):
    event, action = data.draw(st.sampled_from([("pull_request", "labeled"), ("issue_comment", "edited")]))
    payload = holder = sample(action)
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], dict) and data.draw(st.integers(0, 3)):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder)))
    holder[key] = value

    with contextlib.suppress(BadPayload):
        result = deliver(event, payload)
        if not isinstance(result, Ignored):
            queued = Event.model_validate_json(result.model_dump_json())
            assert queued == result.model_copy(update={"routine": None})  # only the receiver reads that
