"""The record as people read it: a first screen to decide from, and the rest folded. Nothing is said in both."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from debatebot.core.comments import answers
from debatebot.core.comments.decision_table import decision_table, how_to_reply, unnamed_authors
from debatebot.core.comments.fixes import linked_evidence, things_to_do, to_do_list, without_dismissed
from debatebot.core.comments.follow_through import decision_history, promises_kept, since_last_debate
from debatebot.core.comments.layout import Piece, clip, opening, paginate, pieces, section_pieces, visible_words
from debatebot.core.comments.reviews import change_notices, later_reviews
from debatebot.core.document import Block, Paragraph, Quote, Section, texts_of
from debatebot.core.evidence import Evidence
from debatebot.core.gate import gate, gates
from debatebot.core.history import Cancelled, Failed, History, Requested, ending, last
from debatebot.core.markdown import Dialect, code, inline, link
from debatebot.core.policy import Policy
from debatebot.core.record import Record, Row

_FIRST_SCREEN_WORDS = 325  # leaves room, under 350, for the decisions
_HEADING = "## Debate Synthesis"


@dataclass(frozen=True)
class _Fit:
    """What is folded away to keep the first screen short. Gating rows, their fixes and the notes never are."""

    summary_words: int | None = None  # of each paragraph, in whole sentences
    optional_rows: bool = False
    one_fold: bool = False  # for all of the protocol's sections


_FITS = (
    _Fit(),
    _Fit(50),
    _Fit(50, optional_rows=True),
    _Fit(50, optional_rows=True, one_fold=True),
    _Fit(0, optional_rows=True, one_fold=True),
)


def record_comments(
    record: Record, history: History, policy: Policy, dialect: Dialect, replaced_by: str | None = None
) -> list[str]:
    """One comment, unless the tracker's limit takes more. `replaced_by` is the URL of a later record."""
    fit = _Fit() if dialect.folds == "none" else _best_fit(record, policy)
    return paginate(_layouts(record, history, policy, replaced_by)(fit), _footer(record), dialect)


def is_record(comment: str) -> bool:
    """Whether a debate's own comment has gone from showing its progress to showing its record."""
    return comment.startswith(_HEADING)


def finding_blocks(row: Row) -> Iterator[Block]:
    """The whole finding, for where it stands alone."""
    for label, text in (("Problem", row.problem), ("Consequence", row.consequence), ("Fix", row.fix)):
        yield Paragraph(label=label, text=text)
    yield Paragraph(label="Section", text=row.section)
    yield from map(_quote, row.evidence)


def _best_fit(record: Record, policy: Policy) -> _Fit:
    """Judged before any decision, so that the comment keeps its shape as they arrive."""
    lay_out = _layouts(record, (), policy)
    for fit in _FITS:
        if visible_words([*lay_out(fit), Piece(_footer(record))]) <= _FIRST_SCREEN_WORDS:
            return fit
    return _FITS[-1]


def _layouts(
    record: Record, history: History, policy: Policy, replaced_by: str | None = None
) -> Callable[[_Fit], list[Piece]]:
    """The content at any fit. The findings, which are most of the work, are written once for all fits."""
    now = gate(record, history, policy)
    state = [answers.gate_summary(now, history), *_notices(history), *change_notices(record, history, now)]
    gating = [row for row in record.rows if gates(row, policy)]
    # A summary may be the fix itself, as a council's decision is.
    in_summary = texts_of(record.summary)
    fixes = things_to_do(record, history, policy)
    fixes = {row.id: fixes[row.id] for row in record.rows if row.id in fixes and row.fix not in in_summary}
    sections = [without_dismissed(it, history) for it in record.sections]
    sections = [_once(it, in_summary | {*fixes.values()}) for it in sections]
    said = in_summary | texts_of(block for it in sections for block in it.blocks)
    details = [piece for row in record.rows for piece in _details(record, row, fixes.get(row.id), said)]

    def lay_out(fit: _Fit) -> list[Piece]:
        optional = [row for row in record.rows if row not in gating] if fit.optional_rows and gating else []
        summary, rest_of_summary = _split(record.summary, fit.summary_words)
        debate = [*[Section(title="Summary, continued", blocks=rest_of_summary)] * bool(rest_of_summary), *sections]
        return [
            Piece(_title(record)),
            Piece(_verdict(record)),
            *map(Piece, state if replaced_by is None else [answers.superseded(replaced_by)]),
            *pieces(since_last_debate(record)),
            *pieces(summary),
            *pieces(Paragraph(label="Note", text=note) for note in record.notes),
            Piece("### Review Decision Record"),
            *decision_table(record, [row for row in record.rows if row not in optional], history),
            *_folded(f"Optional: {len(optional)} more", decision_table(record, optional, history) if optional else []),
            *to_do_list(record, fixes),
            *how_to_reply(record, policy),
            *promises_kept(record, history),
            *_folded("Findings in detail", details),
            *(_in_one_fold(debate) if fit.one_fold else (piece for it in debate for piece in section_pieces(it))),
            *later_reviews(record, history),
            *decision_history(history),
        ]

    return lay_out


