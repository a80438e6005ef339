import hmac
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from debatebot.core.toml import BadConfig
from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import connect
from debatebot.web.app import create_app
from debatebot_workers.processes.local_redis import LocalRedis


@pytest.fixture
def delivery(linear):
    linear.new_issue(labels=["needs-debate"])
    return linear.stand_in.take_deliveries()[0]


def post(client, body, headers):
    return client.post("/webhooks/linear", content=body, headers=headers)


def test_200_means_the_job_is_stored(bot, delivery):
    response = post(bot.client, delivery.body, delivery.headers)

    assert (response.status_code, response.json()) == (200, {"status": "queued"})
    assert bot.services.queues.reconciles.count == 1


@pytest.mark.parametrize("headers", [{}, {"linear-signature": "0" * 64}, {"linear-signature": b"\xff\xfe"}])
def test_a_wrong_signature_gets_401(bot, delivery, headers):
    assert post(bot.client, delivery.body, headers).status_code == 401
    assert bot.services.queues.reconciles.count == 0


@pytest.mark.parametrize("body", [b"", b"{not json", b"[]", b"\xff\xfe", b"[" * 100_000])
def test_a_signed_but_malformed_body_gets_400(bot, linear, body):
    signature = hmac.new(linear.stand_in.webhook_secret.encode(), body, "sha256").hexdigest()
    response = post(bot.client, body, {"linear-signature": signature})

    assert response.status_code == 400
    assert response.json()["detail"]


def test_a_body_over_the_limit_gets_413_even_without_a_length(bot, delivery):
    bot.configure({"limits": {"webhook_bytes": 100}})
    response = post(bot.client, iter([delivery.body]), delivery.headers)

    assert response.status_code == 413
    assert "100 bytes" in response.json()["detail"]


def test_with_redis_down_the_tracker_is_asked_to_send_it_again(bot, delivery, tmp_path):
    client = TestClient(create_app(bot.settings, connect(f"unix://{tmp_path}/nothing.sock")))

    assert post(client, delivery.body, delivery.headers).status_code == 503
    assert client.get("/readyz").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_a_delivery_that_was_refused_for_want_of_redis_is_queued_when_redis_is_back(bot, delivery, tmp_path):
    server = LocalRedis(tmp_path)
    redis = connect(server.url)
    assert post(TestClient(create_app(bot.settings, redis)), delivery.body, delivery.headers).status_code == 503

    with server.running():
        queue = Queues(redis).reconciles
        _, job_id = redis.blpop([queue.key], 2) or redis.blpop([queue.key], 2)
        assert queue.fetch_job(job_id.decode()).args[0]["request_label"] == "needs-debate"


def test_a_tracker_that_is_not_set_up_gets_404(bot, linear):
    assert bot.client.post("/webhooks/github", content=b"{}").status_code == 404


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"linear_api_key": "k"}, "LINEAR_WEBHOOK_SECRET"),
        ({"linear_webhook_secret": "s"}, "LINEAR_API_KEY"),
        ({}, "No"),
    ],
)
def test_a_tracker_that_is_half_set_up_refuses_to_start(bot, variables, named):
    with pytest.raises(BadConfig, match=f"^{named} "):
        create_app(Settings(**variables), bot.redis)


def test_the_receiver_loads_no_client_and_no_worker():
    receiver = "debatebot.web.app, debatebot.trackers.github.webhook, debatebot.trackers.linear.webhook"
    script = f"import sys, {receiver}; print(*{{m.split('.')[0] for m in sys.modules}})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "fastapi" in loaded
    assert not {"anthropic", "gql", "graphql", "httpx2", "github", "debatebot_workers"} & set(loaded)
