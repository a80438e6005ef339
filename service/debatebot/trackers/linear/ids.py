"""IDs of our own choosing, which make a repeated create a conflict instead of a copy."""

import hashlib
from uuid import UUID

_GENERATIONS = 50


def client_ids(subject_id: str, kind: str, key: str) -> list[str]:
    """The IDs for one thing, in order of use: a deleted entity may keep its ID, so its successor takes the next.

    Existing workspaces hold these IDs. Changing how they are derived would post everything again.
    """
    seeds = (f"debatebot\0{subject_id}\0{kind}\0{key}\0{generation}" for generation in range(_GENERATIONS))
    return [str(UUID(bytes=hashlib.sha256(seed.encode()).digest()[:16], version=4)) for seed in seeds]
