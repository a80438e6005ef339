"""What the bot says of pushes to a debated pull request."""

from collections.abc import Iterator, Sequence

from debatebot.core.comments.answers import gate_summary, listed
from debatebot.core.comments.layout import Piece, clip, opening
from debatebot.core.gate import Gate, is_out_of_date
from debatebot.core.history import Completed, History, Pushed, Reviewed
from debatebot.core.markdown import code, inline, link
from debatebot.core.record import Fix, Record, Row
from debatebot.core.reviews import reviewed_tip, unreviewed

NOTHING_NEW = "Nothing has been pushed since the last review."
ALREADY_REVIEWING = "That is being reviewed already."

_CHANGED = "**This has changed since it was debated.**"
_MOST_COMMITS = 10
_MOST_ROWS = 30
_MOST_REVIEWS = 20
_LONGEST = 300


def change_notices(record: Record, history: History, gate: Gate) -> Iterator[str]:
    """For the top of the record. The gate's own summary covers a review that is due or under way."""
    reviews = _reviews(history)
    if now := unreviewed(record, history):
        if not (gate.review or gate.unreviewed):
            way_on = "`/debate` debates it again." if gate.outdated else "`/debate review` reviews what is new."
            yield f"{_CHANGED} {_unread(record, history, now)} Decisions stand. {way_on}"
        return
    if reviews:
        yield f"**Reviewed up to {_commit(record, reviews[-1].head)}.**"
    if is_out_of_date(record, history):
        yield f"{_CHANGED} Decisions stand. Comment `/debate` to debate it again."


def review_comment(reviewed: Reviewed, record: Record, gate: Gate, history: History, record_url: str) -> str:
    """An edit of the record notifies nobody, so what a review changed is also said in a comment."""
    lines = list(_news(reviewed, record))
    more = [f"- and {len(lines) - _MOST_ROWS} more"] if lines[_MOST_ROWS:] else []
    lead = f"**Reviewed what is new in {_commit(record, reviewed.head)}.** {link('The record', record_url)} has more."
    return "\n\n".join([lead, "\n".join([*lines[:_MOST_ROWS], *more]), gate_summary(gate, history)])


def fix_cells(record: Record, row: Row, fix: Fix) -> tuple[str, str]:
    """The decision and the response, for a row that nobody has decided."""
    commit = _commit(record, fix.commit)
    if fix.offered:
        return "", f"Looks fixed by {commit}: {_proof(fix)}. Confirm with `agree {row.id}`."
    return f"resolved ({commit})", _proof(fix)


def later_reviews(record: Record, history: History) -> Iterator[Piece]:
    for it in _reviews(history)[-_MOST_REVIEWS:]:
        groups = (("New", it.new), ("Fixed", it.fixed), ("Open again", it.reopened))
        said = [f"{label}: {listed(rows)}." for label, rows in groups if rows]
        said = said or ["No new finding." if it.spend.calls else "Nothing new to read."]
        said += [inline(clip(note, 2 * _LONGEST)) for note in it.notes]
        said += [rf"(\${it.spend.dollars:.2f})"] if it.spend.dollars else []
        yield Piece(f"{_commit(record, it.head)} {' '.join(said)}", fold="Later pushes")


def _reviews(history: History) -> list[Reviewed]:
    """Those since the last debate."""
    start = max((n for n, it in enumerate(history) if isinstance(it, Completed)), default=0)
    return [it for it in history[start:] if isinstance(it, Reviewed)]


def _unread(record: Record, history: History, now: Pushed) -> str:
    tip, names = reviewed_tip(record, history), []
    if tip and tip.head != now.head:
        commits: Sequence[str] = now.commits or (now.head,)
        commits = commits[commits.index(tip.head) + 1 :] if tip.head in commits else commits
        names += [f"{len(commits) - _MOST_COMMITS} or more earlier commits"] * (len(commits) > _MOST_COMMITS)
        names += [_commit(record, commit) for commit in commits[-_MOST_COMMITS:]]
    if tip and tip.base != now.base:
        names.append(f"what the new base, {code(now.base)}, brings into the diff")
    return f"Nobody has reviewed {listed(names or [_commit(record, now.head)])}."


def _news(reviewed: Reviewed, record: Record) -> Iterator[str]:
    for row in record.rows:
        title = inline(clip(row.title, _LONGEST).rstrip("."))
        if row.id in reviewed.new:
            place = next((f" ({link(it.place, it.url)})" for it in row.evidence if it.verified and it.path), "")
            fix = inline(clip(opening(row.fix), _LONGEST))
            yield f"- **{row.id} is new** ({row.severity.title()}): {title}{place}. {fix}".strip()
        elif row.id in reviewed.reopened:
            yield f"- **{row.id} is open again,** as its fix is gone: {title}."
        elif row.id in reviewed.fixed and (mend := row.fixed):
            state, ask = ("looks fixed", f" Confirm with `agree {row.id}`.") if mend.offered else ("is resolved", "")
            yield f"- **{row.id} {state}** by {_commit(record, mend.commit)}: {_proof(mend)}.{ask}"


def _proof(fix: Fix) -> str:
    if not (evidence := fix.evidence):
        return "those files are no longer in the diff"
    quote = code(clip(" ".join(evidence.quote.split()), _LONGEST // 2))
    return f"{quote} {'in' if evidence.line else 'was removed from'} {link(evidence.place, evidence.url)}"


def _commit(record: Record, commit: str) -> str:
    site = record.pins[0].web_url if record.pins else None
    return link(commit[:7], f"{site}/commit/{commit}") if site else code(commit[:7])
