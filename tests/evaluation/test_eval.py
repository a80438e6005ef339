import json
from dataclasses import asdict

import pytest

from debatebot_workers.sandbox.model import HttpError
from tests.support.panel import listed

ZERO = ("critical", "Divides by zero")
SOLO = ("--protocol", "solo")  # one call, where the protocol doesn't matter
LOOKS = [
    ("read_file", {"path": "shop/orders.py"}),
    ("read_file", {"path": "AGENTS.md"}),
    ("search", {"pattern": "mean"}),
    ("find_symbol", {"name": "mean"}),
    ("list_files", {}),
    ("read_diff", {"path": "shop/orders.py"}),
    ("history", {"path": "shop/orders.py"}),
]


def counts(share):
    return share["count"], share["of"]


def gradings(model):
    return [call for call in model.calls if call.schema_name == "Grades"]


def test_protocols_are_scored_side_by_side(terminal, shop, cases, script, model):
    findings = [ZERO, ("important", "Crashes when empty"), ("consider", "Rename it")]
    script(findings, stating=["Divides by zero"], duplicates=[["Divides by zero", "Crashes when empty"]])
    file = cases(shop.regression(), shop.spec(id="a/sound#1", flaws=[]))
    command = ("eval", file, "--protocol", "panel", "--protocol", "solo")

    run = terminal.run(*command, "--json", "--records", "records")

    found = json.loads(run.out)
    panel, first, solo = found["scores"]
    assert run.code == 0
    assert [counts(it["flaws_caught"]) for it in (panel, first, solo)] == [(1, 1), (1, 1), (0, 1)]
    assert [counts(it["sound_blocked"]) for it in (panel, first, solo)] == [(1, 1), (1, 1), (0, 1)]
    assert (panel["duplicate_rows_total"], panel["gating_rows"]["value"]) == (2, 2)
    assert 0 < first["dollars"]["value"] < panel["dollars"]["value"]
    (flaw,) = found["results"][0]["final"]["flaws"]
    assert (flaw["rows"], flaw["fix"], flaw["reason"]) == (["C1"], shop.fix, "As it says.")
    assert [call.prompt.count("Finding R") for call in gradings(model)] == [3, 3]
    assert terminal.run("reply", "records/a%2Fsound%231.panel.json", "agree all").code == 0

    table = terminal.run(*command).out
    assert "Flaws caught by a gating row  1/1 100% (21%-100%)  1/1 100% (21%-100%)   0/1 0% (0%-79%)" in table
    assert "a/sound#1 (panel): sound, but blocked by C1: Divides by zero" in table


def test_a_row_that_does_not_gate_states_a_flaw_but_does_not_catch_it(terminal, shop, cases, script):
    script([("consider", "Divides by zero")], stating=["Divides by zero"], solo=True)
    score = json.loads(terminal.run("eval", *SOLO, cases(shop.spec()), "--json").out)["scores"][0]
    assert (counts(score["flaws_stated"]), counts(score["flaws_caught"])) == ((1, 1), (0, 1))


def test_reviewers_see_nothing_later_and_nothing_of_the_answer(terminal, shop, cases, script, model, tmp_path):
    script([ZERO], stating=["Divides by zero"], looks=LOOKS)
    (tmp_path / "config.toml").write_text('[policy.voices]\nlessons = "lessons.md"\n')
    (tmp_path / "lessons.md").write_text("# Lessons\n\nLATER we learnt to check mean.\n")
    terminal.export(DEBATEBOT_CONFIG="config.toml")
    (shop.path / "notes.py").write_text("mean = 'LATER, and not committed'\n")

    run = terminal.run("eval", cases(shop.regression(), shop.spec()), "--protocol", "panel", "--protocol", "solo")

    reviews = [call for call in model.calls if call.schema_name != "Grades"]
    assert run.code == 0
    assert any("Tidy mean" in look.result for call in reviews for look in call.looks if look.name == "history")
    for hint in ("LATER", "SECRET", "mean_of_nothing", shop.fix[:7], str(tmp_path)):
        assert not [call for call in reviews if hint in str(asdict(call))], hint
    shown = "".join(str(asdict(call)) for call in gradings(model))
    assert all(answer in shown for answer in ("Guard mean, LATER", "LATER guard", "SECRET: no rows"))
    assert not any(word in shown.lower() for word in ("critical", "panel", "solo", "security", "unanimous"))


def test_a_rerun_pays_for_nothing_twice_but_a_changed_question_is_asked(terminal, shop, cases, script, model):
    script([ZERO], stating=["Divides by zero"], looks=LOOKS)
    file = cases(shop.regression(), shop.spec())
    for name in ("SECRET-zero", "SECRET-spec"):
        terminal.run("eval", file, "--only", name)
    model.calls.clear()

    together = json.loads(terminal.run("eval", file, "--json", "--max-dollars", "0").out)
    assert (model.calls, together["paid"]["dollars"]) == ([], 0)
    assert counts(together["scores"][0]["flaws_caught"]) == (2, 2)

    terminal.run("eval", cases(shop.spec(flaws=[{"what": "Reworded."}])))
    assert [call.schema_name for call in model.calls] == ["Grades"]


