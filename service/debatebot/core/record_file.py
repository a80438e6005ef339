"""A record with its history as one JSON document: what `--json` prints and `--save` writes."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from pydantic import ValidationError

from debatebot.core.base import Frozen
from debatebot.core.case import FORMAT, UnreadableRecord, parse_stored
from debatebot.core.decisions import standing_decisions
from debatebot.core.gate import Gate, gate
from debatebot.core.history import Entry, Published
from debatebot.core.policy import Policy
from debatebot.core.record import Record


class _Context(Frozen):
    history: tuple[Entry, ...] = ()
    policy: Policy = Policy()


@dataclass(frozen=True)
class RecordFile:
    record: Record
    history: tuple[Entry, ...]
    policy: Policy

    @classmethod
    def of(cls, record: Record, policy: Policy) -> Self:
        """A record that nobody has replied to. Whoever holds the file can read its rows, whatever their clock says."""
        rows = tuple(row.id for row in record.rows)
        published = Published(at=datetime.fromtimestamp(0, UTC), debate_id=record.debate_id, rows=rows)
        return cls(record, (published,), policy)

    @classmethod
    def from_json(cls, text: str, name: str) -> Self:
        """The gate and the decisions are worked out again from the history: editing them in the file does nothing."""
        stored = parse_stored(text, name)
        try:
            record, context = Record.model_validate(stored), _Context.model_validate(stored)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise UnreadableRecord(f"{name} is not a whole debate record: {where}: {fault['msg']}.") from error
        return cls(record, context.history, context.policy) if context.history else cls.of(record, context.policy)

    @property
    def gate(self) -> Gate:
        return gate(self.record, self.history, self.policy)

    def to_json(self) -> str:
        record = self.record.model_dump(mode="json")
        decided = standing_decisions(self.history)
        for row in record["rows"]:
            ruling = decided[row["id"]].ruling if row["id"] in decided else None
            row |= {"decision": ruling and ruling.decision, "response": ruling and ruling.response}
        lead = {"format": FORMAT, "protocol": record["protocol"], "verdict": record["verdict"]}
        context = _Context(history=self.history, policy=self.policy).model_dump(mode="json")
        return json.dumps(lead | {"gate": self.gate.status} | record | context, indent=2, ensure_ascii=False) + "\n"
