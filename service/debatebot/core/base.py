"""The few things that everything else builds on."""

import hashlib

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """An immutable value that can be stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class DebatebotError(Exception):
    """A failure whose message is written for a person: it names the cause, and the fix where there is one."""


def digest(*parts: str) -> str:
    """A short, stable fingerprint of some texts."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
