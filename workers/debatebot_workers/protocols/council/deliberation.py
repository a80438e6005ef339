"""A council's work as the record keeps it, in `details`. Files are written from it later, so keys never change."""

from typing import Literal

from debatebot.core.base import Frozen
from debatebot.core.evidence import Evidence
from debatebot_workers.protocols.council.options import Options
from debatebot_workers.protocols.offer import Task


class Fact(Frozen):
    label: str  # E1, E2...
    text: str
    source: Evidence  # always verified


class Claim(Frozen):
    label: str  # K1, K2...
    text: str
    result: Literal["confirmed", "refuted", "unverified"] = "unverified"
    source: Evidence | None = None


class Position(Frozen):
    seat: str
    label: str
    case: str
    trade_off: str
    claims: tuple[Claim, ...] = ()
    wins_on: str = ""  # this and the next are the synthesizer's words
    contributes: str = ""


class Decision(Frozen):
    title: str
    text: str
    rests_on: tuple[str, ...] = ()  # labels of facts and confirmed claims
    consequences: tuple[str, ...] = ()
    work: tuple[Task, ...] = ()


class Deliberation(Frozen):
    question: str
    context: str = ""
    seats: dict[str, str]  # names by key, of all who were asked
    facts: tuple[Fact, ...] = ()
    not_found: tuple[str, ...] = ()  # what scouts looked for in vain
    positions: tuple[Position, ...] = ()
    trade_off: str = ""  # the decisive one or, if unresolved, the one that a person must break
    decision: Decision | None = None  # None is unresolved
    withheld: str = ""  # why code didn't let a verdict stand
    would_settle: str = ""
    row: str = ""
    options: Options = Options()

    @property
    def status(self) -> str:
        return "resolved" if self.decision else "unresolved"

    @property
    def claims(self) -> list[Claim]:
        return [claim for position in self.positions for claim in position.claims]

    @property
    def unheard(self) -> list[str]:
        heard = {position.seat for position in self.positions}
        return [name for seat, name in self.seats.items() if seat not in heard]

    @property
    def grounds(self) -> list[Evidence]:
        """The checked quotes behind the decision."""
        sources = {it.label: it.source for it in self.claims} | {it.label: it.source for it in self.facts}
        labels = self.decision.rests_on if self.decision else ()
        return list(dict.fromkeys(source for label in labels if (source := sources.get(label))))
