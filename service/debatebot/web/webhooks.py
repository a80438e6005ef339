"""Verify the raw bytes, store a job, and only then answer 200."""

import logging

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import Store
from debatebot.trackers.base import BadPayload, BadSignature, Event, Ignored
from debatebot.trackers.registry import webhooks

log = logging.getLogger(__name__)


def webhook_routes(settings: Settings, store: Store, queues: Queues) -> APIRouter:
    router = APIRouter()
    readers = webhooks(settings)

    def enqueue(event: Event) -> Ignored | None:
        if not event.unprompted and not store.knows(event.subject):
            return Ignored("no debate on this subject")
        queues.reconcile(event)
        return None

    @router.post("/webhooks/{tracker}")
    async def receive(tracker: str, request: Request) -> dict[str, str]:
        if tracker not in readers:
            raise HTTPException(404, f"This tracker is not set up here. These are: {', '.join(readers)}.")
        body = await _read_body(request, settings.config.limits.webhook_bytes)
        try:
            event = readers[tracker](body, request.headers)
        except (BadSignature, BadPayload) as error:
            log.warning("Refused a %s delivery: %s", tracker, error)
            raise HTTPException(401 if isinstance(error, BadSignature) else 400, str(error)) from error
        ignored = event if isinstance(event, Ignored) else await run_in_threadpool(enqueue, event)
        return {"status": "ignored", "reason": ignored.reason} if ignored else {"status": "queued"}

    return router


async def _read_body(request: Request, limit: int) -> bytes:
    """Counts as it reads, since a sender need not declare a length."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise HTTPException(413, f"The body is over the limit of {limit:,} bytes (limits.webhook_bytes).")
    except ClientDisconnect as error:
        raise HTTPException(400, "The body ended early.") from error
    return bytes(body)
