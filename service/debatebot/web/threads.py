"""Webhooks share a pool of threads with everything else, and must always find one free."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from fastapi import Depends


def few_at_a_time() -> Any:
    """A dependency that has further requests wait their turn without holding a thread."""
    turns = asyncio.Semaphore(2)

    async def take_turn() -> AsyncIterator[None]:
        async with turns:
            yield

    return Depends(take_turn, scope="function")
