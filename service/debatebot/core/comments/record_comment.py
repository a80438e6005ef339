"""The record as people read it: a first screen to decide from, and the rest folded."""

from collections.abc import Iterator

from debatebot.core.comments import answers
from debatebot.core.comments.decision_table import decision_table
from debatebot.core.comments.follow_through import decision_history, promises_kept, since_last_debate
from debatebot.core.comments.layout import Piece, clip, paginate, pieces, section_pieces
from debatebot.core.document import Block, Heading, Paragraph, Quote, Section
from debatebot.core.gate import changed_since_debate, gate
from debatebot.core.history import Cancelled, Failed, History, Requested, ending, last
from debatebot.core.markdown import Dialect, code, inline, link
from debatebot.core.policy import Policy
from debatebot.core.record import Record, Row


def record_comments(
    record: Record, history: History, policy: Policy, dialect: Dialect, replaced_by: str | None = None
) -> list[str]:
    """One comment, unless the tracker's limit takes more. `replaced_by` is the URL of a later record."""
    state = [answers.gate_summary(gate(record, history, policy), history), *_notices(history)]
    content = [
        Piece(f"## {_title(record)}"),
        Piece(_verdict(record)),
        *map(Piece, state if replaced_by is None else [answers.superseded(replaced_by)]),
        *pieces(since_last_debate(record)),
        *pieces(record.summary),
        *pieces(Paragraph(label="Note", text=note) for note in record.notes),
        *decision_table(record, history, policy),
        *promises_kept(record, history),
        *section_pieces(Section(title="Findings in detail", blocks=_findings(record))),
        *(piece for section in record.sections for piece in section_pieces(section)),
        *decision_history(history),
    ]
    return paginate(content, _footer(record), dialect)


def finding_blocks(row: Row) -> Iterator[Block]:
    for label, text in (("Problem", row.problem), ("Consequence", row.consequence), ("Fix", row.fix)):
        yield Paragraph(label=label, text=text)
    yield Paragraph(label="Section", text=row.section)
    for evidence in row.evidence:
        source = evidence.place if evidence.verified else f"unverified: not found in {evidence.place}"
        yield Quote(text=evidence.quote, source=source, url=evidence.url)


def _findings(record: Record) -> tuple[Block, ...]:
    return tuple(b for row in record.rows for b in (Heading(text=f"{row.id}: {row.title}"), *finding_blocks(row)))


def _title(record: Record) -> str:
    subject = record.subject
    if subject is None:
        return "Debate Synthesis"
    name = "" if subject.kind == "file" else f"{subject.name} — "
    return f"Debate Synthesis: {inline(name + clip(subject.title, 200))}"


def _verdict(record: Record) -> str:
    parts = [f"**Verdict: {inline(record.verdict)}**"]
    if score := record.score:
        parts.append(f"score {score.overall:.1f} of 5 ({score.low:.1f} to {score.high:.1f})")
    if record.headline:
        parts.append(inline(record.headline))
    return " · ".join(parts)


def _notices(history: History) -> Iterator[str]:
    request = last(history, Requested)
    match request and ending(history, request.debate_id):
        case Failed():
            yield "**A later debate failed,** so this record still governs."
        case Cancelled():
            yield "**A later debate was cancelled,** so this record still governs."
    if changed_since_debate(history):
        yield "**This has changed since it was debated.** Decisions stand. Comment `/debate` to debate it again."


def _footer(record: Record) -> str:
    parts = [f"{record.protocol} debate of {record.completed_at:%Y-%m-%d}"] if record.completed_at else []
    parts += [f"revision {code(record.revision[:7])}"] if record.revision else []
    for pin in record.pins:
        commit = pin.commit[:7]
        shown = link(commit, f"{pin.web_url}/commit/{pin.commit}") if pin.web_url else code(commit)
        parts.append(f"{inline(pin.repository)} at {shown}")
    spend = record.spend
    parts += [", ".join(map(code, spend.models))] if spend.models else []
    parts.append(answers.duration(record.seconds))
    tokens = f"{spend.input_tokens + spend.output_tokens:,} tokens"
    parts.append(f"{tokens}, price unknown" if spend.dollars is None else rf"{tokens}, \${spend.dollars:.2f}")
    return " · ".join([answers.SIGNED, *parts])
