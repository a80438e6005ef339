from tests.support.reviewers import raising, raising_again

UNCHANGED, FIX = "Add a CSV export of all orders.", "Exports are streamed in batches of one thousand rows."


def debate_again(tracker, issue, findings, same=(), addressed=()):
    tracker.model.answer = raising_again(findings, same, addressed)
    issue.reply("/debate")


def test_a_reworded_row_keeps_its_id_and_decision_and_a_quote_of_what_changed_resolves_one(tracker):
    issue = tracker.debated_issue(rows="C1 C2 C3")
    issue.reply("agree C1\nreject C2: we store no passwords")
    issue.rewrite(f"{UNCHANGED}\n\n{FIX}")
    assert "This has changed since it was debated" in issue.record

    reworded, claims = [("critical", "Passwords are weakly hashed")], [("C1", UNCHANGED), ("C3", FIX)]
    debate_again(tracker, issue, reworded, same=[("F1", "C2")], addressed=claims)

    assert issue.decisions == {"C1": "agreed", "C2": "rejected"}
    assert issue.table["C2"][2] == "Passwords are weakly hashed *(unchecked; decided as “Problem c2”)*"
    assert "**Resolved:** C3." in issue.record
    assert issue.labels == {"debate:passed"}
    assert "replaced by [a later debate]" in issue.records[0].body


def test_a_change_in_mid_debate_is_noticed(linear):
    issue, answer = linear.new_issue(), linear.model.answer

    def change_then_answer(call):
        if call.schema_name == "PanelSynthesis":
            linear.stand_in.edit_issue(issue.issue, description="Export all customers instead.")
        return answer(call)

    linear.model.answer = change_then_answer
    issue.label()
    assert "This has changed since it was debated" in issue.record


def test_a_push_resolves_a_row_only_by_a_quote_of_what_it_changed(github):
    pull, panel = github.debated_issue(rows="C1 C2 C3"), raising([])
    pull.push({"shop/limits.py": "LARGEST_EXPORT = 10_000\n"})
    quotes = {"C1": ("line_39 = 39", "shop/orders.py"), "C2": ("line_20 = eval(text)", "shop/orders.py")}
    quotes["C3"] = ("LARGEST_EXPORT = 10_000", "shop/limits.py")
    claims = [{"row": row, "quote": quote, "path": path, "line": 1} for row, (quote, path) in quotes.items()]
    matches = {"same": [], "addressed": claims}
    github.model.answer = lambda call: matches if call.schema_name == "RowMatches" else panel(call)

    pull.reply("/debate")
    assert list(pull.table) == ["C1", "C2"]
