"""Whether debating is worth it: what it cost, and what people made of the findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from debatebot.core.case import Case
from debatebot.core.commands import Decision
from debatebot.core.decisions import standing_decisions
from debatebot.core.history import Ending
from debatebot.core.record import Record, Row

ENDINGS = ("completed", "failed", "cancelled", "asked")


class Credit(NamedTuple):
    """One finding of one voice."""

    protocol: str
    voice: str  # its display name
    decision: Decision | None


@dataclass(frozen=True, slots=True)
class Counts:
    """Of one case, or added up over many."""

    completed: int = 0
    failed: int = 0
    cancelled: int = 0
    asked: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    unpriced: int = 0  # completed debates of unknown cost
    decided: int = 0
    agreed: int = 0
    priced_dollars: float = 0.0  # these two are of subjects whose every debate has a price
    priced_agreed: int = 0
    panels: int = 0
    gating_changed: int = 0
    findings: tuple[Credit, ...] = ()

    @property
    def dollars_per_agreed(self) -> float | None:
        return self.priced_dollars / self.priced_agreed if self.priced_agreed else None


@dataclass(frozen=True)
class VoiceResult:
    protocol: str
    name: str
    decisions: Counter[Decision | None]

    @property
    def decided(self) -> int:
        return self.decisions.total() - self.decisions[None]

    @property
    def agreed_share(self) -> float | None:
        return self.decisions[Decision.AGREED] / self.decided if self.decided else None


def count(case: Case) -> Counts:
    standing = {row: it.ruling.decision for row, it in standing_decisions(case.history).items()}
    rows = [(record, row, standing.get(row.id)) for record, row in _findings(case)]
    agreed = sum(decision is Decision.AGREED for _, _, decision in rows)
    spends = [record.spend for record in case.records]
    dollars, unpriced = sum(it.dollars or 0.0 for it in spends), sum(it.dollars is None for it in spends)
    changes = [it.details["gating_changed"] for it in case.records if "gating_changed" in it.details]
    endings: dict[str, Any] = Counter(it.kind for it in case.history if isinstance(it, Ending))
    return Counts(
        **endings,
        input_tokens=sum(it.input_tokens for it in spends),
        output_tokens=sum(it.output_tokens for it in spends),
        dollars=dollars,
        unpriced=unpriced,
        decided=sum(decision is not None for _, _, decision in rows),
        agreed=agreed,
        priced_dollars=0.0 if unpriced else dollars,
        priced_agreed=0 if unpriced else agreed,
        panels=len(changes),
        gating_changed=changes.count(True),
        findings=tuple(
            Credit(record.protocol, voice_name(record, voice), decision)
            for record, row, decision in rows
            for voice in row.raised_by
        ),
    )


def total(each: Iterable[Counts]) -> Counts:
    parts = list(each)
    sums = {it.name: sum(getattr(part, it.name) for part in parts) for it in fields(Counts) if it.name != "findings"}
    return Counts(**sums, findings=tuple(credit for part in parts for credit in part.findings))


def by_voice(counts: Counts) -> list[VoiceResult]:
    """The panel's voices first, and in each protocol the most agreed with first."""
    decisions: dict[tuple[str, str], Counter[Decision | None]] = defaultdict(Counter)
    for (protocol, voice, decision), times in Counter(counts.findings).items():
        decisions[protocol, voice][decision] = times
    results = (VoiceResult(protocol, voice, tally) for (protocol, voice), tally in decisions.items())
    return sorted(results, key=lambda it: (it.protocol != "panel", it.protocol, -(it.agreed_share or 0), it.name))


def voice_name(record: Record, voice: str) -> str:
    return record.voices.get(voice) or voice.replace("_", " ").capitalize()


def _findings(case: Case) -> Iterator[tuple[Record, Row]]:
    """Each once, however many debates repeat it or raise its severity. A missing review is nobody's finding."""
    every = [(record, row) for record in case.records for row in record.rows]
    outgrown = {row.replaces for _, row in every}
    first_raised = {row.id: (record, row) for record, row in reversed(every)}
    for record, row in first_raised.values():
        if row.id not in outgrown and not (row.consensus is None and row.title.endswith("'s review is missing")):
            yield record, row
