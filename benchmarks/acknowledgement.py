"""The receiver against the least that a receiver could do, in turns, under the same load and on the same Redis."""

import hmac
import http.client
import multiprocessing
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from rq import Queue
from rq.serializers import JSONSerializer

from benchmarks.figures import Figure, at_most, percentile
from benchmarks.world import elsewhere, world
from debatebot.store import connect
from debatebot_workers.sandbox.delivery import Delivery

_CLIENTS = 10
_DEBATES = 8
_TURNS = 10


def acknowledgement() -> Iterator[Figure]:
    with (
        world([_DEBATES], call_seconds=10) as it,
        elsewhere(_serve_bare, it.redis_url, it.tracker.webhook_secret) as bare_url,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as clients,
    ):
        it.label(issues := it.new_issues(_DEBATES))
        it.until(lambda: all(issue.comments for issue in issues))
        replies = it.take_comments([*issues] * 2, "/debate status")
        ours, bare = clients.submit(_take_turns, [it.service.url, bare_url], replies).result()
    working = f"{ours * 1000:.0f} ms; the bare route {bare * 1000:.0f} ms"
    yield at_most("Acknowledgement p99, 10 clients", ours / bare, 2, working)


def _take_turns(urls: Sequence[str], deliveries: Sequence[Delivery]) -> list[float]:
    """Each server's p99. The first turn only warms them up."""
    times: dict[str, list[float]] = {url: [] for url in urls}
    with ThreadPoolExecutor(_CLIENTS) as pool:
        for turn in range(_TURNS + 1):
            for url in urls:
                by_client = list(pool.map(_send, [url] * _CLIENTS, [deliveries] * _CLIENTS))
                times[url] += [seconds for client in by_client for seconds in client if turn]
    return [percentile(times[url], 0.99) for url in urls]


def _send(url: str, deliveries: Sequence[Delivery]) -> list[float]:
    times = []
    with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        for delivery in deliveries:
            began = time.perf_counter()
            connection.request("POST", "/webhooks/linear", delivery.body, delivery.headers)
            answer = connection.getresponse().read()
            times.append(time.perf_counter() - began)
            if b"queued" not in answer:
                raise RuntimeError(f"{url} answered {answer!r}")
    return times


def _serve_bare(tell: Callable[[str], None], redis_url: str, secret: str) -> None:
    app, queue = FastAPI(), Queue("bare", connection=connect(redis_url), serializer=JSONSerializer)

    @app.post("/webhooks/linear")
    async def receive(request: Request) -> dict[str, str]:
        expected = hmac.new(secret.encode(), await request.body(), "sha256").hexdigest()
        if not hmac.compare_digest(expected, request.headers["linear-signature"]):
            raise HTTPException(401)
        await run_in_threadpool(queue.enqueue, "builtins.print", expected)
        return {"status": "queued"}

    # Naming the protocol makes asyncio set TCP_NODELAY, as it does when uvicorn binds the port itself.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    tell(f"http://127.0.0.1:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).run([listener])
