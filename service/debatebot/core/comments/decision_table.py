"""The Review Decision Record, and how to fill it in."""

from collections.abc import Sequence

from debatebot.core.commands import Decision
from debatebot.core.comments.layout import Piece, clip
from debatebot.core.comments.reviews import fix_cells
from debatebot.core.decisions import Decided, standing_decisions
from debatebot.core.gate import gates
from debatebot.core.history import Filed, History, entries
from debatebot.core.markdown import inline, link, table_head, table_line
from debatebot.core.policy import Policy
from debatebot.core.record import Record, Row, Style
from debatebot.core.reviews import standing_fixes
from debatebot.core.subject import IssueLink

# A cell is a reminder. The finding's detail and the linked reply hold the whole text.
_LONGEST_CELL = 300
_MOST_AUTHORS = 2

_GUIDE = """\
You don't edit this table. Write a comment, and it fills itself in.

- **agreed** means "we'll deal with this". Write `agree {row}`.
- **override** means "we see it differently, and go ahead". Write `override {row}: your reason`.
- **deferred** means "true, but it's a task for later". Write `defer {row} to` and that task's ID.
- **rejected** means "this isn't about our case". Write `reject {row}: your reason`.

To accept everything at once, write `agree all`. To accept all but one, write `agree all except {row}: your reason`."""


def decision_table(record: Record, rows: Sequence[Row], history: History) -> list[Piece]:
    if not rows:
        return [Piece("There is nothing to decide.")]
    teaching = record.style is Style.EDUCATIONAL
    head = table_head(["ID", "Severity", "Finding", *["Plain English"] * teaching, "Reviewer", "Decision", "Response"])
    decided = standing_decisions(history)
    settled = {row for row, it in decided.items() if not it.ruling.lacks}
    fixes = {row: fix for row, fix in standing_fixes(record, history).items() if row not in settled}
    sub_issues = {it.row: it.issue for it in entries(history, Filed)}
    lines = [
        table_line(
            [
                row.id,
                row.severity.title() + (", escalated" if row.escalated else ""),
                _finding(row, decided.get(row.id)),
                *[inline(clip(row.plain, _LONGEST_CELL))] * teaching,
                inline(_authors(record, row)),
                *(
                    fix_cells(record, row, fixes[row.id])
                    if row.id in fixes
                    else _decision(decided.get(row.id), sub_issues.get(row.id))
                ),
            ]
        )
        for row in rows
    ]
    return [Piece(line, head) for line in lines]


def how_to_reply(record: Record, policy: Policy) -> list[Piece]:
    if not record.rows:
        return []
    row = next((row for row in record.rows if gates(row, policy)), record.rows[0]).id
    commands = (
        f"**Reply** `agree all`, `agree {row}`, `override {row}: reason`, `reject {row}: reason` or `defer {row}`. "
        "`/debate help` has more."
    )
    guide = Piece(_GUIDE.format(row=row), fold="How to Fill In the Decision Column")
    return [Piece(commands), *[guide] * (record.style is Style.EDUCATIONAL)]


def unnamed_authors(record: Record, row: Row) -> str:
    """The voices after the first that raised the row, where the table gives only their number."""
    return _names(record, row.raised_by[1:]) if len(row.raised_by) > _MOST_AUTHORS else ""


def _authors(record: Record, row: Row) -> str:
    first, others = row.raised_by[:1], len(row.raised_by) - 1
    return f"{_names(record, first)} +{others}" if unnamed_authors(record, row) else _names(record, row.raised_by)


def _names(record: Record, voices: Sequence[str]) -> str:
    return ", ".join(record.voices.get(voice, voice) for voice in voices)


def is_unverified(row: Row) -> bool:
    return bool(row.evidence) and not any(evidence.verified for evidence in row.evidence)


def _finding(row: Row, decided: Decided | None) -> str:
    remarks: list[str] = [row.challenge] if row.challenge else []
    if is_unverified(row):
        remarks.append("unverified")
    if row.replaces:
        remarks.append(f"more severe than {row.replaces}, which it replaces")
    if row.commit:
        remarks.append(f"new in {row.commit[:7]}")
    if row.standing == "carried":
        remarks.append("from an earlier debate")
    if row.earlier_title and decided:
        remarks.append(f"decided as “{inline(clip(row.earlier_title, _LONGEST_CELL // 2))}”")
    return inline(clip(row.title, _LONGEST_CELL)) + (f" *({'; '.join(remarks)})*" if remarks else "")


def _decision(decided: Decided | None, sub_issue: IssueLink | None) -> tuple[str, str]:
    if decided is None:
        return "", ""
    ruling, reply = decided.ruling, decided.reply
    issue = sub_issue if ruling.decision is Decision.AGREED else ruling.issue
    response = [link(issue.name, issue.url)] if issue else []
    response += [inline(clip(ruling.reason, _LONGEST_CELL))] if ruling.reason else []
    response += [f"*needs {'a reason' if ruling.lacks == 'reason' else 'an issue'}*"] if ruling.lacks else []
    return f"{ruling.decision} ({link(clip(reply.by.name, 40), reply.url)})", ": ".join(response)
