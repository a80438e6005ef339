"""The stand-in is as awkward as Linear is reported to be."""

import httpx2
import pytest

from tests.support.linear import new_linear

V4 = "3f0c8a52-0000-4000-8000-000000000000"


@pytest.fixture
def linear():
    with new_linear() as linear:
        linear.create_issue("Export", "")
        yield linear


def ask(linear, query, key=None):
    return httpx2.post(linear.api_url, json={"query": query}, headers={"Authorization": key or linear.api_key})


def refusal(response):
    return response.status_code, response.json()["errors"][0]["message"]


def create_comment(fields=""):
    return f'mutation {{ commentCreate(input: {{issueId: "ENG-1", body: "hi", {fields}}}) {{ success }} }}'


def test_a_key_sent_as_a_bearer_token_is_refused(linear):
    assert ask(linear, "{ viewer { id } }", f"Bearer {linear.api_key}").status_code == 401


def test_a_taken_id_conflicts_with_200_for_a_comment_and_400_for_an_issue(linear):
    create_issue = (
        f'mutation {{ issueCreate(input: {{id: "{V4}", teamId: "{linear.team.id}", title: "x"}}) {{ success }} }}'
    )
    assert ask(linear, create_issue).json() == {"data": {"issueCreate": {"success": True}}}
    assert refusal(ask(linear, create_issue)) == (400, "conflict on insert of Issue")
    taken = linear.comment(linear.issues[0], "first").id
    assert refusal(ask(linear, create_comment(f'id: "{taken}"'))) == (200, "conflict on insert of Comment")


def test_it_refuses_what_linear_refuses(linear):
    [issue] = linear.issues
    reply = linear.comment(issue, "reply", by=linear.add_user("guest"), parent=linear.comment(issue, "root"))
    foreign_state = linear.add_team("OPS", "Operations").states[0]
    refused = [
        create_comment(f'parentId: "{reply.id}"'),
        create_comment(f'id: "{V4.replace("-4", "-5")}"'),
        f'mutation {{ commentUpdate(id: "{reply.id}", input: {{body: "mine"}}) {{ success }} }}',
        f'mutation {{ issueUpdate(id: "ENG-1", input: {{stateId: "{foreign_state.id}"}}) {{ success }} }}',
        "{ issueLabels(first: 251) { nodes { id } } }",
        "{ viewer { invented } }",
    ]
    linear.take_deliveries()
    assert [query for query in refused if "errors" not in ask(linear, query).json()] == []
    assert linear.take_deliveries() == []


def test_each_fault_happens_as_often_as_asked_and_only_a_lost_reply_writes(linear):
    linear.take_deliveries()
    linear.fail_next("commentCreate", "rate_limit", times=2)
    linear.fail_next("commentCreate", "server_error")
    linear.fail_next("commentCreate", "lost_reply")

    assert ask(linear, "{ viewer { id } }").status_code == 200
    assert [ask(linear, create_comment()).status_code for _ in range(3)] == [400, 400, 502]
    with pytest.raises(httpx2.TransportError):
        ask(linear, create_comment())
    assert len(linear.issues[0].comments) == len(linear.take_deliveries()) == 1


def test_saved_text_is_rewritten_outside_code():
    linear = new_linear()
    issue = linear.create_issue("Export", "")
    saved_as = {
        "- [x] _done_  ": "* [X] *done*",
        "user_id in [brackets]": r"user\_id in \[brackets\]",
        "see https://example.com/a_b.": "see [https://example.com/a_b](<https://example.com/a_b>).",
        "ENG-1 and ENG-9": f"[ENG-1]({issue.url}) and ENG-9",
        "`a_b ENG-1` [link](https://example.com)": "`a_b ENG-1` [link](https://example.com)",
        "```\n- a_b\n```\n- a": "```\n- a_b\n```\n* a",
    }
    for typed, saved in saved_as.items():
        assert linear.comment(issue, typed).body == saved == linear.comment(issue, saved).body
    times = [comment.created_at for comment in issue.comments]
    assert times == sorted(set(times))


def test_only_the_app_can_show_an_activity_and_a_delegation_s_comment_has_no_author(linear):
    session = linear.delegate(linear.issues[0], linear.owner)
    fields = f'agentSessionId: "{session.id}", content: {{type: "response", body: "Done"}}'
    emit = f"mutation {{ agentActivityCreate(input: {{{fields}}}) {{ success }} }}"
    form = {"grant_type": "client_credentials", "scope": "read,write"}
    grant = httpx2.post(f"{linear.url}/oauth/token", data=form, auth=(linear.app.client_id, linear.app.client_secret))

    assert refusal(ask(linear, emit)) == (400, "Forbidden")
    assert ask(linear, emit, f"Bearer {grant.json()['access_token']}").status_code == 200
    assert (session.status, linear.issues[0].comments[-1].body) == ("complete", "Done")
    root = ask(linear, f'{{ comment(id: "{session.root.id}") {{ user {{ id }} botActor {{ id }} }} }}')
    assert root.json()["data"]["comment"] == {"user": None, "botActor": None}
