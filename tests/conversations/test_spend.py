from datetime import UTC, datetime

import pytest

from debatebot.core.history import Failed, last
from debatebot_workers.sandbox.model import ThinkingOnly
from tests.support.seeding import finish_debate, seeded


def only_case(bot):
    [ref] = bot.services.store.refs()
    return bot.services.store.load(ref)


def spent_today(bot):
    return sum(map(float, bot.redis.hvals(f"debatebot:spend:day:{datetime.now(UTC):%F}:dollars")))


def test_the_day_is_charged_what_the_record_says_it_cost(linear, bot):
    linear.debated_issue()
    assert spent_today(bot) == pytest.approx(only_case(bot).record.spend.dollars, abs=1e-6)


def test_a_cap_that_one_voice_runs_into_fails_the_whole_debate_and_its_answers_are_kept(linear, bot, model):
    usual = model.answer
    model.answer = lambda call: ThinkingOnly() if "You are the UX" in call.prompt else usual(call)
    bot.configure({"limits": {"debate_dollars": 0.5}})
    issue = linear.new_issue()
    issue.label()

    assert issue.labels == {"debate:failed"}
    assert "The cap of $0.50 for one debate was reached" in issue.last_bot_comment
    assert "Raise limits.debate_dollars" in issue.last_bot_comment
    assert spent_today(bot) <= 0.5
    assert len(bot.services.store.transcript(last(only_case(bot).history, Failed).debate_id)) == len(model.calls) > 1

    model.answer = usual
    bot.configure({})
    issue.reply("/debate")
    assert issue.labels == {"debate:blocked"}
    assert (
        sum("You are the Security" in call.prompt for call in model.calls if "This is Round 2" not in call.prompt) == 1
    )


def test_the_cap_of_the_day_stops_promise_checks_too(github, bot, model):
    pull = seeded(github.new_issue(), "C1")
    bot.configure({"limits": {"day_dollars": 0.0001}})
    pull.reply("agree all")
    pull.push({"shop/limits.py": "LIMIT = 10\n"}, faults=True)

    assert model.calls == []
    assert any("for one day was reached" in comment.body for comment in pull.bot_comments)


def test_a_label_over_the_hourly_limit_is_answered_and_shuts_the_gate_until_someone_else_asks(linear, bot, model):
    bot.configure({"limits": {"debates_per_person_per_hour": 1}})
    first = linear.new_issue()
    first.label(debates=False)
    finish_debate(first, "N1")

    first.reply("/debate")
    assert (first.labels, "can ask again from" in first.last_bot_comment) == ({"debate:blocked"}, True)

    issue = linear.debated_issue("N1")
    assert (issue.labels, issue.records, model.calls) == ({"debate:blocked"}, [], [])
    assert "has reached the limit of 1 an hour (limits.debates_per_person_per_hour)" in issue.last_bot_comment

    issue.write("/debate", by=linear.author)
    finish_debate(issue, "N1")
    assert issue.labels == {"debate:passed"}
