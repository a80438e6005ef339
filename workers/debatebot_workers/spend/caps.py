"""The caps that a call counts against, and what is said on reaching one."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from debatebot.config import Limits
from debatebot_workers.engine.metering import Cost, OverBudget

Unit = Literal["dollars", "tokens"]


@dataclass(frozen=True)
class Cap:
    span: Literal["debate", "day"]
    name: str  # the debate's ID, or the date
    unit: Unit
    most: float

    @property
    def setting(self) -> str:
        return f"limits.{self.span}_{self.unit}"

    def reached(self, spent: float, wanted: float) -> OverBudget:
        which = "one debate" if self.span == "debate" else "one day"
        why = "" if self.unit == "dollars" else " A model with no known price is capped in tokens."
        other_way = "debate a shorter text" if self.span == "debate" else "try again after 00:00 UTC"
        return OverBudget(
            f"The cap of {self._shown(self.most)} for {which} was reached: {self._shown(spent)} is used, and the next "
            f"model call could take up to {self._shown(wanted)}.{why} Raise {self.setting} in the file that "
            f"DEBATEBOT_CONFIG names, or {other_way}."
        )

    def _shown(self, amount: float) -> str:
        return f"${amount:,.2f}" if self.unit == "dollars" else f"{amount:,.0f} tokens"


def unit_of(cost: Cost) -> Unit:
    return "tokens" if cost.dollars is None else "dollars"


def amount_of(cost: Cost, unit: Unit) -> float:
    return cost.tokens if unit == "tokens" else cost.dollars or 0.0


def debate_cap(limits: Limits, debate_id: str, unit: Unit) -> Cap:
    return Cap("debate", debate_id, unit, limits.debate_dollars if unit == "dollars" else limits.debate_tokens)


def day_cap(limits: Limits, unit: Unit) -> Cap:
    today = datetime.now(UTC).date().isoformat()
    return Cap("day", today, unit, limits.day_dollars if unit == "dollars" else limits.day_tokens)
