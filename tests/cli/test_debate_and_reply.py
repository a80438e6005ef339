import json

import pytest

from debatebot_workers.sandbox.model import HttpError
from tests.support.records import saved_record

SPEC = "# Export orders\n\nAdd a CSV export, “for finance”.\n"


@pytest.fixture
def spec(terminal, model):
    terminal.export(ANTHROPIC_API_KEY="test-key", ANTHROPIC_BASE_URL=model.url)
    (terminal.folder / "spec.md").write_text(SPEC)
    return "spec.md"


def test_a_saved_debate_is_decided_reply_by_reply(terminal, spec):
    debate = terminal.run("debate", spec, "--save", "record.json")
    assert debate.code == 0
    assert debate.out.startswith("## Debate Synthesis: Export orders")
    assert "Round 2: cross-examination" in debate.err

    first = terminal.run("reply", "record.json", "agree all except C2")
    assert first.code == 1
    assert "C2 needs a reason" in first.out

    second = terminal.run("reply", "record.json", "- C2: internal only", "--json")
    assert second.code == 0
    assert json.loads(second.out) == json.loads((terminal.folder / "record.json").read_text())


def test_saving_over_a_record_keeps_a_copy_if_it_holds_decisions(terminal, spec):
    for _ in range(2):
        terminal.run("debate", spec, "--save", "record.json")
    decided = terminal.run("reply", "record.json", "agree all", "--json").out

    again = terminal.run("debate", spec, "--save", "record.json", "--json")

    (kept,) = terminal.folder.glob("record.*.json")
    assert (kept.read_text(), json.loads(again.out)["gate"]) == (decided, "blocked")
    assert f"are kept in {kept.name}" in again.err


def test_the_json_has_the_promised_keys(terminal, spec):
    record = json.loads(terminal.run("debate", "-", "--json", stdin=SPEC).out)

    assert [record[key] for key in ("format", "protocol", "verdict", "gate")] == [1, "panel", "REVISE", "blocked"]
    assert record["score"] == {"overall": 3.0, "low": 2.8, "high": 3.2}
    promised = {
        "id": "C1",
        "severity": "critical",
        "title": "Problem c1",
        "decision": None,
        "response": None,
        "consensus": "unanimous",
        "escalated": False,
        "raised_by": ["security"],
        "votes": {"performance": "AGREE", "architecture": "AGREE", "ux": "AGREE"},
    }
    assert {key: record["rows"][0][key] for key in promised} == promised


def test_an_openai_compatible_server_needs_only_its_url(terminal, model):
    terminal.export(OPENAI_BASE_URL=f"{model.url}/v1")
    record = json.loads(terminal.run("debate", "-", "--json", stdin=SPEC).out)
    assert [row["id"] for row in record["rows"]] == ["C1", "C2", "I1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_saved_on_windows_reads_like_a_clean_one(terminal, spec, model, encoding):
    terminal.run("debate", spec)
    clean = model.calls[0].shared
    (terminal.folder / spec).write_bytes(SPEC.replace("\n", "\r\n").encode(encoding))
    model.calls.clear()

    terminal.run("debate", spec)
    assert model.calls[0].shared == clean


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.md"], "Can't read missing.md"),
        (["-"], "stdin is empty"),
        (["spec.md", "--protocol", "tribunal"], "There is no protocol called tribunal"),
        (["spec.md", "--save", "nowhere/record.json"], "Can't save to nowhere/record.json"),
        (["spec.md", "--save", "spec.md"], "would overwrite"),
        (["spec.md", "--repo", "./nowhere"], "nowhere"),
    ],
)
def test_bad_input_is_named_before_anything_is_paid_for(terminal, spec, model, arguments, cause):
    result = terminal.run("debate", *arguments)

    assert (result.code, model.calls) == (2, [])
    assert cause in result.err


def test_hidden_text_is_no_title_and_no_subject(terminal, spec, model):
    refused = terminal.run("debate", "-", stdin="<!-- draft\n# Export orders")
    assert (refused.code, model.calls) == (2, [])
    assert "All of stdin is hidden" in refused.err

    debated = terminal.run("debate", "-", "--json", stdin="<!--\nNot cleared by legal\n-->\n# Export orders")
    assert json.loads(debated.out)["subject"]["title"] == "Export orders"


def test_without_a_model_it_says_what_to_set(terminal):
    result = terminal.run("debate", "-", stdin=SPEC)
    assert result.code == 2
    assert "ANTHROPIC_API_KEY" in result.err


def test_a_failed_debate_exits_1_and_saves_nothing(terminal, spec, model):
    model.answer = lambda call: HttpError(401)
    result = terminal.run("debate", spec, "--save", "record.json")

    assert (result.code, result.out) == (1, "")
    assert not (terminal.folder / "record.json").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("not json", "isn't JSON"),
        ("[]", 'no "format"'),
        ('{"format": 2}', "Upgrade debatebot"),
        ('{"format": 1, "protocol": "panel", "verdict": "REVISE"}', "rows: Field required"),
    ],
)
def test_a_file_that_is_not_a_record_exits_2_and_is_left_alone(terminal, content, cause):
    path = terminal.folder / "record.json"
    path.write_text(content)
    result = terminal.run("reply", path, "agree all")

    assert (result.code, path.read_text()) == (2, content)
    assert cause in result.err


def test_editing_the_gate_in_the_file_opens_nothing(terminal):
    path = saved_record(terminal.folder, "C1 C2")
    path.write_text(
        path.read_text().replace('"blocked"', '"passed"').replace('"decision": null', '"decision": "agreed"')
    )
    assert terminal.run("reply", path, "agree C1").code == 1


def test_a_bare_deferral_asks_for_a_link(terminal):
    path = saved_record(terminal.folder, "I1")

    assert "I1 needs an issue" in terminal.run("reply", path, "defer I1").out
    assert terminal.run("reply", path, "I1: ENG-42").code == 0
