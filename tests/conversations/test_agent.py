"""The bot as a Linear agent."""

import threading

import pytest

from debatebot.core.history import Cancelled, Replied, Requested, entries
from debatebot.core.replies import is_signed
from debatebot_workers.jobs.sweep import sweep
from debatebot_workers.sandbox.model import ThinkingOnly
from tests.support.council import VAGUE, deliberating
from tests.support.linear import as_app
from tests.support.reviewers import answering, sorting
from tests.support.seeding import finish_debate, ref_of, seeded


@pytest.fixture
def site(linear, bot):
    as_app(bot, linear.stand_in)
    return linear.stand_in


@pytest.fixture
def issue(linear, site):
    return linear.new_issue()


class Talk:
    """A session, as the people in it see it."""

    def __init__(self, issue, session, **how):
        self.issue, self.session = issue, session
        issue.bot.settle(**how)

    @property
    def shown(self):
        return [it for it in self.session.activities if it.type != "prompt"]

    @property
    def kinds(self):
        return [it.type for it in self.shown if it.type != "action"]

    @property
    def last(self):
        return self.shown[-1].content["body"]

    def say(self, text, by=None, comment="linked", **how):
        shown = self.issue.stand_in.prompt(self.session, text, by or self.issue.place.maintainer, comment)
        self.issue.bot.settle(**how)
        return shown

    def stop(self, by=None):
        self.issue.stand_in.stop(self.session, by or self.issue.place.maintainer)
        self.issue.bot.settle(debates=False)
        self.issue.bot.settle()


def delegate(issue, by=None, **how):
    return Talk(issue, issue.stand_in.delegate(issue.issue, by or issue.place.maintainer), **how)


def delegate_and_seed(issue, rows="C1 C2 I1"):
    talk = delegate(issue, debates=False)
    finish_debate(issue, rows)
    return talk


def mention(issue, text, by=None, parent=None, **how):
    return Talk(issue, issue.stand_in.mention(issue.issue, text, by or issue.place.maintainer, parent), **how)


def history(issue, kind):
    case = issue.bot.services.store.load(ref_of(issue))
    return entries(case.history, kind) if case else []


def test_a_delegated_issue_is_debated_decided_and_closed_in_its_session(issue, bot):
    talk = delegate(issue)
    assert talk.kinds == ["thought", "elicitation"]
    assert {"Round 1", "Round 2"} <= {it.content.get("action") for it in talk.shown}
    assert "C1, C2 and I1 need a decision" in talk.last
    assert issue.records[0].url in talk.last
    assert (talk.session.status, issue.labels) == ("awaitingInput", {"debate:blocked"})

    talk.say("agree all except C2")
    assert talk.last.count("C2 needs a reason") == 1
    assert talk.session.status == "awaitingInput"

    talk.say("C2: the endpoint is internal only")
    assert "Gate: open" in talk.last
    assert (talk.session.status, issue.labels) == ("complete", {"debate:passed"})
    assert talk.kinds == ["thought", "elicitation", "elicitation", "response"]

    before = (talk.shown, list(issue.issue.comments))
    bot.deliver(reversed(list(bot.sent)))
    bot.settle()
    assert (talk.shown, issue.issue.comments) == before
    assert (len(history(issue, Requested)), sum(bool(it.rulings) for it in history(issue, Replied))) == (1, 2)


def test_a_session_is_acknowledged_while_another_worker_holds_the_subject(issue, site, bot):
    session = site.delegate(issue.issue, issue.place.maintainer)
    bot.deliver([it for it in bot.take_deliveries() if it[1].headers["linear-event"] == "AgentSessionEvent"])
    worker = threading.Thread(target=bot.work, args=([bot.services.queues.reconciles],))

    with bot.services.store.lease(ref_of(issue).key):
        worker.start()
        for _ in range(1000):
            if not session.activities:
                worker.join(0.02)
        assert [it.type for it in session.activities] == ["thought"]
        assert site.calls == ["agentActivityCreate"]
    worker.join()
    assert issue.labels == {"debate:running"}


def test_an_answer_counts_once_and_is_answered_in_the_session_however_linear_shows_it(issue):
    talk, rows = delegate_and_seed(issue), {"C1": "linked", "C2": "unlinked", "I1": "none"}
    for answers, (row, comment) in enumerate(rows.items(), 1):
        shown = len(talk.shown)
        talk.say(f"defer {row}", comment=comment)
        issue.reply("Looks fine otherwise.")
        assert (len(talk.shown), "Filed" in talk.last) == (shown + 1, True)
        assert len([it for it in issue.issue.comments if it.body.startswith("Filed")]) == answers  # Linear's copies

    assert [it.text for it in history(issue, Replied)][1:] == [f"defer {row}" for row in rows]
    assert issue.decisions == dict.fromkeys(rows, "deferred")


