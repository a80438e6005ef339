from debatebot_workers.jobs.reconcile.decide import decide
from debatebot_workers.jobs.reconcile.needs import FiledIssue, Membership, OtherIssue
from debatebot_workers.jobs.reconcile.plan import QueueDebate
from tests.support.pure_thread import MAINTAINER, OUTSIDER, PureThread


def test_the_same_facts_give_the_same_plan_and_leave_the_case_alone():
    thread = PureThread()
    thread.write("agree C1")
    before = thread.case.model_dump_json()

    need = decide(thread.facts, thread.case)
    assert need == Membership(MAINTAINER.id, MAINTAINER)

    facts = thread.facts.knowing(need, None)
    assert decide(facts, thread.case).case == decide(facts, thread.case).case != thread.case
    assert thread.case.model_dump_json() == before


def test_talk_needs_no_request():
    thread = PureThread()
    thread.reply("Lunch, anyone?")
    assert thread.needs == []


def test_nothing_is_looked_up_or_filed_for_an_outsider():
    thread = PureThread()
    thread.reply("defer C1\ndefer C2 to ENG-7", by=OUTSIDER)

    assert [type(need) for need in thread.needs] == [Membership]
    assert "Only members" in thread.plan.case.desk.outbox[0].body


def test_nothing_is_filed_for_a_reply_that_is_refused():
    thread = PureThread()
    thread.reply("defer C1\nagree C9")
    assert not any(isinstance(need, FiledIssue) for need in thread.needs)


def test_a_reference_is_looked_up_only_for_a_deferral():
    thread = PureThread()
    thread.reply("override C1")
    thread.reply("C1: ENG-7")
    assert OtherIssue("ENG-7") not in thread.needs
    thread.sort("stands")
    assert OtherIssue("ENG-7") not in thread.needs

    thread.reply("defer C2 to ENG-7")
    assert OtherIssue("ENG-7") in thread.needs
    assert thread.decisions == {"C1": ("override", "ENG-7"), "C2": ("deferred", "ENG-7")}


def test_a_request_is_stored_and_its_debate_is_an_effect():
    thread = PureThread()
    thread.write("/debate")
    plan = thread.look()
    assert [type(effect) for effect in plan.effects] == [QueueDebate]
    assert plan.case.gate.status == "running"
