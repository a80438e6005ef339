"""The table of example replies, applied to rows in the plainest way that the rules allow."""

import json
from pathlib import Path

import pytest

from debatebot.core.commands import AgreeAll, Decide, Explain, Reopen, Unclear
from debatebot.core.replies import parse_reply

CASES = json.loads((Path(__file__).parents[1] / "cases/replies.json").read_text(encoding="utf-8"))["cases"]
ROWS = ("C1", "C2", "C3", "I1", "I2", "I3", "N1")


def changes(command, table):
    match command:
        case AgreeAll(exceptions):
            agreed = {row: ("agreed", None) for row in table if table[row] is None}
            open_to_change = [each for each in exceptions if table.get(each.row) in (None, ("agreed", None))]
            return agreed | {each.row: ("override", each.reason) for each in open_to_change}
        case Decide(decision, rows, reason, issue):
            return dict.fromkeys(rows, (decision, issue or reason))
        case Reopen(rows):
            return dict.fromkeys(rows)
        case Explain(rows, text):
            return {row: ("override", text) for row in rows if table[row] == ("override", None)}


def answer_to(reply, table):
    commands = parse_reply(reply)
    if isinstance(commands, Unclear) or any(getattr(command, "is_question", False) for command in commands):
        return "unclear", table
    changed = dict(table)
    for command in commands:
        changed |= changes(command, changed)
    if changed.keys() != table.keys():
        return "unclear", table
    return "recorded" if commands else "none", changed


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["replies"])[:60])
def test_each_example_reply_has_its_listed_effect(case):
    table = dict.fromkeys(ROWS)
    for reply in case["replies"]:
        answer, table = answer_to(reply, table)

    expected = {row: case["expect"].get(row, case["expect"].get("*")) for row in ROWS}
    assert answer == case["answer"]
    assert table == {row: (it, None) if isinstance(it, str) else it and tuple(it) for row, it in expected.items()}
