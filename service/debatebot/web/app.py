"""The receiver."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from redis import Redis, RedisError

from debatebot.queue import Queues
from debatebot.settings import Settings
from debatebot.store import Store
from debatebot.web.webhooks import webhook_routes


def create_app(settings: Settings, redis: Redis) -> FastAPI:
    app = FastAPI(title="debatebot", openapi_url=None)
    app.include_router(webhook_routes(settings, Store(redis), Queues(redis)))

    @app.exception_handler(RedisError)
    def redis_is_down(request: Request, error: RedisError) -> JSONResponse:
        return JSONResponse({"detail": "Redis is unavailable, so nothing was stored. Send it again."}, 503)

    @app.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz")
    def ready() -> dict[str, str]:
        redis.ping()
        return {"status": "ok"}

    return app
