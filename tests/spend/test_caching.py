from benchmarks.billing import TARGET, bill, panel_calls


def test_a_panel_pays_for_its_evidence_once():
    calls = panel_calls(20_000)
    reviews = [call for call in calls if call.schema_name == "PanelReview"]
    first, *others = (call.usage for call in reviews)
    pack = reviews[0].shared

    assert len(reviews) == 8
    assert all(
        (call.system, call.schema, call.shared) == (reviews[0].system, reviews[0].schema, pack) for call in reviews
    )
    assert first.cache_creation_input_tokens > 12_000
    assert {(it.cache_creation_input_tokens, it.cache_read_input_tokens) for it in others} == {
        (0, first.cache_creation_input_tokens)
    }

    sent = {call.schema_name: call.shared + call.prompt for call in calls}
    code = {line for line in pack.splitlines() if "def " in line}
    assert not any(line in sent["PanelMerge"] + sent["PanelSynthesis"] for line in code)
    assert len(sent["ScoutRequests"]) < len(pack) / 3
    assert max(bill(calls).token_ratio, bill(calls).dollar_ratio) <= TARGET
