"""Claude on Bedrock and Vertex AI, through the SDK's real clients, to the stand-in."""

import asyncio
import base64
import json
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from debatebot.config import Config, ModelsConfig
from debatebot.core.evidence import Image
from debatebot.core.toml import BadConfig
from debatebot.settings import file_variables, parse_variables
from debatebot_workers.demo.model import demo_model
from debatebot_workers.engine.meter import Bill
from debatebot_workers.engine.model import ContextOverflow, ModelError, Tier
from debatebot_workers.models import check_models, clouds, open_models, preload
from debatebot_workers.models.choice import choose
from debatebot_workers.models.prices import Tokens, dollars
from debatebot_workers.onboarding.doctor.models import check_each_model
from debatebot_workers.onboarding.init.basics import choose_model
from debatebot_workers.onboarding.init.interview import Interview
from debatebot_workers.sandbox.model import HttpError, Overloaded, StreamCut, ToolCall
from tests.support.adapters import REQUEST, claude_at, complete
from tests.support.clouds import AWS_KEYS, isolate, variables_for

IDS = {
    "bedrock": "eu.anthropic.claude-sonnet-5-5",
    "bedrock-mantle": "anthropic.claude-sonnet-5-5",
    "vertex": "claude-sonnet-5-5",
}
NO_KEYS = dict.fromkeys(AWS_KEYS, "")
each_cloud = pytest.mark.parametrize("cloud", IDS)


@pytest.fixture
def on(stand_in, tmp_path, monkeypatch):
    def on(cloud, models=None, **changes):
        variables = variables_for(cloud, stand_in.url, tmp_path) | changes
        isolate(monkeypatch, variables)
        settings = parse_variables({name: value for name, value in variables.items() if value})
        return settings.model_copy(update={"config": Config(models=ModelsConfig(**models or {}))})

    return on


@each_cloud
@pytest.mark.parametrize("structured", [True, False])
def test_an_answer_comes_with_or_without_structured_outputs_at_the_regional_price(on, stand_in, cloud, structured):
    stand_in.structured_outputs = structured
    completion = complete(on(cloud, {"effort": "low"}, ANTHROPIC_API_KEY="unused", ANTHROPIC_BASE_URL=stand_in.url))
    [call] = stand_in.calls
    assert (json.loads(completion.text), call.model, call.schema_name) == ({"summary": "Sound."}, IDS[cloud], "Opinion")
    listed = dollars("claude-sonnet-5-5", Tokens(call.usage.input_tokens, output=call.usage.output_tokens))
    assert completion.dollars == pytest.approx(listed * 1.1)


@each_cloud
def test_images_arrive_and_the_evidence_is_read_from_the_cache(on, stand_in, cloud):
    image = Image(label="Image 1", media_type="image/png", data=base64.b64encode(b"pixels").decode(), width=1, height=1)
    for _ in range(2):
        complete(on(cloud), request=replace(REQUEST, shared="Evidence. " * 2000, images=(image,)))
    first, second = stand_in.calls
    assert second.images == [b"pixels"]
    assert second.usage.cache_read_input_tokens == first.usage.cache_creation_input_tokens > 5000


@each_cloud
@pytest.mark.parametrize("fault", [StreamCut(), StreamCut(cleanly=True), Overloaded(), HttpError(429)], ids=str)
def test_a_passing_fault_is_retried(on, stand_in, cloud, fault):
    stand_in.answer = lambda call: "{}" if stand_in.calls[1:] else fault
    assert complete(on(cloud)).text == "{}"


@pytest.mark.parametrize(
    ("cloud", "changes", "expected"),
    [
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "", "AWS_PROFILE": ""}, "/eu-west-1/bedrock/aws4_request"),
        ("bedrock-mantle", {}, "/eu-west-1/bedrock-mantle/aws4_request"),
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "dummy"}, "Bearer dummy"),
        ("bedrock-mantle", {"AWS_BEARER_TOKEN_BEDROCK": "dummy"}, "Bearer dummy"),
        ("bedrock", NO_KEYS | {"AWS_PROFILE": "work"}, "Credential=of-the-profile/"),
        ("vertex", {}, "Bearer stand-in-token"),
    ],
)
def test_each_way_to_sign_in(on, stand_in, tmp_path, cloud, changes, expected):
    (tmp_path / "aws").write_text("[profile work]\naws_access_key_id = of-the-profile\naws_secret_access_key = dummy\n")
    complete(on(cloud, **changes))
    assert expected in stand_in.authorization