def test_deleting_an_answer_takes_it_back_for_good(issue):
    talk = delegate_and_seed(issue)
    issue.delete(talk.say("agree all"))
    talk.say("status")

    assert (issue.labels, issue.decisions) == ({"debate:blocked"}, {})
    assert "C1, C2 and I1 need a decision" in talk.last


def test_decisions_made_in_the_thread_close_the_session_without_nagging(issue):
    talk = delegate_and_seed(issue)
    issue.reply("agree C1")
    issue.reply("agree all")
    assert talk.kinds == ["thought", "elicitation", "response"]


def test_a_mention_with_a_command_is_that_command_under_the_workspace_s_name_for_the_app(linear, site):
    site.app_user.name = "Design Review"
    issue = seeded(linear.new_issue())
    calls, profile = len(linear.model.calls), "https://linear.app/debatebot-sandbox/profiles/design-review"

    for text, answer in [
        ("@design-review status", "C1, C2 and I1 need a decision"),
        ("@Design Review stauts", "Did you mean `/debate status`"),
        ("@design-review thanks!", "no command"),  # the model takes these two for talk
        ("Well, @design-review agree all", "no command"),
        (f"{profile} agree C1", "C2 and I1 need a decision"),
    ]:
        talk = mention(issue, text)
        assert talk.kinds == ["thought", "response"], text
        assert answer in talk.last, text
    talk = mention(issue, "@design-review agree all", parent=issue.records[0])

    assert (talk.session.status, issue.labels) == ("complete", {"debate:passed"})
    assert (len(linear.model.calls), len(history(issue, Requested))) == (calls + 2, 1)


@pytest.mark.parametrize(
    ("text", "protocol", "focus"),
    [
        ("Hey @debatebot, can you review the retry logic", None, "review the retry logic"),
        ("@debatebot /debate perspectives", "perspectives", ""),  # the comment is a command too
    ],
)
def test_any_other_mention_asks_for_one_debate(issue, text, protocol, focus):
    talk = mention(issue, text, debates=False)

    [request] = history(issue, Requested)
    assert (request.protocol, request.focus, request.by.name) == (protocol, focus, "maintainer")
    assert talk.session.status == "active"


def test_a_mention_that_was_heard_before_its_session_began_is_not_obeyed_again(issue, site, bot):
    session = site.mention(issue.issue, "@debatebot /debate", issue.place.maintainer)
    *early, created = bot.take_deliveries()
    session.root.session = None
    bot.deliver(early)
    bot.settle(debates=False)

    session.root.session = session
    bot.deliver([created])
    finish_debate(issue)
    assert Talk(issue, session).kinds == ["thought", "elicitation"]
    assert len(history(issue, Replied)) == len(history(issue, Requested)) == 1


def test_a_mention_deleted_before_it_is_read_starts_nothing(issue, site):
    session = site.mention(issue.issue, "@debatebot status", issue.place.maintainer)
    site.delete_comment(session.root)
    assert Talk(issue, session).kinds == ["thought", "response"]
    assert history(issue, Requested) == []


def test_guests_and_automations_are_told_that_they_cannot_start_a_debate(issue, linear, site):
    automation = site.add_user("triage rule", integration=True)
    talks = [
        delegate(issue, linear.outsider),
        mention(issue, "@debatebot", linear.outsider),
        delegate(issue, automation),
    ]

    assert all("Only members" in talk.last and talk.session.status == "complete" for talk in talks)
    assert (issue.labels, linear.model.calls) == (set(), [])


def test_a_council_s_question_is_asked_in_the_session_and_plain_words_answer_it(issue, model):
    model.answer = deliberating(framer=VAGUE, synthesizer={"follows": "product", "rests_on": []})
    talk = mention(issue, "@debatebot council Should we shard by tenant?")
    assert VAGUE["clarifying_question"] in talk.last
    assert talk.session.status == "awaitingInput"

    talk.say("Only the orders table.")
    assert "Only the orders table." in model.calls[-1].shared
    assert "I1 needs a decision" in talk.last


def test_a_failure_is_an_error_and_the_session_can_try_again(issue, model):
    model.answer = lambda call: ThinkingOnly()
    talk = delegate(issue)
    assert "ran out of room" in talk.last

    talk.say("/debate", debates=False)
    finish_debate(issue, "N1")
    assert talk.kinds == ["thought", "error", "response"]
    assert issue.labels == {"debate:passed"}


def test_stop_cancels_the_debate_and_is_followed_by_one_activity(issue, model):
    talk = delegate(issue, debates=False)
    talk.say("status", debates=False)
    assert ("shut** while a debate runs" in talk.last, talk.session.status) == (True, "active")
    before = len(talk.shown)

    talk.stop()
    assert (len(history(issue, Cancelled)), model.calls, issue.labels) == (1, [], {"debate:failed"})

    issue.reply("/debate")
    assert [it.type for it in talk.shown[before:]] == ["response"]
    assert talk.last.startswith("Stopped.")


