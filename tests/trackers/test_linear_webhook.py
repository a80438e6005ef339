import contextlib
import json
import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debatebot.core.base import DebatebotError
from debatebot.core.subject import Person, SubjectRef
from debatebot.trackers.base import BadPayload, BadSignature, Event, Ignored
from debatebot.trackers.linear.webhook import LinearWebhook
from debatebot_workers.sandbox.linear import LinearStandIn
from tests.support.linear import signed

SECRET = "test-secret"
HOUR = 3_600_000
webhook = LinearWebhook(SECRET, timedelta(hours=8))


@pytest.fixture
def linear():
    linear = LinearStandIn()
    linear.webhook_secret = SECRET
    return linear


@pytest.fixture
def issue(linear):
    return linear.create_issue("Export as CSV", "All rows.")


def last_event(linear):
    delivery = linear.take_deliveries()[-1]
    return webhook(delivery.body, delivery.headers)


def last_payload(linear):
    return json.loads(linear.take_deliveries()[-1].body)


def deliver(payload):
    return webhook(*signed(json.dumps(payload).encode(), SECRET))


def test_adding_the_label_is_a_request_by_whoever_added_it(linear, issue):
    maintainer = linear.add_user("maintainer")
    linear.add_label(issue, "Needs-Debate", by=maintainer)
    assert last_event(linear) == Event(
        subject=SubjectRef(tracker="linear", id=issue.id),
        unprompted=True,
        actor=Person(id=maintainer.id, name="maintainer"),
        at=issue.updated_at,
        request_label="Needs-Debate",
    )


def test_an_issue_created_with_two_request_labels_asks_for_the_named_protocol(linear):
    linear.create_issue("Export", "", labels=["Feature", "needs-debate", "needs-debate:council"])
    assert last_event(linear).request_label == "needs-debate:council"


def test_a_new_issue_is_ignored_unless_its_description_may_ask(linear, issue):
    assert last_event(linear) == Ignored("no debate asked for")
    linear.create_issue("Export", "needsDebate: true")
    assert last_event(linear).unprompted


@pytest.mark.parametrize("label", ["needs-debate", "debate:blocked", "Feature"])
@pytest.mark.parametrize(
    "change",
    [
        lambda linear, issue: linear.add_label(issue, "Bug"),
        lambda linear, issue: linear.edit_issue(issue, title="Export as TSV"),
        lambda linear, issue: linear.edit_issue(issue, description="It was empty."),
        lambda linear, issue: linear.move(issue, "Todo"),
        lambda linear, issue: linear.delete_issue(issue),
    ],
)
def test_other_changes_are_hints_and_never_a_second_request(linear, label, change):
    change(linear, linear.create_issue("Export", "", labels=[label]))
    event = last_event(linear)
    assert (event.request_label, event.unprompted) == (None, label != "Feature")


def test_a_move_names_the_state_that_was_left(linear, issue):
    backlog = issue.workflow_state
    linear.move(issue, "In Progress")
    assert last_event(linear).left_state == backlog.id


def test_a_retry_with_a_new_timestamp_is_the_same_event(linear, issue):
    linear.add_label(issue, "needs-debate")
    payload = last_payload(linear)
    assert deliver(payload) == deliver(payload | {"webhookTimestamp": payload["webhookTimestamp"] - 7 * HOUR})


@pytest.mark.parametrize(
    ("standing", "is_bot"), [({"guest": True}, False), ({"external": True}, False), ({"integration": True}, True)]
)
def test_an_integration_is_a_bot_and_an_outsider_is_not(linear, issue, standing, is_bot):
    linear.comment(issue, "hello", by=linear.add_user("writer", **standing))
    actor = last_event(linear).actor
    assert (actor.name, actor.is_bot) == ("writer", is_bot)


def test_a_comment_is_unprompted_only_when_it_might_be_a_command(linear, issue):
    comment = linear.comment(issue, "Looks good to me")
    events = [last_event(linear)]
    linear.edit_comment(comment, "/debate")
    events.append(last_event(linear))
    linear.delete_comment(comment)
    events.append(last_event(linear))

    assert [(each.unprompted, each.edited_comment) for each in events] == [
        (False, None),
        (True, comment.id),
        (True, None),
    ]
    assert {event.subject.id for event in events} == {issue.id}


