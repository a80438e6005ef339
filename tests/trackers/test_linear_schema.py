"""Holds our queries and the stand-in to Linear's official schema."""

import json
import re

import graphql
import pytest

from debatebot.trackers.linear import queries
from debatebot_workers.sandbox.linear import LinearStandIn
from debatebot_workers.sandbox.linear.stand_in import OWN_SCHEMA, load_schema
from tests.support.linear import OFFICIAL_SCHEMA
from tests.support.reference import reference

QUERIES = {name: graphql.parse(text) for name, text in vars(queries).items() if re.fullmatch("[A-Z][A-Z_]+", name)}
SCALARS = {"String": str, "DateTime": str, "Float": (int, float), "Boolean": bool, "JSONObject": (dict, list)}


@pytest.fixture(scope="module")
def official():
    return load_schema(reference(OFFICIAL_SCHEMA))


def faults_in_queries(schema):
    return {name: faults for name, query in QUERIES.items() if (faults := graphql.validate(schema, query))}


def test_every_query_is_valid_on_the_official_schema(official):
    assert QUERIES
    assert faults_in_queries(official) == {}


def test_every_query_is_valid_on_the_schema_that_ships():
    assert faults_in_queries(graphql.build_schema(OWN_SCHEMA.read_text())) == {}


def test_whatever_is_valid_on_our_schema_is_valid_on_the_official_one(official):
    ours = load_schema(OWN_SCHEMA)
    assert graphql.find_breaking_changes(ours, official) == []


def complexity(node):
    """Linear's rule: 0.1 a property, 1 an object, and a connection multiplies by its page size."""
    if not node.selection_set:
        return 0.1
    sizes = [int(each.value.value) for each in getattr(node, "arguments", None) or () if each.name.value == "first"]
    return 1 + max(sizes, default=1) * sum(map(complexity, node.selection_set.selections))


def test_no_query_costs_a_fifth_of_what_linear_allows():
    assert max(complexity(query.definitions[0]) for query in QUERIES.values()) < 2_000


def fits(schema, type_, value):
    if graphql.is_non_null_type(type_):
        return value is not None and fits(schema, type_.of_type, value)
    if value is None:
        return True
    if graphql.is_list_type(type_):
        return isinstance(value, list) and all(fits(schema, type_.of_type, item) for item in value)
    if graphql.is_union_type(type_):
        return any(fits(schema, option, value) for option in type_.types)
    if graphql.is_object_type(type_):
        has_only_known_fields = isinstance(value, dict) and set(value) <= set(type_.fields)
        return has_only_known_fields and all(fits(schema, f.type, value.get(name)) for name, f in type_.fields.items())
    return isinstance(value, SCALARS[type_.name])


def test_every_kind_of_delivery_fits_the_official_payload_types(official):
    linear = LinearStandIn()
    issue = linear.create_issue("Export", "Rows.", parent=linear.create_issue("Reports", ""), project="Reports")
    linear.add_label(issue, "needs-debate")
    linear.move(issue, "Todo")
    root = linear.comment(issue, "root")
    for standing in ("guest", "app", "external", "integration"):
        linear.comment(issue, "reply", by=linear.add_user(standing, **{standing: True}), parent=root)
    linear.edit_comment(root, "edited")
    linear.delete_comment(root)
    linear.delete_issue(issue)
    payloads = [json.loads(delivery.body) for delivery in linear.take_deliveries()]

    assert len({(payload["type"], payload["action"]) for payload in payloads}) == 6
    for payload in payloads:
        data_type = official.type_map[f"{payload['type']}WebhookPayload"]
        assert fits(official, official.type_map["EntityWebhookPayload"], payload), payload
        assert fits(official, data_type, payload["data"]), payload
        assert set(payload.get("updatedFrom", ())) <= set(data_type.fields)
        assert not fits(official, data_type, payload["data"] | {"invented": 1})


def test_agent_deliveries_fit_the_official_payload_type(official):
    linear = LinearStandIn()
    issue, member = linear.create_issue("Export", "Rows."), linear.add_user("member")
    linear.delegate(issue, linear.add_user("rule", integration=True))
    session = linear.mention(issue, "@debatebot", member)
    linear.prompt(session, "agree all", member)
    linear.stop(session, member)
    payloads = [json.loads(delivery.body) for delivery in linear.take_deliveries()]
    events = [payload for payload in payloads if payload["type"] == "AgentSessionEvent"]

    assert [event["action"] for event in events] == ["created", "created", "prompted", "prompted"]
    for event in events:
        assert fits(official, official.type_map["AgentSessionEventWebhookPayload"], event), event
