"""The debated spec is what gets built."""

from debatebot_workers.sandbox.model import HttpError
from tests.support.github import FILES
from tests.support.reviewers import answers_with, citing, editing
from tests.support.seeding import seeded

SPEC = "Add a CSV export.\n\nAnyone logged in can call it.\n\nIt loads every order at once."
GUARDED = ("C1", "Anyone logged in can call it.", "Only finance can call it.")


def with_line(code):
    return {"shop/orders.py": FILES["shop/orders.py"].replace("line_20 = 20", code)}


def judged(*judgements):
    """Each is the line that keeps a promise, or None."""
    said = [
        {"status": "addressed" if quote else "not addressed", "quote": quote or "", "promise": f"P{n}"}
        for n, quote in enumerate(judgements, 1)
    ]
    return {"judgements": [it | {"remark": "See the diff.", "path": "shop/orders.py", "line": 20} for it in said]}


def revised(tracker):
    issue = seeded(tracker.plain_issue(description=SPEC), "C1 C2")
    answers_with(tracker.model, "SpecEdits", editing(GUARDED))
    issue.reply("agree all except C2: we have 900 orders")
    issue.reply("/debate revise")
    return issue


def test_from_a_labelled_issue_to_a_pull_request_that_keeps_its_promises(linear, github, model):
    linear.bot.configure({"policy": {"promises": "enforce", "on_change": "reopen"}})
    issue = linear.new_issue(description=SPEC)
    document = linear.stand_in.add_document(issue.issue, "File format", "The file has every column of the table.")
    model.answer = citing(
        {
            "Any employee can export": ("Anyone logged in can call it.", "", 0),
            "Internal columns leak": ("The file has every column of the table.", "", 0),
            "It won't fit in memory": ("It loads every order at once.", "", 0),
        }
    )
    issue.label()
    assert issue.labels == {"debate:blocked"}

    issue.reply("agree all except C3: we have 900 orders")
    assert issue.labels == {"debate:passed"}

    answers_with(model, "SpecEdits", editing(GUARDED))
    issue.reply("/debate revise")
    assert "**C1**: Any employee can export" in issue.last_bot_comment
    assert "-Anyone logged in can call it.\n +Only finance can call it." in issue.last_bot_comment
    assert "C2 concerns document “File format”. I can write only the description" in issue.last_bot_comment
    assert issue.issue.description == SPEC

    issue.reply("/debate apply")
    assert issue.issue.description.startswith(SPEC.replace(*GUARDED[1:]) + "\n\n## Decided in review")
    assert "**C3, overridden**: It won't fit in memory. Reason: we have 900 orders." in issue.issue.description
    assert document.content == "The file has every column of the table."
    assert "Anyone logged in can call it." in issue.last_bot_comment.partition("The earlier description")[2]
    assert issue.labels == {"debate:passed"}

    calls = len(model.calls)
    issue.reply("/debate brief")
    to_build, _, set_aside = issue.last_bot_comment.partition("Set aside")
    assert "Any employee can export" in to_build
    assert "The file has every column of the table. ([document “File format”]" in to_build
    assert "we have 900 orders" in set_aside
    assert len(model.calls) == calls

    answers_with(model, "PromiseCheck", judged(None, "COLUMNS = ('id', 'total')"))
    pull = github.open_pull(description="Fixes ENG-1", files=with_line("COLUMNS = ('id', 'total')"))
    github.bot.let_time_pass()
    assert pull.check.state == "failure"
    assert "Agreed, but not shown to be addressed: ENG-1 C1." in pull.check.title

    answers_with(model, "PromiseCheck", judged("require_role('finance')", "COLUMNS = ('id', 'total')"))
    pull.push(with_line("COLUMNS = ('id', 'total'); require_role('finance')"))
    github.bot.let_time_pass()
    assert pull.check.state == "success"
    assert "| C1 | addressed |" in issue.record


def test_only_an_unchanged_description_is_written_over_and_that_is_no_change_to_the_subject(tracker):
    tracker.bot.configure({"policy": {"on_change": "reopen"}})
    issue = revised(tracker)

    issue.rewrite(SPEC + " Soon.")
    issue.reply("/debate apply")
    assert "Nothing was written.** The description has changed" in issue.last_bot_comment
    assert issue.issue.description == SPEC + " Soon."

    issue.rewrite(SPEC)
    issue.reply("/debate apply\n/debate brief")
    assert "Only finance can call it." in issue.issue.description
    assert issue.labels == {"debate:passed"}
    assert "changed since it was debated" not in issue.record
    assert "Problem c1" in issue.last_bot_comment

    issue.rewrite(issue.issue.description + "\n\nAlso export customers.")
    assert issue.labels == {"debate:blocked"}


def test_what_linear_escaped_stays_and_applying_excuses_no_earlier_edit_and_the_earlier_text_is_on_the_page(linear):
    linear.bot.configure({"policy": {"on_change": "reopen"}})
    issue = revised(linear)
    issue.rewrite(SPEC + "\n\nSort by order_id.\n\n```\ngrep 'a\\_b'\n```")
    before = issue.issue.description

    issue.reply("/debate revise")
    issue.reply("/debate apply")

    assert issue.issue.description.startswith(before.replace(*GUARDED[1:]))
    assert issue.labels == {"debate:blocked"}
    linear.bot.configure(debatebot_web_token="token")
    page = linear.bot.client.get(f"/debates/linear/{issue.issue.id}", headers={"Authorization": "Bearer token"})
    assert GUARDED[1] in page.text.partition("The earlier description")[2]


def test_a_write_whose_answer_was_lost_is_made_once_and_a_second_revision_covers_only_what_was_decided_since(linear):
    linear.bot.configure({"policy": {"on_change": "reopen"}})
    issue = revised(linear)
    linear.stand_in.fail_next("issueUpdate", "lost_reply")

    issue.write("/debate apply")
    linear.bot.settle(faults=True)
    assert issue.issue.description.count("Decided in review") == 1
    assert "The description is revised" in issue.last_bot_comment
    assert issue.labels == {"debate:passed"}

    issue.reply("/debate revise")
    assert "Every decision so far has been worked in." in issue.last_bot_comment

    calls = len(linear.model.calls)
    issue.reply("defer C2")
    issue.reply("/debate revise")
    issue.reply("/debate apply")

    assert "**C2, deferred** to [ENG-2]" in issue.issue.description
    assert "overridden" not in issue.issue.description
    assert len(linear.model.calls) == calls


def test_a_model_that_fails_is_reported_and_leaves_nothing_to_apply(linear):
    issue = seeded(linear.new_issue(), "C1")
    answers_with(linear.model, "SpecEdits", HttpError(401))
    issue.reply("agree all\n/debate revise")
    assert "I couldn't propose a revision." in issue.last_bot_comment

    issue.reply("/debate apply")
    assert "No revision is waiting." in issue.last_bot_comment