def test_a_comment_with_no_actor_and_half_an_emoji_is_read(linear, issue):
    linear.comment(issue, "/debate")
    payload = last_payload(linear)
    del payload["actor"]
    payload["data"]["body"] += " \ud83d"
    event = deliver(payload)
    assert (event.actor, event.unprompted) == (None, True)


@pytest.mark.parametrize(
    ("difference", "reason"),
    [
        ({"type": "Project"}, "not an issue or a comment"),
        ({"action": "ponder"}, "unknown action"),
        ({"action": "update", "updatedFrom": {"priority": 2}}, "nothing relevant changed"),
        ({"type": "Comment"}, "comment is not on an issue"),
    ],
)
def test_what_needs_no_work_is_ignored(linear, issue, difference, reason):
    assert deliver(last_payload(linear) | difference) == Ignored(reason)


@pytest.mark.parametrize("signature", ["", "0" * 64, "sha256=00", "é" * 64, "\ud800"])
def test_a_wrong_signature_is_refused(linear, issue, signature):
    with pytest.raises(BadSignature):
        webhook(linear.take_deliveries()[0].body, {"linear-signature": signature})


def test_a_changed_body_is_refused(linear, issue):
    [delivery] = linear.take_deliveries()
    with pytest.raises(BadSignature, match="LINEAR_WEBHOOK_SECRET"):
        webhook(delivery.body + b" ", delivery.headers)


@pytest.mark.parametrize("offset", [-9 * HOUR, 9 * HOUR, float("nan"), float("inf")])
def test_a_timestamp_far_from_now_is_refused(linear, issue, offset):
    with pytest.raises(BadSignature, match="timestamp"):
        deliver(last_payload(linear) | {"webhookTimestamp": time.time() * 1000 + offset})


@pytest.mark.parametrize(
    "body", [b"", b"\xff", b"[]", b'{"type": "Issue"}', b"[" * 100_000, b"9" * 5_000], ids=lambda body: repr(body[:8])
)
def test_a_signed_body_that_is_no_delivery_is_a_bad_payload(body):
    with pytest.raises(BadPayload):
        webhook(*signed(body, SECRET))


def test_an_empty_secret_is_refused():
    with pytest.raises(DebatebotError, match="LINEAR_WEBHOOK_SECRET"):
        LinearWebhook("", timedelta(hours=8))


ODD_VALUES = st.recursive(
    st.sampled_from([None, True, 10**400, -1e300, "\ud800", "0000-01-01T00:00:00Z"]) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name", "stateId"]), inner),
    max_leaves=4,
)


@given(value=ODD_VALUES)
def test_any_value_in_any_field_gives_an_answer_or_one_of_two_errors(value):
    linear = LinearStandIn()
    issue = linear.create_issue("Export", "")
    linear.add_label(issue, "needs-debate")
    linear.edit_comment(linear.comment(issue, "agree"), "agree all")
    for payload in (json.loads(delivery.body) for delivery in linear.take_deliveries()[1::2]):
        variants = [payload | {field: value} for field in payload]
        for part in ("data", "actor", "updatedFrom"):
            variants += [payload | {part: payload[part] | {field: value}} for field in payload[part]]
        for variant in variants:
            with contextlib.suppress(BadPayload, BadSignature):
                result = deliver(variant)
                assert isinstance(result, Ignored) or Event.model_validate_json(result.model_dump_json()) == result


def test_a_session_s_events_name_it_and_whoever_acted(linear, issue):
    as_app = LinearWebhook(SECRET, timedelta(hours=8), as_app=True)
    author, maintainer = linear.add_user("author"), linear.add_user("maintainer")
    session = linear.delegate(issue, author)
    linear.stop(session, maintainer)
    *_, created, prompted = linear.take_deliveries()

    for delivery, by in ((created, author), (prompted, maintainer)):
        assert as_app(delivery.body, delivery.headers) == Event(
            subject=SubjectRef(tracker="linear", id=issue.id),
            unprompted=True,
            actor=Person(id=by.id, name=by.name),
            session=session.id,
            opens_session=delivery is created,
        )
    assert webhook(created.body, created.headers) == Ignored("not signed in as an app")

    payload = json.loads(created.body)
    on_a_document = payload | {"agentSession": {"id": session.id}}
    assert as_app(*signed(json.dumps(on_a_document).encode(), SECRET)) == Ignored("session is not on an issue")
    with pytest.raises(BadPayload, match="agentSession"):
        as_app(*signed(json.dumps(payload | {"agentSession": None}).encode(), SECRET))
