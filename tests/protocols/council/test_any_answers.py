import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from debatebot.core.record import Record
from debatebot_workers.engine import Engine, count_tokens
from debatebot_workers.engine.schemas import schema_of
from debatebot_workers.protocols.brief import DebateFailed
from debatebot_workers.protocols.council import offer, run
from debatebot_workers.protocols.offer import EmptyDestination
from tests.support.briefs import FilesInMemory, brief
from tests.support.council import FILES
from tests.support.models import ScriptedModels

TEXTS = ["", "a | b\n\n# c", "../../x", "@all <img>", "{{ x }}", "tenant_id", "every order", "word " * 300, "é" * 400]
WINDOW = 8192


def invent(schema, definitions, random):
    if "$ref" in schema:
        return invent(definitions[schema["$ref"].rpartition("/")[2]], definitions, random)
    if schema["type"] == "object":
        return {name: invent(field, definitions, random) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [invent(schema["items"], definitions, random) for _ in range(random.choice([0, 0, 1, 2, 7]))]
    choices = schema.get("enum", ["E1", "K1", "K2", "K99"] if "pattern" in schema else TEXTS)
    return random.choice(choices[:3] if "architect" in choices else choices)


@settings(max_examples=100)
@given(st.randoms(use_true_random=True), st.sampled_from([None, "framer", "scout", "ux", "verifier", "synthesizer"]))
def test_any_answers_give_a_whole_record_within_a_small_window(random, lost):
    def answer(voice, request):
        assert count_tokens(request.system + request.shared + request.prompt) + request.answer_tokens <= WINDOW
        schema = schema_of(request.schema)
        return "No." if voice == lost else invent(schema, schema.get("$defs"), random)

    given = brief(codebase=FilesInMemory(FILES), focus="Auth for the pricing UI?", clarification="Yes.")
    try:
        outcome = asyncio.run(run(given, Engine(ScriptedModels(answer, WINDOW))))
    except DebateFailed as failure:
        assert "seats gave no position" in str(failure)  # noqa: PT017 - chance may lose most seats
        return
    record = Record.model_validate_json(Record(**dict(outcome), protocol="council").model_dump_json())

    [row] = record.rows
    assert row.id == record.details["row"] == {"RESOLVED": "I1", "UNRESOLVED": "C1"}[record.verdict]
    assert all(fact["source"]["verified"] for fact in record.details["facts"])
    if decision := record.details["decision"]:
        claims = [claim for position in record.details["positions"] for claim in position["claims"]]
        checked = record.details["facts"] + [claim for claim in claims if claim["result"] == "confirmed"]
        assert set(decision["rests_on"]) <= {it["label"] for it in checked}
        paths = offer(record).draft(EmptyDestination()).files
        assert [path.rpartition("/")[0] for path in paths] == ["docs/adr", "docs/deliberations", "docs/deliberations"]
