import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from debatebot.config import Limits
from debatebot.store import connect
from debatebot_workers.engine.meter import Cost, OverBudget
from debatebot_workers.spend import claim_debate, local_meter, redis_ledger, shared_meter
from debatebot_workers.spend import meter as meter_module


@pytest.fixture(autouse=True)
def _short_polls(monkeypatch):
    monkeypatch.setattr(meter_module, "_POLL_SECONDS", 0.01)


@pytest.fixture
def redis(redis_url):
    with connect(redis_url) as client:
        client.flushall()
        yield client


@pytest.fixture(params=["terminal", "workers"])
def meter_with(request, redis):
    if request.param == "terminal":
        return lambda **limits: local_meter(Limits(**limits))
    return lambda **limits: shared_meter(redis, Limits(**limits), "one")


def spent_today(redis):
    return sum(map(float, redis.hvals(f"debatebot:spend:day:{datetime.now(UTC):%F}:dollars")))


class Calls:
    def __init__(self):
        self.running = self.most_at_once = self.made = 0

    async def make(self, meter, worst=1.0, real=0.125, seconds=0.01):
        async with meter(Cost(1, worst)) as bill:
            self.made += 1
            self.running += 1
            self.most_at_once = max(self.most_at_once, self.running)
            await asyncio.sleep(seconds)
            self.running -= 1
            bill.cost = Cost(1, real)

    def together(self, meters, **how):
        async def make_all():
            async with asyncio.timeout(20):
                return await asyncio.gather(*(self.make(meter, **how) for meter in meters), return_exceptions=True)

        return [error for error in asyncio.run(make_all()) if error]


def test_a_call_that_only_other_reservations_crowd_out_waits_for_them(meter_with):
    calls = Calls()
    assert calls.together([meter_with(debate_dollars=2.5)] * 5) == []
    assert (calls.made, calls.most_at_once) == (5, 2)


def test_no_call_starts_unless_its_worst_case_fits(meter_with):
    calls = Calls()
    refusals = calls.together([meter_with(debate_dollars=2.5)] * 4, real=1.0)
    assert calls.made == 2
    assert [type(it) for it in refusals] == [OverBudget] * 2
    assert str(refusals[0]).startswith("The cap of $2.50 for one debate was reached: $2.00 is used")
    assert "limits.debate_dollars" in str(refusals[0])


def test_a_model_without_a_price_is_capped_in_tokens(meter_with):
    meter = meter_with(debate_tokens=1000, debate_dollars=0)

    async def call():
        async with meter(Cost(600, None)):
            pass

    asyncio.run(call())
    with pytest.raises(OverBudget, match=r"cap of 1,000 tokens .* no known price .*limits\.debate_tokens"):
        asyncio.run(call())


def test_debates_share_the_cap_of_the_day_and_never_pass_it(redis):
    limits = Limits(day_dollars=5)
    refusals = Calls().together([shared_meter(redis, limits, str(n)) for n in range(20)], real=0.5)
    assert spent_today(redis) == 4.5
    assert len(refusals) == 11
    assert "limits.day_dollars" in str(refusals[0])
    assert all(redis.ttl(key) > 0 for key in redis.scan_iter() if b":book:" not in key)


def test_calls_beyond_the_slots_wait_and_say_why_once(redis, monkeypatch):
    monkeypatch.setattr(meter_module, "QUIET_SECONDS", 0)
    calls, said = Calls(), []
    assert calls.together([shared_meter(redis, Limits(concurrent_calls=2), "one", said.append)] * 5) == []
    assert calls.most_at_once == 2
    assert ["limits.concurrent_calls" in it for it in said] == [True]


def test_a_call_keeps_its_slot_for_longer_than_a_lease(redis, monkeypatch):
    monkeypatch.setattr(redis_ledger, "LEASE_SECONDS", 0.4)
    calls, meter = Calls(), shared_meter(redis, Limits(concurrent_calls=1), "one")

    async def long_call_and_another():
        await asyncio.gather(calls.make(meter, seconds=0.7), calls.make(meter))

    asyncio.run(asyncio.wait_for(long_call_and_another(), 20))
    assert (calls.made, calls.most_at_once) == (2, 1)


def test_by_default_fifty_councils_of_six_fit_and_sixteen_run_at_once(redis):
    calls, meters = Calls(), [shared_meter(redis, Limits(), str(n)) for n in range(50)]
    assert calls.together([meter for meter in meters for _ in range(6)], worst=0.95, real=0.4, seconds=0) == []
    assert calls.most_at_once >= 16 * 6


HOLDER = """
import asyncio, sys
from debatebot.config import Limits
from debatebot.store import connect
from debatebot_workers.engine.meter import Cost
from debatebot_workers.spend import redis_ledger, shared_meter

async def hold():
    async with shared_meter(connect(sys.argv[1]), Limits(), "one")(Cost(1, 1.0)):
        print("holding", flush=True)
        await asyncio.sleep(60)

redis_ledger.LEASE_SECONDS = 0.5
asyncio.run(hold())
"""


def test_a_killed_workers_slot_is_freed_and_its_call_counts_as_spent(redis, redis_url):
    with subprocess.Popen([sys.executable, "-c", HOLDER, redis_url], stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"holding\n"
        holder.kill()

    assert Calls().together([shared_meter(redis, Limits(concurrent_calls=1), "one")]) == []
    assert spent_today(redis) == 1.125
    [refusal] = Calls().together([shared_meter(redis, Limits(debate_dollars=2), "one")])
    assert isinstance(refusal, OverBudget)


def test_a_persons_hour_counts_each_request_once_and_slides(redis):
    assert [claim_debate(redis, "maintainer", request, 2) for request in "aab"] == [None] * 3
    free_at = claim_debate(redis, "maintainer", "c", 2)
    assert timedelta(minutes=59) < free_at - datetime.now(UTC) <= timedelta(hours=1)
    assert claim_debate(redis, "author", "c", 2) is None

    redis.zincrby("debatebot:spend:person:maintainer", -3600, "a")
    assert claim_debate(redis, "maintainer", "c", 2) is None


def test_the_jobs_of_one_session_each_have_their_own_cap_and_share_the_days():
    next_meter, calls = meter_module.session_meters(Limits(debate_dollars=1, day_dollars=2)), Calls()
    for _ in range(2):
        asyncio.run(calls.make(next_meter(), real=1.0))
    with pytest.raises(OverBudget, match=r"limits\.day_dollars"):
        asyncio.run(calls.make(next_meter()))
