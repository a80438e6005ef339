import pytest

from debatebot.core.automatic import choose_protocol, rules_for_size
from debatebot.core.policy import Policy, repository_policy

RULES = """
[[policy.automatic]]
paths = ["docs/"]
protocol = "none"

[[policy.automatic]]
paths = ["auth/"]
protocol = "panel"

[[policy.automatic]]
max_lines = 10
protocol = "solo"

[[policy.automatic]]
protocol = "panel"
"""


@pytest.mark.parametrize(
    ("paths", "lines", "protocol"),
    [
        (["docs/a.md"], 500, None),
        (["docs/a.md", "shop/a.py"], 10, "solo"),
        (["docs/a.md", "shop/a.py"], 11, "panel"),
        (["docs/a.md", "auth/a.py"], 2, "panel"),
        (None, 2, "panel"),
    ],
)
def test_each_file_goes_by_its_first_rule_and_the_most_thorough_wins(paths, lines, protocol):
    rules = repository_policy(RULES, "policy", Policy()).automatic
    assert choose_protocol(rules_for_size(rules, lines), paths) == protocol


def test_policy_reviews_a_pull_request_with_no_label_and_calls_the_panel_when_it_grows(github):
    github.set_policy(RULES)
    pull = github.open_pull(files={"docs/a.md": "Words.\n"})
    assert (pull.check.state, pull.bot_comments, github.model.calls) == ("success", [], [])

    pull.push({"shop/a.py": "a = 1\n"})
    pull.push({"shop/a.py": "a = 2\n"})
    assert ([call.schema_name for call in github.model.calls], pull.labels) == (["Investigation"], {"debate:passed"})

    pull.push({"shop/a.py": "a = 2\n" * 20})
    assert (pull.labels, len(pull.records)) == ({"debate:blocked"}, 2)


def test_a_strangers_pull_request_waits_and_a_drafts_review_starts_once_it_is_ready(github):
    github.set_policy(RULES)
    strangers, draft = github.open_pull(by=github.outsider, fork=True), github.open_pull(draft=True)
    assert (strangers.check.state, draft.check.state, github.model.calls) == ("failure", "failure", [])

    github.stand_in.ready(draft.issue, by=github.author)
    github.bot.settle(debates=False)
    assert (strangers.check.state, draft.check.state) == ("failure", "pending")


def test_the_hourly_limit_shuts_the_gate_and_leaves_the_author_free_to_ask(github):
    github.set_policy(RULES)
    github.bot.configure({"limits": {"debates_per_person_per_hour": 1}})
    first, second = github.open_pull(), github.open_pull()
    assert (first.check.state, second.check.state, len(github.model.calls)) == ("success", "failure", 1)

    second.reply("/debate solo", by=github.author)
    assert second.check.state == "success"


def test_automatic_reviews_take_at_most_half_the_day(github):
    github.set_policy(RULES)
    github.bot.configure({"limits": {"day_dollars": 10}})
    github.open_pull()
    (account,) = github.bot.redis.keys("debatebot:spend:automatic:*")
    github.bot.redis.hset(account, "settled", 4.999)

    pull = github.open_pull()
    assert pull.labels == {"debate:failed"}
    assert "$5.00 for a day's automatic reviews" in pull.last_bot_comment

    pull.reply("/debate solo")
    assert pull.labels == {"debate:passed"}
