"""An OAuth app, and the tokens that its client credentials buy."""

import base64
import secrets
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from debatebot_workers.sandbox.server import HttpRequest, HttpResponse, json_response

_LIFE = timedelta(days=30)
_SCOPES = {"read", "write", "issues:create", "comments:create", "app:assignable", "app:mentionable"}  # never admin


class OAuthApp:
    def __init__(self) -> None:
        self.client_id = secrets.token_hex(16)
        self.client_secret = secrets.token_hex(16)
        self.allows_client_credentials = True
        self.scopes: frozenset[str] = frozenset()  # of its live tokens
        self.tokens: list[str] = []  # all that were ever issued
        self._expiries: dict[str, datetime] = {}

    def revoke_tokens(self) -> None:
        self._expiries = {}

    def accepts(self, authorization: str, now: datetime) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme == "Bearer" and now < self._expiries.get(token, now)

    def grant(self, request: HttpRequest, now: datetime) -> HttpResponse:
        if not request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
            return _denial("invalid_request", "Invalid request: content must be application/x-www-form-urlencoded")
        form = dict(parse_qsl(request.body.decode(errors="replace")))
        scopes = frozenset(form.get("scope", "").split(","))
        if form.get("grant_type") != "client_credentials":
            return _denial("unsupported_grant_type", "Unsupported grant type")
        if not self._is_client(form, request.headers.get("authorization")):
            return _denial("invalid_client", "Invalid client: client is invalid")
        if not self.allows_client_credentials:
            return _denial("Error", "Client does not support the client_credentials grant type")
        if not scopes <= _SCOPES:
            return _denial("invalid_scope", "Invalid scope")
        if scopes != self.scopes:
            self.revoke_tokens()
        token = secrets.token_hex(32)
        self.scopes, self.tokens, self._expiries[token] = scopes, [*self.tokens, token], now + _LIFE
        life = int(_LIFE.total_seconds()) - 1
        return json_response(
            {"access_token": token, "token_type": "Bearer", "expires_in": life, "scope": " ".join(sorted(scopes))}
        )

    def _is_client(self, form: dict[str, str], authorization: str | None) -> bool:
        basic = "Basic " + base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        given = (form.get("client_id"), form.get("client_secret"))
        return authorization == basic or given == (self.client_id, self.client_secret)


def _denial(error: str, description: str) -> HttpResponse:
    return json_response({"error": error, "error_description": description}, 400)
