"""Answers for the council protocol. They are model-written, and about the files in `FILES`."""

import asyncio
from datetime import UTC, datetime

from debatebot.core.record import Record
from debatebot_workers.engine import Engine
from debatebot_workers.protocols.council import run
from tests.support.briefs import SUBJECT, FilesInMemory, brief
from tests.support.models import ScriptedModels

QUESTION = "Should we shard orders by tenant, or keep one database?"
FILES = {
    "schema.sql": "CREATE TABLE orders (\n  id bigserial PRIMARY KEY,\n  tenant_id bigint NOT NULL\n);\n",
    "reports.py": 'def revenue(db):\n    return db.query("SELECT sum(total) FROM orders")\n',
}
TITLE = "Keep one database and partition orders"
SLUG = "keep-one-database-and-partition-orders"

ANSWERS = {
    "framer": {
        "question": QUESTION,
        "context": "Large tenants slow the others down. Two engineers run the service.",
        "lookups": [
            {"question": "How does an order name its tenant?", "search": "tenant_id"},
            {"question": "Is there a read replica?", "search": "replica"},
        ],
        "readiness": "ready",
        "clarifying_question": "",
    },
    "scout": {"quote": "tenant_id bigint NOT NULL", "fact": "Every order has a `tenant_id`."},
    "architect": {
        "position": "Partition orders inside one database",
        "case": "Partitions isolate large tenants and keep joins. They can become shards later; shards can't go back.",
        "trade_off": "One primary still caps the rate of writes.",
        "claims": ["The revenue report reads orders across all tenants."],
    },
    "security": {
        "position": "Give each tenant its own database",
        "case": "In a shared table, one forgotten filter leaks a tenant's orders. Shards make that fail shut.",
        "trade_off": "Every migration runs once for each tenant.",
        "claims": ["Contracts promise tenants separate storage."],
    },
    "product": {
        "position": "Change nothing this quarter",
        "case": "Sharding would take both engineers for months, and no customer has asked for it.",
        "trade_off": "Small tenants stay slow at peak times.",
        "claims": [],
    },
    "verifier": {
        "checks": [
            {"claim": "K1", "quote": "SELECT sum(total) FROM orders", "path": "reports.py", "result": "confirmed"},
            {"claim": "K2", "quote": "", "path": "", "result": "unknown"},
        ]
    },
    "synthesizer": {
        "weighing": [
            {"seat": "architect", "wins_on": "Reversibility", "contributes": "Partitions leave sharding open."},
            {"seat": "security", "wins_on": "Isolation", "contributes": "The database should enforce the filter."},
            {"seat": "product", "wins_on": "Cost", "contributes": "The change must fit two engineers."},
        ],
        "trade_off": "Shards isolate best, but break reports across tenants and can't be undone cheaply.",
        "follows": "architect",
        "rests_on": ["E1", "K1"],
        "status": "resolved",
        "title": TITLE,
        "decision": "Partition `orders` by tenant in one database. Think again if writes outgrow one primary.",
        "consequences": ["Reports keep working as they are.", "One primary still caps the rate of writes."],
        "work": [
            {"title": "Partition the orders table", "detail": "Done when every order is in a partition."},
            {"title": "Turn on row-level security", "detail": "Done when a query with no tenant returns nothing."},
        ],
        "would_settle": "",
    },
}
VAGUE = {"readiness": "no_tension", "clarifying_question": "Do you mean sharding orders, or the whole database?"}
UNRESOLVED = {"status": "unresolved", "title": "", "decision": "", "would_settle": "Whether contracts need isolation."}

_VOICES = {"Framing": "framer", "Fact": "scout", "Checks": "verifier", "Synthesis": "synthesizer"}
_ROLES = {"You are the Architect": "architect", "You hold the Security seat": "security"}


def deliberating(**changes):
    """An answer for the stand-in model. Each change is {field: value} to lay over a voice's answer."""

    def answer(call):
        if call.schema_name == "ScoutRequests":
            return {"searches": [], "files": []}
        if call.schema_name == "CouncilPosition":
            voice = next((seat for role, seat in _ROLES.items() if role in call.prompt), "product")
        else:
            voice = _VOICES[call.schema_name.removeprefix("Council")]
        return ANSWERS[voice] | changes.get(voice, {})

    return answer


class Council:
    """A deliberation in this process. A change is fields to lay over a voice's answer, or a text to send instead."""

    def __init__(self, window=200_000, **changes):
        self.changes, self.saved = changes, {}
        self.models = ScriptedModels(self._answer, window)

    def _answer(self, voice, request):
        change = self.changes.get(voice, {})
        return change if isinstance(change, str) else ANSWERS.get(voice, ANSWERS["product"]) | change

    def run(self, **overrides):
        given = brief(**{"codebase": FilesInMemory(FILES), "focus": "Should we shard?"} | overrides)
        return asyncio.run(run(given, Engine(self.models, self.saved)))

    def record(self, **overrides):
        facts = {"protocol": "council", "subject": SUBJECT.outline(), "completed_at": datetime(2026, 3, 4, tzinfo=UTC)}
        return Record(**dict(self.run(**overrides)), **facts)

    @property
    def asked(self):
        return [voice for voice, _, _ in self.models.requests]

    def shown_to(self, voice):
        return "\n".join(sent.shared + sent.prompt for by, _, sent in self.models.requests if by == voice)
