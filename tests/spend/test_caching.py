from pathlib import Path

import debatebot
from benchmarks import billing


def test_a_panel_pays_for_its_evidence_once_for_each_schema_and_for_each_look_once(monkeypatch):
    monkeypatch.setattr(billing, "_FIRST_TOKEN_SECONDS", 0.03)
    (calls,) = billing.debate_calls(Path(debatebot.__file__).parent / "web", "panel")
    first, *others = (call for call in calls if call.schema_name == "PanelReview" and not call.turns)

    assert len(others) == 7
    assert len(first.shared) // 4 < min(call.usage.cache_read_input_tokens for call in others)
    for call in (call for call in calls if call.turns):
        (before,) = (it.usage for it in calls if (it.prompt, it.turns) == (call.prompt, call.turns - 1))
        assert call.usage.cache_read_input_tokens == before.cache_read_input_tokens + before.cache_creation_input_tokens

    without_code = "".join(call.shared + call.prompt for call in calls if not call.tools)
    assert not any(line in without_code for line in first.shared.splitlines() if "def " in line)