def test_a_guest_s_stop_silences_the_session_but_not_the_debate(issue, linear):
    talk = delegate(issue, debates=False)
    talk.stop(linear.outsider)

    assert [it.type for it in talk.shown] == ["thought", "response"]
    assert "the debate goes on" in talk.last
    assert issue.labels == {"debate:blocked"}


def test_a_stop_that_overtakes_its_session_s_start_pays_for_nothing(issue, site, bot, model):
    session = site.delegate(issue.issue, issue.place.maintainer)
    late = bot.take_deliveries()
    site.stop(session, issue.place.maintainer)
    talk = Talk(issue, session)
    bot.deliver(late)
    bot.settle()

    assert (talk.kinds, session.status, model.calls) == (["thought", "response"], "complete", [])


@pytest.mark.parametrize("fault", ["lost_reply", "server_error"])
def test_a_fault_at_linear_neither_repeats_nor_loses_an_activity(issue, site, fault):
    site.fail_next("agentActivityCreate", fault, times=3)
    talk = delegate(issue, faults=True)
    site.fail_next("agentActivityCreate", fault)
    talk.say("agree all", faults=True)

    assert talk.kinds == ["thought", "elicitation", "response"]
    assert len({str(it.content) for it in talk.shown}) == len(talk.shown)


def test_a_delegation_whose_webhooks_never_came_is_found_by_the_sweep(issue, site, bot):
    site.app_user.name = "gatekeeper"
    session = site.delegate(issue.issue, issue.place.maintainer)
    bot.take_deliveries()
    sweep(bot.services)
    finish_debate(issue)
    assert Talk(issue, session).kinds == ["thought", "elicitation"]


def test_copies_of_our_activities_are_neither_replies_nor_traces_of_a_record(issue, bot):
    talk = mention(issue, "@debatebot help")
    assert "`agree all`" in issue.issue.comments[-1].body
    bot.redis.flushall()
    issue.reply("/debate status")

    assert "Nobody has asked" in issue.last_bot_comment
    assert (issue.labels, talk.kinds) == (set(), ["thought", "response"])


def test_after_the_store_is_lost_an_old_session_is_not_obeyed_again(issue, bot, model):
    talk = delegate_and_seed(issue)
    talk.say("agree all", comment="none")
    calls, shown = len(model.calls), talk.shown
    bot.redis.flushall()
    issue.reply("/debate status")

    assert (issue.labels, len(model.calls), talk.shown) == ({"debate:failed"}, calls, shown)


def test_another_agent_s_session_is_left_alone(issue, linear, site):
    session = site.mention(issue.issue, "@helper debate this", linear.maintainer, app=linear.other_bot)
    assert Talk(issue, session).shown == []
    assert (issue.labels, "agentSession" in site.calls) == (set(), False)


def test_with_only_a_key_agent_events_are_ignored(linear):
    issue = linear.new_issue()
    assert delegate(issue).shown == []
    assert (issue.labels, linear.model.calls) == (set(), [])


def test_a_decision_in_own_words_is_proposed_and_confirmed_in_the_session(linear, issue):
    talk = delegate_and_seed(issue, "C1 I1")
    linear.model.answer = lambda call: sorting("decision", "agree all")

    talk.say("All fair, we'll do the lot.")
    assert " agree C1, I1\n" in talk.last
    assert issue.labels == {"debate:blocked"}

    talk.say("yes")
    assert issue.labels == {"debate:passed"}
    assert "Gate: open" in talk.last


def test_once_there_is_a_record_a_mention_buys_a_debate_only_by_asking_for_one(linear, site):
    issue = seeded(linear.new_issue())

    talk = mention(issue, "@debatebot that was a lot to read")
    assert (len(issue.records), talk.kinds[-1]) == (1, "response")

    mention(issue, "@debatebot debate this again", debates=False)
    assert len(history(issue, Requested)) == 2


def test_a_question_is_answered_in_its_session_and_only_there(linear, issue):
    talk = delegate_and_seed(issue)
    answers = {"ReplySort": sorting("question", row="C1"), "QuestionAnswer": answering("Anyone can call it.")}
    linear.model.answer = lambda call: answers[call.schema_name]

    for words in ("Why is C1 critical?", "/debate explain C1"):
        shown = len(talk.shown)
        talk.say(words)
        assert talk.last.startswith("**Security Skeptic on C1:** Anyone can call it.")
        assert (len(talk.shown), talk.kinds[-1]) == (shown + 1, "elicitation")
        assert mention(issue, f"@debatebot {words}").last.startswith("**Security Skeptic on C1:**")
    assert not [it for it in issue.bot_comments if "Anyone can call it." in it.body and is_signed(it.body)]
