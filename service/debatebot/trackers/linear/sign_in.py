"""How requests prove who they are from."""

from collections.abc import Generator

import httpx2

from debatebot.trackers.base import TrackerError


class ApiKey(httpx2.Auth):
    """A personal API key: the bot acts as the key's owner."""

    advice = "Check LINEAR_API_KEY: it must be a personal API key that has not been revoked."

    def __init__(self, key: str) -> None:
        if not (key and key.isascii() and key.isprintable() and key == key.strip()):
            raise TrackerError("LINEAR_API_KEY is empty or holds characters that no key has. Copy it again.")
        self._key = key

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        request.headers["Authorization"] = self._key  # only OAuth tokens take "Bearer"
        yield request

    def conceal(self, text: str) -> str:
        return text.replace(self._key, "[key]")
