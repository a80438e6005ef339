"""From rows and the voices' stances to the panel's verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from debatebot.core.record import Severity


class Verdict(StrEnum):
    APPROVE = "APPROVE"
    REVISE = "REVISE"
    RETHINK = "RETHINK"


@dataclass(frozen=True)
class Stance:
    """What a voice thinks of the whole."""

    verdict: Verdict
    scores: Mapping[str, int]
    reason: str = ""
    assumption: str = ""
    assumption_finding: str = ""  # the label of the finding that already states it


def challengers(stances: Mapping[str, Stance]) -> dict[str, Stance]:
    """The voices that say RETHINK and name the assumption, if there are enough of them to carry it."""
    saying = {voice: own for voice, own in stances.items() if own.verdict is Verdict.RETHINK and own.assumption}
    return saying if len(saying) >= 2 else {}


def decide(severities: Iterable[Severity], stances: Mapping[str, Stance]) -> Verdict:
    if challengers(stances):
        return Verdict.RETHINK
    return Verdict.REVISE if set(severities) - {Severity.CONSIDER} else Verdict.APPROVE
