"""Who is calling, and what they may do."""

import functools
import secrets
import time
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from debatebot_workers.sandbox.github.entities import Refusal, Repo, User

APP_ID = 4242
INSTALLATION_ID = 77
PERMISSIONS = {
    "metadata": "read",
    "merge_queues": "read",
    "contents": "write",
    "issues": "write",
    "pull_requests": "write",
    "checks": "write",
    "statuses": "write",
}


@functools.cache
def _app_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def app_key_pem() -> str:
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return _app_key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def check_jwt(token: str) -> None:
    try:
        claims = jwt.decode(token, _app_key().public_key(), ["RS256"], options={"require": ["exp", "iat", "iss"]})
    except jwt.PyJWTError:
        raise Refusal(401, "A JSON web token could not be decoded") from None
    if claims["exp"] > time.time() + 600:
        raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
    if str(claims["iss"]) != str(APP_ID):
        raise Refusal(404, "Integration not found")


def new_token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(24)}"


@dataclass(frozen=True)
class Caller:
    user: User | None  # None is a stranger
    is_app: bool
    permissions: dict[str, str]

    def sees(self, repo: Repo) -> bool:
        return not repo.private or self._has_access(repo)

    def require(self, repo: Repo, permission: str, level: str) -> None:
        granted = self.permissions.get(permission) if self._has_access(repo) else None
        if permission == "checks" and level == "write" and not self.is_app:
            raise Refusal(403, "You must authenticate via a GitHub App.")
        if granted not in ("write", level) and (level == "write" or repo.private):
            who = "integration" if self.is_app else "personal access token"
            accepted = {"X-Accepted-GitHub-Permissions": f"{permission}={level}"}
            raise Refusal(403, f"Resource not accessible by {who}", accepted)

    def _has_access(self, repo: Repo) -> bool:
        return repo.installed if self.is_app else self.user is not None and self.user.permission != "none"
