"""Serves the web app."""

import logging
import socket

import uvicorn

from debatebot.core.base import DebatebotError
from debatebot.settings import Settings
from debatebot.store import connect
from debatebot.trackers.registry import webhooks
from debatebot.web.app import create_app

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Binds before anything else starts, so that a port in use is a plain error."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise DebatebotError(f"Can't listen on {host}:{port}: {error.strerror}.") from error
    # asyncio sets this only on sockets that it made. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def announce(listener: socket.socket, settings: Settings) -> None:
    for tracker in webhooks(settings):
        log.info("Listening at %s/webhooks/%s", address(listener), tracker)


def receive(listener: socket.socket, redis_url: str, settings: Settings) -> None:
    config = uvicorn.Config(create_app(settings, connect(redis_url)), log_config=None, access_log=False)
    uvicorn.Server(config).run([listener])
