import anthropic
import pytest

from debatebot_workers.sandbox.model.cache import PromptCache

EVIDENCE = {"type": "text", "text": "word" * 2000, "cache_control": {"type": "ephemeral"}}


def body(*blocks, **fields):
    messages = [{"role": "user", "content": [*blocks, {"type": "text", "text": "Go."}]}]
    return {"model": "claude-sonnet-5-6", "max_tokens": 100, "messages": messages} | fields


def with_schema(**schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def cache_use(cache, request):
    usage, begin = cache.charge(request)
    begin()
    return usage.cache_creation_input_tokens, usage.cache_read_input_tokens


@pytest.fixture
def client(stand_in):
    with anthropic.Anthropic(api_key="key", base_url=stand_in.url, max_retries=0) as sdk:
        yield sdk


def test_the_sdk_assembles_the_stream_into_the_unstreamed_message(client):
    with client.messages.stream(**body()) as stream:
        streamed = stream.get_final_message()
    whole = client.messages.create(**body())
    assert streamed.content[-1].text == whole.content[-1].text == '{"summary": "Sound."}'
    assert (streamed.stop_reason, streamed.usage) == ("end_turn", whole.usage)


@pytest.mark.parametrize(
    ("request_", "objection"),
    [
        (body(messages=[{"role": "user", "content": "Go."}, {"role": "assistant", "content": "{"}]), "prefill"),
        (body(tool_choice={"type": "any"}), "tool_choice"),
        (body(thinking={"type": "disabled"}), "thinking"),
        (body(max_tokens=0, stream=True), "max_tokens"),
        (body({"type": "text", "text": ""}), "non-whitespace"),
        (body(*[EVIDENCE] * 5), "maximum of 4"),
        (body(**with_schema(type="string", maxLength=5)), "maxLength"),
        (body(**with_schema(type="object")), "additionalProperties"),
        (body(**with_schema(properties={str(n): {"type": "string"} for n in range(25)})), "optional"),
        (
            body(**with_schema(items={"$ref": "#/$defs/A"}, **{"$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}})),
            "recursive",
        ),
    ],
)
def test_what_the_api_refuses_is_refused(client, request_, objection):
    with pytest.raises(anthropic.BadRequestError, match=objection):
        client.messages.create(**request_)


def test_an_entry_is_readable_only_once_its_response_has_begun():
    cache = PromptCache()
    cache.charge(body(EVIDENCE))
    assert cache_use(cache, body(EVIDENCE)) == (2000, 0)
    assert cache_use(cache, body(EVIDENCE)) == (0, 2000)


@pytest.mark.parametrize("change", [{"model": "claude-opus-5-6"}, {"system": "Be brief."}, with_schema(type="string")])
def test_another_model_system_text_or_schema_misses_the_cache(change):
    cache_use(cache := PromptCache(), body(EVIDENCE))
    assert cache_use(cache, body(EVIDENCE, **change))[1] == 0


def test_a_short_prefix_is_not_cached():
    assert cache_use(PromptCache(), body(EVIDENCE | {"text": "short"})) == (0, 0)


def test_an_entry_lasts_five_minutes_from_its_last_use():
    cache = PromptCache(iter([0, 250, 500, 801]).__next__)
    assert [cache_use(cache, body(EVIDENCE))[1] for _ in range(4)] == [0, 2000, 2000, 0]
