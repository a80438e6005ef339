"""The example replies, from text to gate, through the terminal's command."""

import json
from pathlib import Path

import pytest

from debatebot_workers.cli.local_reply import reply_to_file
from tests.support.records import saved_record

CASES = json.loads((Path(__file__).parents[1] / "cases" / "replies.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: " / ".join(case["replies"])[:60])
def test_each_example_reply_has_its_effect(case, tmp_path, capsys):
    path = saved_record(tmp_path, "C1 C2 C3 I1 I2 I3 N1")
    for reply in case["replies"]:
        capsys.readouterr()
        exit_code = reply_to_file(path, reply, as_json=False)

    record = json.loads(path.read_text())
    for row in record["rows"]:
        expected = case["expect"].get(row["id"], case["expect"].get("*"))
        assert [row["decision"], row["response"]] == (expected if isinstance(expected, list) else [expected, None])
    assert record["gate"] == case["gate"]
    assert exit_code == ({"passed": 0, "blocked": 1}[case["gate"]] if case["answer"] == "recorded" else 2)
    assert ("There is no command" in capsys.readouterr().err) == (case["answer"] == "none")
