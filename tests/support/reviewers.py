"""What the stand-in model says in conversation tests."""

from tests.support.panel import panel_answer

SEVERITIES = {"C": "critical", "I": "important", "N": "consider"}


def findings_for(rows):
    """Findings that come out as these rows, such as "C1 C2 I1"."""
    return [(SEVERITIES[row[0]], f"Problem {row.lower()}") for row in rows.split()]


def raising(findings):
    """An answer for the stand-in model: the panel agrees on these (severity, title) findings."""

    def answer(call):
        if call.schema_name == "ScoutRequests":
            return {"searches": [], "files": []}
        if call.schema_name == "RowMatches":
            return {"same": [], "addressed": []}
        if call.schema_name == "ReplyCheck":
            return {"takes_it_back": False}
        if call.schema_name == "ReplySort":
            return sorting("talk")
        if call.schema_name == "QuestionAnswer":
            return answering("Because anyone can call it.")
        if call.schema_name == "SpecEdits":
            return editing()
        if call.schema_name == "PromiseCheck":
            return {"judgements": []}
        return panel_answer(call.schema_name, call.prompt, findings)

    return answer


def raising_again(findings, same=(), addressed=()):
    """For a later debate. Each of `same` is (finding, row), and each of `addressed` is (row, quote of the text)."""
    panel = raising(findings)
    matches = {
        "same": [{"finding": finding, "row": row} for finding, row in same],
        "addressed": [{"row": row, "quote": quote, "path": "", "line": 0} for row, quote in addressed],
    }
    return lambda call: matches if call.schema_name == "RowMatches" else panel(call)


def sorting(kind, commands="", row=""):
    return {"kind": kind, "commands": commands, "row": row}


def answering(text, *quotes, mistake=""):
    """Each quote is (quote, path, line)."""
    evidence = [dict(zip(("quote", "path", "line"), it, strict=True)) for it in quotes]
    return {"answer": text, "evidence": evidence, "mistake": mistake}


def editing(*edits, elsewhere=()):
    """Each edit is (rows, old, new), and each of `elsewhere` is (row, name)."""
    return {
        "edits": [{"old": old, "new": new, "rows": rows.split()} for rows, old, new in edits],
        "elsewhere": [{"name": name, "row": row} for row, name in elsewhere],
    }


def answers_with(model, schema_name, answer):
    """For one schema. The stand-in model answers the others as it did."""
    others = model.answer
    model.answer = lambda call: answer if call.schema_name == schema_name else others(call)


def citing(evidence):
    """The panel agrees on Critical findings, given as {title: (quote, path, line)}."""
    answer = raising([("critical", title) for title in evidence])

    def with_evidence(call):
        said = answer(call)
        for finding in said.get("findings", ()):
            finding["evidence"] = [dict(zip(("quote", "path", "line"), evidence[finding["title"]], strict=True))]
        return said

    return with_evidence
