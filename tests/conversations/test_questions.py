"""Questions to the reviewers, on real workers."""

import sys

import pytest

from debatebot_workers.jobs.question import prepare_answer
from debatebot_workers.jobs.short_job import run_short_job
from debatebot_workers.sandbox.model import Refusal, ToolCall
from tests.support.reviewers import answering, citing, sorting
from tests.support.seeding import finish_debate, ref_of, seeded

EVAL = ("line_20 = eval(text)", "shop/orders.py", 20)


def asked(tracker):
    return [call for call in tracker.model.calls if call.schema_name == "QuestionAnswer"]


def test_the_voice_that_raised_a_row_answers_with_checked_quotes_and_the_thread_so_far(tracker):
    issue = seeded(tracker.new_issue())
    issue.write("Finance runs this every night.")
    issue.reply("/debate ask what is riskiest")
    quotes = [("a CSV export of all orders", "", 0), ("words that nobody ever wrote", "", 0)]
    tracker.model.answer = lambda call: answering("It covers every order, @everyone.", *quotes)

    assert issue.reply("/debate why is C1 critical?\nI don't see it.").reactions

    assert issue.last_bot_comment.startswith(
        "**Security Skeptic on C1:** It covers every order, `@everyone`.\n\n"
        "> a CSV export of all orders (the text)\n\n"
        "Left out: 1 quote that couldn't be found.\n\n"
    )
    call = asked(tracker)[-1]
    assert "You are the Security Skeptic. Follow the data" in call.prompt
    for told in ("Finance runs this", "Asked: what is riskiest", "Problem c1", "critical?\nI don't see it."):
        assert told in call.shared + call.prompt
    assert (len(issue.records), issue.labels) == (1, {"debate:blocked"})


def test_a_voice_looks_at_the_debated_commit_and_if_it_was_wrong_offers_the_command(github):
    github.model.answer = citing({"Input is evaluated": EVAL})
    pull = github.new_issue()
    pull.reply("/debate")
    pull.push({"shop/orders.py": "pass\n"})
    look = [ToolCall("read_file", {"path": "shop/orders.py"})]
    wrong = answering("You are right.", EVAL, mistake="the text is a constant.")
    github.model.answer = lambda call: wrong if call.looks else look

    pull.reply("/debate ask isn't the text in C1 a constant")

    assert EVAL[0] in asked(github)[-1].looks[0].result
    for said in (
        "It withdraws C1.",
        "[shop/orders.py:20](",
        " reject C1: the text is a constant\n",
        "has changed since",
    ):
        assert said in pull.last_bot_comment
    assert (pull.check.state, pull.decisions) == ("failure", {})

    pull.reply("reject C1: the text is a constant")
    assert pull.check.state == "success"


def test_a_question_in_our_thread_is_answered_there(linear):
    issue = seeded(linear.new_issue())
    answers = {"ReplySort": sorting("question", row="C2"), "QuestionAnswer": answering("No, it runs later.")}
    linear.model.answer = lambda call: answers[call.schema_name]

    issue.reply("Doesn't the middleware cover the second one?", parent=issue.records[0])

    assert "on C2:** No, it runs later." in issue.last_bot_comment
    assert issue.bot_comments[-1].parent is issue.records[0]


def test_a_question_is_answered_while_a_debate_waits_for_a_worker(linear, bot):
    issue = seeded(linear.new_issue())
    linear.new_issue().label(debates=False)

    issue.write("/debate explain C1")
    bot.settle(debates=False)

    assert "Because anyone can call it." in issue.last_bot_comment
    assert bot.services.queues.debates.count == 1


def test_a_question_counts_toward_the_limits(linear, bot):
    issue = linear.new_issue()
    issue.label(debates=False)
    finish_debate(issue)
    for limit, value in [("debates_per_person_per_hour", 1), ("day_dollars", 0.0001)]:
        bot.configure({"limits": {limit: value}})
        issue.reply("/debate explain C1")

        assert asked(linear) == []
        assert "I couldn't answer that." in issue.last_bot_comment
        assert f"limits.{limit}" in issue.last_bot_comment


def test_when_the_model_declines_or_is_unusable_the_person_is_told_and_can_ask_again(linear):
    issue = seeded(linear.new_issue())
    for failure in (Refusal(), {"answer": 7}):
        linear.model.answer = lambda call, failure=failure: failure
        issue.reply("/debate explain C1")
        assert "I couldn't answer that." in issue.last_bot_comment

        linear.model.answer = lambda call: answering("Now I can.")
        issue.reply("/debate explain C1")
        assert "Now I can." in issue.last_bot_comment


def test_an_answer_is_paid_for_once_even_if_its_worker_dies_and_the_thread_moves_on(linear, bot, monkeypatch):
    issue = seeded(linear.new_issue())
    issue.write("/debate explain C1")
    bot.reconcile_now()
    ref = ref_of(issue)
    [job] = bot.services.store.load(ref).desk.short_jobs

    with monkeypatch.context() as dying:
        dying.setattr(bot.services.store, "save", lambda case, lease: sys.exit())
        with pytest.raises(SystemExit):
            run_short_job(ref, job.key, bot.services, prepare_answer, "question")
    issue.reply("Lunch is at noon.")

    assert "Because anyone can call it." in issue.last_bot_comment
    assert len(asked(linear)) == 1
    assert bot.redis.keys("debatebot:scratch:*") == []


def test_a_model_that_cant_call_tools_is_shown_the_code_that_the_row_cites(github, bot):
    pull = seeded(github.new_issue(), "C1", lines={"C1": 20})
    bot.configure({"models": {"tools": False}})
    github.model.answer = lambda call: answering("It runs input.", EVAL)

    pull.reply("/debate explain C1")

    [call] = asked(github)
    assert (call.tools, "line_25 = 25" in call.shared) == ([], True)
    assert "can't call tools" in pull.last_bot_comment
