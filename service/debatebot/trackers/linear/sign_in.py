"""How requests prove who they are from: a person's API key, or the token of an app."""

from typing import Protocol
from urllib.parse import urljoin

import httpx2
from pydantic import BaseModel, Field, ValidationError

from debatebot.core.base import digest
from debatebot.settings import Settings
from debatebot.tls import tls_context
from debatebot.trackers.base import Shared, TrackerError, TrackerUnavailable

# Asking for other scopes revokes every token that the app has, on every machine. These must not change.
SCOPES = "read,write,app:assignable,app:mentionable"

_TIMEOUT = httpx2.Timeout(10, connect=5)
_SPARE_SECONDS = 3600  # a token is given up this long before it expires


class SignIn(Protocol):
    advice: str  # for when Linear doesn't accept it
    access_advice: str  # for when it is accepted, but may not do something

    def authorization(self) -> str:
        """The value of the Authorization header."""

    def renew(self) -> bool:
        """Call when Linear has turned that value down. False if there is no other to try."""

    def conceal(self, text: str) -> str: ...


def sign_in_from(settings: Settings, shared: Shared | None = None) -> SignIn | None:
    """The app wins over a key, which may be left over from before, or be there to create the webhook."""
    if settings.linear_client_id and settings.linear_client_secret:
        secret = settings.linear_client_secret.get_secret_value()
        return App(settings.linear_api_url, settings.linear_client_id, secret, shared)
    return ApiKey(settings.linear_api_key.get_secret_value()) if settings.linear_api_key else None


class ApiKey:
    """A personal API key: the bot acts as the key's owner."""

    advice = "Check LINEAR_API_KEY: it must be a personal API key that has not been revoked."
    access_advice = "Give the key Read and Write access to the issue's team."

    def __init__(self, key: str) -> None:
        self._key = _checked("LINEAR_API_KEY", key)

    def authorization(self) -> str:
        return self._key  # only OAuth tokens take "Bearer"

    def renew(self) -> bool:
        return False

    def conceal(self, text: str) -> str:
        return text.replace(self._key, "[key]")


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = Field(default=86_400, gt=0, allow_inf_nan=False)


class _Denial(BaseModel):
    error: str
    error_description: str = ""


class App:
    """An OAuth app's client credentials: the bot acts as itself. All who have the same `shared` use one token."""

    advice = (
        "Check LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET, and that client credentials tokens are switched on "
        "in the app's settings."
    )
    access_advice = "Give the app access to the issue's team, on the app's page in Linear's settings."

    def __init__(self, api_url: str, client_id: str, client_secret: str, shared: Shared | None = None) -> None:
        self._url = urljoin(api_url, "/oauth/token")
        self._id = _checked("LINEAR_CLIENT_ID", client_id)
        self._secret = _checked("LINEAR_CLIENT_SECRET", client_secret)
        self._shared = shared
        self._name = f"linear-token:{digest(self._url, client_id, client_secret)}"
        self._token: str | None = None

    def authorization(self) -> str:
        self._token = self._token or self._stored() or self._replacement()
        return f"Bearer {self._token}"

    def renew(self) -> bool:
        self._token = self._replacement()
        return True

    def conceal(self, text: str) -> str:
        text = text.replace(self._secret, "[secret]")
        return text.replace(self._token, "[token]") if self._token else text

    def _stored(self) -> str | None:
        stored: bytes | None = self._shared.redis.get(f"debatebot:{self._name}") if self._shared else None
        return stored.decode() if stored else None

    def _replacement(self) -> str:
        """Of all the workers that find a token dead, the first fetches the next, and the others take that one."""
        if self._shared is None:
            return self._fetch().access_token
        with self._shared.lease(self._name, wait_seconds=None):
            if (stored := self._stored()) and stored != self._token:
                return stored
            grant = self._fetch()
            seconds = max(grant.expires_in - _SPARE_SECONDS, grant.expires_in / 2, 1)
            self._shared.redis.set(f"debatebot:{self._name}", grant.access_token, ex=int(seconds))
            return grant.access_token

    def _fetch(self) -> _Grant:
        form = {"grant_type": "client_credentials", "scope": SCOPES}
        credentials = {"client_id": self._id, "client_secret": self._secret}
        # Causes are dropped: they quote the request and the answer.
        try:
            response = httpx2.post(self._url, data=form | credentials, timeout=_TIMEOUT, verify=tls_context())
        except httpx2.HTTPError as error:
            cause = self.conceal(str(error)) or type(error).__name__
            raise TrackerUnavailable(f"Linear can't be reached to sign in: {cause}") from None
        if not response.is_success:
            raise self._failure(response)
        try:
            return _Grant.model_validate_json(response.content)
        except ValidationError:
            raise TrackerUnavailable("Linear's answer to our sign-in holds no token. Check LINEAR_API_URL.") from None

    def _failure(self, response: httpx2.Response) -> TrackerError:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        if status >= 500 or status in (408, 429):
            seconds = int(wait) if wait.isdecimal() else None
            return TrackerUnavailable(f"Linear can't sign us in just now (HTTP {status}).", seconds)
        try:
            denial = _Denial.model_validate_json(response.content)
        except ValidationError:
            return TrackerError(f"Linear didn't accept our sign-in (HTTP {status}). Check LINEAR_API_URL.")
        said = self.conceal(denial.error_description or denial.error)[:500]
        return TrackerError(f"Linear didn't accept our sign-in ({said}). {self.advice}")


def _checked(variable: str, value: str) -> str:
    if not (value and value.isascii() and value.isprintable() and value == value.strip()):
        raise TrackerError(f"{variable} is empty or holds characters that no key has. Copy it again.")
    return value