@pytest.mark.parametrize(
    ("cloud", "changes", "expected"),
    [
        ("bedrock", NO_KEYS, "Could not resolve AWS credentials.* AWS_PROFILE"),
        ("bedrock-mantle", NO_KEYS | {"AWS_PROFILE": "typo"}, r"\(typo\) could not be found"),
        ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": ""}, "credentials were not found.*`gcloud auth"),
        ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": "gone.json"}, "gone.json was not found"),
        ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": __file__}, "not a valid json file"),
        ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": "."}, "Is a directory"),
    ],
)
def test_a_failed_sign_in_says_what_to_set_and_costs_nothing(on, stand_in, cloud, changes, expected):
    bills = []

    @asynccontextmanager
    async def meter(worst):
        bills.append(Bill(worst))
        yield bills[-1]

    async def ask():
        async with open_models(on(cloud, **changes), meter) as models:
            await models.pick("ux", Tier.FAST).complete(REQUEST, lambda: None)

    with pytest.raises(ModelError, match=f"^Signing in to .*({expected})"):
        asyncio.run(ask())
    assert ([bill.cost.dollars for bill in bills], stand_in.calls) == ([0], [])


@pytest.mark.parametrize(
    ("cloud", "error", "expected"),
    [
        ("bedrock", HttpError(403, "The security token dummy-session is expired"), r'credentials: ".*\[redacted\] is'),
        ("bedrock", HttpError(403, "User is not authorized"), '"User is not authorized". Check the IAM policy'),
        ("bedrock", HttpError(400, "The provided model identifier is invalid."), "and AWS_REGION"),
        ("bedrock", HttpError(400, "Retry with the ID or ARN of an inference profile."), "Begin its ID with one"),
        ("bedrock", HttpError(400, "Invalid API version: 2026-10-21"), "Name a newer model"),
        ("bedrock-mantle", HttpError(429), "Service Quotas"),
        ("vertex", HttpError(403, "Data sharing is off."), '"Data sharing is off.". Check ANTHROPIC_VERTEX_PROJECT_ID'),
        ("vertex", HttpError(404), "Model Garden.* CLOUD_ML_REGION"),
        ("vertex", HttpError(400, "Odd."), r'^Vertex AI in europe-west1 refused the request \(400\): "Odd."$'),
    ],
)
def test_a_refusal_names_what_to_change_in_that_cloud(on, stand_in, cloud, error, expected):
    stand_in.answer = lambda call: error
    with pytest.raises(ModelError, match=expected):
        complete(on(cloud, AWS_SESSION_TOKEN="dummy-session"))


def test_bedrocks_word_for_an_overflow_is_understood(on, stand_in):
    stand_in.answer = lambda call: HttpError(400, "Input is too long for requested model.")
    with pytest.raises(ContextOverflow):
        complete(on("bedrock"))


ARN = "arn:aws:bedrock:eu-west-1:1:application-inference-profile/a1"


@pytest.mark.parametrize(
    ("cloud", "region", "model", "sent", "price"),
    [
        ("bedrock", "us-west-2", "claude-opus-5-5", "us.anthropic.claude-opus-5-5", 4.4),
        ("bedrock", "ap-northeast-1", "claude-opus-5-6", "jp.anthropic.claude-opus-5-6", 4.4),
        ("bedrock", "us-east-1", "global.anthropic.claude-opus-5-5", "global.anthropic.claude-opus-5-5", 4),
        ("bedrock", "eu-west-1", ARN, ARN, None),
        ("vertex", "global", "claude-opus-5-5@default", "claude-opus-5-5@default", 4),
        ("vertex", "eu", "claude-opus-5-5", "claude-opus-5-5", 4.4),
    ],
)
def test_a_models_id_and_price_follow_from_its_name_and_the_region(on, stand_in, cloud, region, model, sent, price):
    settings = on(cloud, {"standard": model}, AWS_REGION=region, CLOUD_ML_REGION=region)
    complete(settings)
    assert stand_in.calls[0].model == sent
    assert dollars(choose(settings).tiers[Tier.STANDARD], Tokens(1_000_000)) == pytest.approx(price)


@pytest.mark.parametrize(
    ("cloud", "changes", "expected"),
    [
        ("bedrock", {"AWS_REGION": ""}, "needs AWS_REGION, with a value such as us-east-1"),
        ("bedrock", {"AWS_REGION": "US East"}, "needs AWS_REGION"),
        ("bedrock", {"AWS_REGION": "sa-east-1"}, "near sa-east-1.* may run in any region"),
        ("bedrock", {"AWS_SECRET_ACCESS_KEY": ""}, "Set both"),
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "“key”"}, "curly quote"),
        ("vertex", {"ANTHROPIC_VERTEX_PROJECT_ID": ""}, "needs ANTHROPIC_VERTEX_PROJECT_ID"),
        ("vertex", {"ANTHROPIC_VERTEX_BASE_URL": "localhost"}, "must begin with http"),
        ("vertex", {"DEBATEBOT_CLOUD": "azure"}, "DEBATEBOT_CLOUD: .*'bedrock', 'bedrock-mantle' or 'vertex'"),
    ],
)
def test_a_wrong_setting_is_named(on, cloud, changes, expected):
    with pytest.raises(BadConfig, match=expected):
        check_models(on(cloud, **changes))


def test_a_missing_extra_is_named(on, monkeypatch):
    monkeypatch.setattr(clouds, "find_spec", lambda name: None)
    with pytest.raises(BadConfig, match=r'pip install ".\[vertex\]"'):
        check_models(on("vertex"))


def test_without_a_cloud_its_variables_change_nothing_and_its_libraries_are_not_needed(stand_in, monkeypatch):
    for library in ("boto3", "botocore", "google.auth"):
        monkeypatch.setitem(sys.modules, library, None)  # importing it now fails
    settings = claude_at(stand_in.url).model_copy(update={"aws_region": "?", "anthropic_vertex_base_url": "?"})
    preload(settings)
    complete(settings)
    assert stand_in.calls[0].model == "claude-sonnet-5-6"


@each_cloud
def test_doctor_has_each_model_call_a_tool_and_says_where_structured_outputs_are_off(on, stand_in, cloud):
    stand_in.answer = lambda call: "{}" if call.turns else [ToolCall("read_file", {"path": "README.md"})]

    def notes():
        return [it for it in check_each_model(on(cloud)) if it.mark in ("note", "FAIL")]

    assert [("no structured outputs" in it.text, bool(it.fix)) for it in notes()] == [(True, cloud == "vertex")] * 3
    assert [look.result for call in stand_in.calls for look in call.looks] == ["1: Nothing is wrong here."] * 3
    stand_in.structured_outputs = True
    assert notes() == []


@each_cloud
def test_a_whole_debate_says_where_it_ran(terminal, model, monkeypatch, cloud):
    isolate(monkeypatch, variables_for(cloud, model.url, terminal.folder))
    terminal.export(ANTHROPIC_API_KEY="")  # as action.yml leaves it
    (terminal.folder / "spec.md").write_text("# Export\n\nLet people export their orders as CSV.\n")
    result = terminal.run("debate", "spec.md")
    assert (result.code, "Problem c1" in result.out, f"{cloud}:" in result.out) == (0, True, True)


@each_cloud
def test_the_demo_stays_in_the_cloud(on, cloud):
    settings = on(cloud)
    with demo_model(settings) as demo:
        passed_on = parse_variables(demo.variables)
    check_models(passed_on)
    assert choose(passed_on) == choose(settings)


def test_init_asks_for_the_cloud_and_saves_no_keys_that_expire(terminal, monkeypatch, capsys):
    terminal.export(**AWS_KEYS, AWS_SESSION_TOKEN="dummy-session")
    answers = iter(["", "Bedrock", "eu-west-1"])
    monkeypatch.setattr("typer.prompt", lambda *_, **how: next(answers))
    choose_model(Interview(flags=None, interactive=True))
    saved = file_variables(terminal.folder / ".env")
    assert (saved["DEBATEBOT_CLOUD"], saved["AWS_REGION"]) == ("bedrock", "eu-west-1")
    assert not saved.keys() & AWS_KEYS.keys()
    assert "Using Claude on Bedrock" in capsys.readouterr().out
