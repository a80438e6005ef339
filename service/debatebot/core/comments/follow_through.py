"""The parts of a record that tell what happened before it and since."""

from collections.abc import Iterator

from debatebot.core.comments.answers import listed
from debatebot.core.comments.layout import Piece, clip
from debatebot.core.decisions import agreed_rows
from debatebot.core.document import Block, Paragraph, Quote
from debatebot.core.history import Checked, Deleted, History, Promise, Replied, entries
from debatebot.core.markdown import code, inline, link, table_head, table_line
from debatebot.core.record import Record

_LONGEST_CELL = 400
_MOST_ENTRIES = 50


def since_last_debate(record: Record) -> Iterator[Block]:
    """Nothing for a first debate."""
    stands = [row.id for row in record.rows if row.standing != "new"]
    if not (stands or record.resolved or any(row.replaces for row in record.rows)):
        return
    new = [f"{row.id} (was {row.replaces})" if row.replaces else row.id for row in record.rows if row.standing == "new"]
    for label, rows in (("New", new), ("Resolved", [it.id for it in record.resolved]), ("Still stands", stands)):
        yield Paragraph(label=label, text=f"{listed(rows)}." if rows else "nothing.")
    for it in record.resolved:
        source = f"{it.evidence.place}, which resolves {it.id}: {it.title}"
        yield Quote(text=clip(it.evidence.quote, _LONGEST_CELL), source=source, url=it.evidence.url)


def promises_kept(record: Record, history: History) -> Iterator[Piece]:
    """The latest check of each pull request, for the rows that are still agreed."""
    agreed = {row.id for row in agreed_rows(record, history)}
    own = record.subject.ref if record.subject else None
    for checked in {it.pull.url: it for it in entries(history, Checked)}.values():
        if promises := [it for it in checked.promises if it.subject == own and it.row in agreed]:
            pull = link(checked.pull.name, checked.pull.url)
            yield Piece(f"**Promises,** checked against {pull} at {code(checked.commit[:7])}:")
            yield from (promise_line(it.row, it) for it in promises)


def promise_line(name: str, promise: Promise) -> Piece:
    shown = [inline(clip(promise.remark, _LONGEST_CELL))]
    if evidence := promise.evidence:
        shown += [code(clip(evidence.quote, _LONGEST_CELL // 2)), f"({link(evidence.place, evidence.url)})"]
    return Piece(
        table_line([inline(name), promise.status, " ".join(shown).strip()]), table_head(["Row", "Status", "Why"])
    )


def decision_history(history: History) -> list[Piece]:
    lines, spoken = [], dict[str, Replied]()
    for entry in history:
        earlier = spoken.get(entry.comment_id) if isinstance(entry, Replied | Deleted) else None
        if isinstance(entry, Deleted) and earlier:
            lines.append([_when(entry), "", f"The reply by {inline(earlier.by.name)} was deleted."])
        elif isinstance(entry, Replied) and (earlier or entry.rulings or entry.skip):
            spoken[entry.comment_id] = entry
            what = ("Edited. Now: " if earlier else "") + _what(entry)
            lines.append(
                [_when(entry), link(clip(entry.by.name, 40), entry.url), inline(clip(what, 2 * _LONGEST_CELL))]
            )
    head, title = table_head(["When (UTC)", "Who", "What"]), "Decision history"
    older = [Piece(f"The latest {_MOST_ENTRIES} of {len(lines)}.", fold=title)] * (len(lines) > _MOST_ENTRIES)
    return [*older, *(Piece(table_line(line), head, title) for line in lines[-_MOST_ENTRIES:])]


def _when(entry: Replied | Deleted) -> str:
    return f"{entry.at:%Y-%m-%d %H:%M}"


def _what(reply: Replied) -> str:
    rows: dict[tuple[str, str | None], list[str]] = {}
    for ruling in reply.rulings:
        rows.setdefault((ruling.decision or "reopened", ruling.response), []).append(ruling.row)
    said = [f"{decision} {', '.join(ids)}" + (f" ({why})" if why else "") for (decision, why), ids in rows.items()]
    return "; ".join([*said, *[f"skipped ({reply.skip})"] * bool(reply.skip)]) or "decides nothing"
