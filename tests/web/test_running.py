import json
import logging
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from rq import Worker
from rq.utils import utcformat

from debatebot.logs import LogFormatter
from debatebot.operations.deliveries import LastDelivery, last_delivery
from debatebot.settings import Settings
from debatebot.store import connect
from debatebot.web.app import create_app
from debatebot_workers.sandbox.model import HttpError


def worker_on(bot, queue):
    worker = Worker([queue], connection=bot.redis)
    worker.register_birth()
    return worker


def samples(response):
    families = text_string_to_metric_families(response.text)
    return {(it.name.removeprefix("debatebot_"), *it.labels.values()): it.value for f in families for it in f.samples}


def test_ready_means_a_live_worker_on_each_queue(bot, linear):
    debater = worker_on(bot, "debates")
    worker_on(bot, "short")
    assert bot.client.get("/readyz").json()["missing"] == ["No live worker on the reconcile queue."]

    worker_on(bot, "reconcile")
    assert bot.client.get("/readyz").status_code == 200

    bot.redis.hset(debater.key, "last_heartbeat", utcformat(datetime.now(UTC) - timedelta(seconds=40)))
    response = bot.client.get("/readyz")
    assert (response.status_code, response.json()["missing"]) == (503, ["No live worker on the debates queue."])
    assert bot.client.get("/healthz").status_code == 200


def test_a_redis_that_is_full_is_not_ready(bot, linear):
    bot.redis.config_set("maxmemory", 1)
    try:
        assert bot.client.get("/readyz").json()["missing"][0].startswith("Redis refuses writes.")
    finally:
        bot.redis.config_set("maxmemory", 0)


def test_metrics_count_deliveries_work_and_spend_and_hold_no_subject_text(bot, linear):
    linear.debated_issue(title="Confidential plan")
    linear.new_issue()
    linear.new_issue(labels=["needs-debate"])
    bot.deliver(bot.take_deliveries())
    bot.client.post("/webhooks/linear", content=b"{}")
    bot.client.post("/webhooks/invented", content=b"{}")
    worker_on(bot, "debates")
    response = bot.client.get("/metrics")
    found = samples(response)

    assert found["deliveries_total", "refused", "linear"] == 1
    assert found["ignored_deliveries_total", "no debate asked for", "linear"] >= 1
    assert found["acknowledgement_seconds_count", "linear"] == len(bot.sent) + 1
    assert (found["queue_jobs", "reconcile"], found["queue_jobs", "debates"]) == (1, 0)
    assert 0 < found["queue_oldest_seconds", "reconcile"] < 60
    assert (found["workers", "debates"], found["workers", "reconcile"]) == (1, 0)
    assert (found["gates", "blocked"], found["gates", "passed"], found["debates", "completed"]) == (1, 0, 1)
    assert found["spend_dollars",] == bot.services.store.load(next(bot.services.store.refs())).record.spend.dollars > 0
    assert [text for text in ("Confidential", "ENG-", "invented") if text in response.text] == []


def test_todays_spend_counts_a_debate_that_failed(bot, linear):
    usual = linear.model.answer
    linear.model.answer = lambda call: usual(call) if "You are the UX" in call.prompt else HttpError(401)
    linear.new_issue().label()
    found = samples(bot.client.get("/metrics"))

    assert (found["debates", "failed"], found["spend_dollars",], found["spend_today_dollars", "question"]) == (1, 0, 0)
    assert found["spend_today_dollars", "debate"] > 0


def test_metrics_need_the_token_once_it_is_set(bot, linear, get):
    assert (bot.client.get("/metrics").status_code, get("/metrics").status_code) == (401, 200)


def test_metrics_outlast_redis(bot, linear, tmp_path):
    client = TestClient(create_app(bot.settings, connect(f"unix://{tmp_path}/nothing.sock")))
    assert samples(client.get("/metrics"))["redis_up",] == 0


def test_the_last_delivery_and_refusal_are_noted_but_a_flood_writes_little(bot, linear):
    assert last_delivery(bot.redis, "linear") == LastDelivery(None, None)
    began = datetime.now(UTC)
    refusals = set()
    for _ in range(20):
        bot.client.post("/webhooks/linear", content=b"{}")
        refusals.add(last_delivery(bot.redis, "linear").refused_at)
    assert len(refusals) <= 1 + (datetime.now(UTC) - began).total_seconds()
    assert last_delivery(bot.redis, "linear").accepted_at is None

    linear.new_issue()
    bot.deliver(bot.take_deliveries())
    assert began <= min(refusals) < last_delivery(bot.redis, "linear").accepted_at


def test_a_line_logged_in_a_debate_names_it_and_its_subject(bot, linear, caplog):
    caplog.handler.setFormatter(LogFormatter(bot.settings, as_json=True))
    linear.model.answer = lambda call: HttpError(400, "No.")
    issue = linear.new_issue()
    issue.label()

    line = next(it for it in map(json.loads, caplog.text.splitlines()) if " failed: " in it["message"])
    assert (line["level"], line["job"], line["subject"]) == ("warning", "debate", f"linear:{issue.issue.id}")
    assert line["message"].startswith(f"Debate {line['debate_id']} failed")


def test_a_job_that_fails_is_logged_on_one_line_with_its_subject(bot, linear, caplog):
    caplog.handler.setFormatter(LogFormatter(bot.settings, as_json=True))
    issue = linear.new_issue(labels=["needs-debate"])
    linear.stand_in.fail_next("issue", "server_error")
    bot.deliver(bot.take_deliveries())
    bot.work([bot.services.queues.reconciles])

    line = next(it for it in map(json.loads, caplog.text.splitlines()) if "Traceback" in it["message"])
    assert (line["job"], line["subject"]) == ("reconcile", f"linear:{issue.issue.id}")


@pytest.mark.parametrize("as_json", [True, False])
def test_configured_secrets_never_reach_the_log_whatever_they_look_like(as_json):
    settings = Settings(
        linear_webhook_secret='plain "words" här',
        github_private_key="first line of key\nsecond line of key",
        redis_url="redis://:open%20sesame@127.0.0.1:6379",
    )
    fault = ValueError(repr(settings.github_private_key.get_secret_value()))
    told = ("%s, open sesame, ghp_" + "a1" * 18, ('plain "words" här',), (ValueError, fault, None))
    line = LogFormatter(settings, as_json).format(logging.LogRecord("debatebot", logging.ERROR, "", 0, *told))

    assert line.count("[redacted]") == 5
    assert [text for text in ("words", "sesame", "ghp_", "of key") if text in line] == []
