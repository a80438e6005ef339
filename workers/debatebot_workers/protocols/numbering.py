"""Gives findings their row IDs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from debatebot.core.record import Finding, Resolved, Row
from debatebot_workers.engine import Engine
from debatebot_workers.protocols.brief import Brief


@dataclass(frozen=True)
class Numbered:
    rows: tuple[Row, ...]  # one for each finding, in the order given
    carried: tuple[Row, ...] = ()  # earlier rows that weren't raised again and still stand
    resolved: tuple[Resolved, ...] = ()

    @property
    def table(self) -> tuple[Row, ...]:
        """Every row of the record, in the order shown."""
        return tuple(sorted(self.rows + self.carried, key=lambda row: (row.severity.rank, int(row.id[1:]))))


async def number_rows(findings: Sequence[Finding], brief: Brief, engine: Engine) -> Numbered:
    counts: Counter[str] = Counter()
    rows = []
    for finding in findings:
        counts[finding.severity.letter] += 1
        rows.append(Row(**dict(finding), id=f"{finding.severity.letter}{counts[finding.severity.letter]}"))
    return Numbered(tuple(rows))
