"""Model answers, saved as they arrive, so that a debate which runs twice pays once."""

from collections.abc import Sequence
from typing import Protocol

from debatebot.core.record import Spend
from debatebot_workers.engine.model import Completion


class Turn(Completion):
    step: str
    voice: str
    model: str


class SavedTurns(Protocol):
    """Turns as JSON, by a fingerprint of their request. A dict will do."""

    def get(self, fingerprint: str, /) -> str | None: ...

    def __setitem__(self, fingerprint: str, turn: str, /) -> None: ...


def total_spend(turns: Sequence[Turn]) -> Spend:
    prices = [turn.dollars for turn in turns if turn.dollars is not None]
    return Spend(
        models=tuple(sorted({turn.model for turn in turns})),
        calls=len(turns),
        input_tokens=sum(turn.input_tokens for turn in turns),
        output_tokens=sum(turn.output_tokens for turn in turns),
        dollars=round(sum(prices), 6) if len(prices) == len(turns) else None,
    )