def _split(summary: Sequence[Block], words: int | None) -> tuple[list[Block], tuple[Block, ...]]:
    shown, rest = list(summary), []
    for n, block in enumerate(summary):
        if words is not None and isinstance(block, Paragraph):
            shown[n] = block.model_copy(update={"text": (start := opening(block.text, words))})
            rest += [Paragraph(text=more)] if (more := block.text.strip().removeprefix(start).strip()) else []
    return shown, tuple(rest)


def _once(section: Section, above: set[str]) -> Section:
    """Keeps the section's shape, without repeating the words that the first screen has."""
    blocks = (
        it.model_copy(update={"text": "As at the top."}) if isinstance(it, Paragraph) and it.text in above else it
        for it in section.blocks
    )
    return section.model_copy(update={"blocks": tuple(blocks)})


def _details(record: Record, row: Row, listed_fix: str | None, said: set[str]) -> list[Piece]:
    """What neither the first screen nor a section says of a row. One quote and one rule are shown, the rest linked."""
    claim = " ".join(text for text in (row.problem, row.consequence) if text and text not in said)
    fix = " ".join(row.fix.split())
    more_fix = fix.removeprefix(listed_fix or "").strip()
    best_first = sorted(row.evidence, key=lambda it: not it.verified)
    proofs = (next((it for it in best_first if it.is_rule is is_rule), None) for is_rule in (False, True))
    quoted = [it for it in proofs if it and it.quote not in said]
    shown = [*quoted, linked_evidence(row) if listed_fix else None]
    places = dict.fromkeys(link(it.place, it.url) for it in row.evidence if it.verified and it.path and it not in shown)
    content = pieces(
        [
            Paragraph(label="Fix" if more_fix == fix else "Fix, continued", text="" if row.fix in said else more_fix),
            Paragraph(label="Also raised by", text=unnamed_authors(record, row)),
            *(_quote(it, row.section) for it in quoted),
        ]
    )
    content += [Piece(f"See {', '.join(list(places)[:8])}.")] * bool(places)
    if not (claim or content):
        return []
    return [*(pieces([Paragraph(label=row.id, text=claim)]) or [Piece(f"**{row.id}**")]), *content]


def _quote(evidence: Evidence, section: str = "") -> Quote:
    place = evidence.place if evidence.path or evidence.is_rule or not section else section
    source = place if evidence.verified else f"unverified: not found in {evidence.place}"
    return Quote(text=evidence.quote, source=source, url=evidence.url)


def _folded(title: str, content: Iterable[Piece]) -> list[Piece]:
    return [replace(piece, fold=title) for piece in content]


def _in_one_fold(sections: Iterable[Section]) -> list[Piece]:
    content = (piece for it in sections for piece in (Piece(f"## {inline(it.title)}"), *pieces(it.blocks)))
    return _folded("The whole debate", content)


def _title(record: Record) -> str:
    subject = record.subject
    if subject is None:
        return _HEADING
    name = "" if subject.kind == "file" else f"{subject.name} — "
    return f"{_HEADING}: {inline(name + clip(subject.title, 200))}"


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


def _footer(record: Record) -> str:
    parts = [f"{record.protocol} debate, {record.completed_at:%Y-%m-%d}"] if record.completed_at else []
    parts += [f"revision {code(record.revision[:7])}"] if record.revision else []
    for pin in record.pins:
        commit = pin.commit[:7]
        shown = link(commit, f"{pin.web_url}/commit/{pin.commit}") if pin.web_url else code(commit)
        parts.append(f"{inline(pin.repository)} at {shown}")
    spend = record.spend
    parts += [", ".join(map(code, spend.models))] if spend.models else []
    parts.append(answers.duration(record.seconds))
    unpriced = f"{spend.input_tokens + spend.output_tokens:,} tokens, price unknown"
    parts.append(unpriced if spend.dollars is None else rf"\${spend.dollars:.2f}")
    return " · ".join([answers.SIGNED, *parts])
