import asyncio

from hypothesis import given
from hypothesis import strategies as st

from debatebot.core.record import Outcome
from debatebot_workers.engine import Engine
from debatebot_workers.protocols.perspectives import run
from debatebot_workers.protocols.perspectives.answers import Strongest
from debatebot_workers.protocols.perspectives.voices import CITATION, HANDLES, NAMES, Ref
from tests.support.briefs import brief, invent, report_of
from tests.support.models import ScriptedModels
from tests.support.perspectives import points

CITED = Strongest.model_json_schema()["properties"]["point"]["pattern"]
PATTERNS = {CITED: [f"{handle} point {n}" for handle in HANDLES.values() for n in (1, 1, 2, 7)]}


@given(st.randoms(use_true_random=True), st.sampled_from([None, None, "synthesizer", "silencer"]))
def test_any_answers_that_fit_the_schemas_give_a_whole_record(random, lost):
    def answer(voice, request):
        invented = invent(request.schema, random, PATTERNS)
        if voice == "dreamer":  # with no point at all, the debate fails
            invented["points"] += points(voice, 1)
        return "No." if voice == lost else invented

    outcome = asyncio.run(run(brief(), Engine(ScriptedModels(answer, context_window=8192))))

    ids = [row.id for row in outcome.rows]
    expected = {"Proceed": [], "Reject": ["C1"]}.get(outcome.verdict, [f"I{n + 1}" for n in range(len(ids) or 1)])
    assert ids == expected
    assert all(row.title for row in outcome.rows)
    assert outcome.details["grounds"] or outcome.verdict != "Proceed"

    claims = outcome.details["claims"]
    assert sorted([*claims, *outcome.details["failed"]]) == sorted(NAMES)
    for cited in map(Ref.of, CITATION.finditer(outcome.model_dump_json(exclude={"notes"}))):
        assert 1 <= cited.number <= len(claims[cited.voice]) <= 7
    report = report_of(outcome, "perspectives")
    assert all(f"**{name}:** " in report for name in NAMES.values())
    assert Outcome.model_validate_json(outcome.model_dump_json()) == outcome
