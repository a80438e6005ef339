"""Records to reply to, without a debate."""

from debatebot.core.policy import Policy
from debatebot.core.record import Record, Row
from debatebot.core.record_file import RecordFile
from tests.support.reviewers import SEVERITIES


def record_with(rows, **fields):
    table = tuple(Row(id=row, severity=SEVERITIES[row[0]], title=f"Problem {row.lower()}") for row in rows.split())
    return Record(protocol="panel", verdict="REVISE", rows=table, **fields)


def saved_record(folder, rows):
    path = folder / "record.json"
    path.write_text(RecordFile.of(record_with(rows), Policy()).to_json())
    return path