def test_the_cap_covers_grading_and_leaves_a_partial_report(terminal, shop, cases, script, model):
    script([ZERO], stating=["Divides by zero"], solo=True)
    terminal.run("eval", *SOLO, cases(shop.regression(), shop.spec()))
    file = cases(shop.regression(), shop.spec(flaws=[{"what": "Reworded."}]))
    model.calls.clear()

    run = terminal.run("eval", *SOLO, file, "--max-dollars", "0.01")

    assert (run.code, model.calls) == (1, [])
    assert "Cases scored                  1/2" in run.out
    assert "This report is partial" in run.out
    assert "Not finished: SECRET-spec (solo)." in run.out


@pytest.mark.parametrize("grades", [HttpError(400), {"flaws": [], "duplicates": []}])
def test_a_failed_case_is_named_and_tried_again(terminal, shop, cases, script, model, grades):
    script([ZERO], stating=["Divides by zero"], solo=True)
    sound = model.answer
    model.answer = lambda call: grades if call.schema_name == "Grades" else sound(call)
    file = cases(shop.spec(), shop.regression(fix="f" * 40))

    run = terminal.run("eval", *SOLO, file, "--json")

    found = json.loads(run.out)
    assert (run.code, [it["status"] for it in found["results"]]) == (1, ["failed", "failed"])
    assert found["results"][1]["error"] == f"shop has no commit {'f' * 40}."
    assert (found["scores"][0]["completed"], found["scores"][0]["flaws_caught"]) == (0, None)

    model.answer = sound
    model.calls.clear()
    assert terminal.run("eval", *SOLO, file, "--only", "SECRET-spec").code == 0
    assert [call.schema_name for call in model.calls] == ["Grades"]


def test_a_missing_review_holds_the_gate_but_is_not_graded(terminal, shop, cases, script, model):
    script([])
    sound = model.answer
    model.answer = lambda call: HttpError(400) if "You are the UX" in call.prompt else sound(call)

    (result,) = json.loads(terminal.run("eval", cases(shop.spec()), "--json").out)["results"]

    assert (result["final"]["gating"], result["final"]["flaws"][0]["caught"], gradings(model)) == (["I1"], False, [])


def test_a_repository_may_be_a_url_or_a_local_clone(terminal, shop, cases, script, tmp_path):
    script([ZERO], stating=["Divides by zero"], solo=True)
    (tmp_path / "clones/acme").mkdir(parents=True)
    (tmp_path / "clones/acme/shop").symlink_to(shop.path)
    file = cases(shop.regression(repo="acme/shop"), shop.regression(id="url", repo=shop.path.as_uri()))

    found = json.loads(terminal.run("eval", *SOLO, file, "--clones", "clones", "--json").out)

    assert counts(found["scores"][0]["flaws_caught"]) == (2, 2)


def test_given_findings_are_challenged_with_their_truth_hidden(terminal, shop, cases, script, model):
    script([])
    agreeable = model.answer
    proof = [{"quote": "return sum(rows) / len(rows)", "path": "shop/orders.py", "line": 2}]

    def answer(call):
        if call.schema_name == "PanelRebuttal":
            return {
                "rebuttals": [{"finding": it, "position": "concede", "reason": "It has."} for it in listed(call.prompt)]
            }
        said, titles = agreeable(call), listed(call.prompt)
        for vote in said["votes"]:
            vote |= {"evidence": proof, "category": "CONTRADICT" if "no sum" in titles[vote["finding"]] else "AGREE"}
        return said

    model.answer = answer
    given = [
        {"title": title, "problem": "So.", "severity": "Important", "evidence": proof, "true": true}
        for title, true in {"Divides by zero": True, "It has no sum": False, "It is slow": False}.items()
    ]

    run = terminal.run("eval", cases(shop.spec(findings=given), shop.regression()), "--challenge", "--json")

    found = json.loads(run.out)
    assert [it["outcome"] for it in found["results"][0]["findings"]] == ["confirmed", "refuted", "confirmed"]
    assert [counts(found["challenge"][key]) for key in ("false_refuted", "true_refuted")] == [(1, 2), (0, 1)]
    assert "Left out, for having no findings: SECRET-zero." in run.err

    model.calls.clear()
    flipped = [it | {"true": not it["true"]} for it in reversed(given)]
    table = terminal.run("eval", cases(shop.spec(findings=flipped)), "--challenge").out
    assert model.calls == []  # neither truth nor order was in any request
    assert "SECRET-spec: true, but refuted: It has no sum" in table


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--protocol", "jury"], "There is no protocol called jury"),
        (["--only", "nope"], "has no case with the id nope"),
        (["--challenge"], "nothing to challenge"),
        (["--max-dollars", "nan"], "--max-dollars"),
        (["--records", "cases.jsonl"], "Can't save records in cases.jsonl"),
    ],
)
def test_bad_input_is_refused_before_anything_is_spent(terminal, shop, cases, model, arguments, complaint):
    run = terminal.run("eval", cases(shop.spec()), *arguments)
    assert (run.code, model.calls) == (2, [])
    assert complaint in run.err
