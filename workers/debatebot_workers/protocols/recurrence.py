"""Which of a later debate's findings were raised before, and which earlier rows a change has dealt with."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from debatebot.core.evidence import Evidence, Exhibit, letters
from debatebot.core.record import Finding, Resolved, Row
from debatebot_prompts import render
from debatebot_workers.engine import Engine, NoAnswer, Question
from debatebot_workers.protocols.brief import Brief

_SHORTEST_NEW_LINE = 10  # letters and digits


class Pair(BaseModel):
    finding: str = Field(max_length=8, description="Such as F1.")
    row: str = Field(max_length=8, description="Such as C2.")


class Addressed(BaseModel):
    row: str = Field(max_length=8)
    quote: str = Field(max_length=400)
    path: str = Field(max_length=300)
    line: int


class RowMatches(BaseModel):
    same: list[Pair] = Field(max_length=40)
    addressed: list[Addressed] = Field(max_length=40)


async def compare_with_earlier(
    findings: Sequence[Finding], brief: Brief, engine: Engine
) -> tuple[dict[int, Row], tuple[Resolved, ...]]:
    """Each recurring finding's earlier row, by its index. With no usable answer, all is new and all still stands."""
    rows = {row.id: row for row in brief.earlier.rows}
    partners: dict[int, Row] = {}
    for n, finding in enumerate(findings):
        if twin := next((row for row in rows.values() if _wording(row) == _wording(finding)), None):
            partners[n] = rows.pop(twin.id)
    fresh = {f"F{n + 1}": n for n in range(len(findings)) if n not in partners}
    changed = bool(brief.earlier.new_text)
    if not rows or not (fresh or changed):
        return partners, ()
    try:
        answer = await engine.ask(_question({label: findings[n] for label, n in fresh.items()}, rows, brief, changed))
    except NoAnswer:
        return partners, ()
    for finding_label, row_id in ((pair.finding.strip().upper(), pair.row.strip().upper()) for pair in answer.same):
        if finding_label in fresh and row_id in rows:
            partners[fresh.pop(finding_label)] = rows.pop(row_id)
    claims = {claim.row.strip().upper(): claim for claim in answer.addressed}
    proofs = ((row, _proof(claims[row.id], row, brief)) for row in rows.values() if row.id in claims)
    return partners, tuple(Resolved(id=row.id, title=row.title, evidence=proof) for row, proof in proofs if proof)


def _wording(finding: Finding) -> tuple[str, str]:
    return letters(finding.title), letters(finding.problem)


def _question(findings: dict[str, Finding], rows: dict[str, Row], brief: Brief, changed: bool) -> Question[RowMatches]:
    lists: dict[str, Mapping[str, Finding]] = {"The earlier rows": rows, "The new findings": findings}
    papers = [
        Exhibit(
            title=title, text="\n\n".join(f"{n}: {it.title}\n{it.problem}" for n, it in items.items()), essential=True
        )
        for title, items in lists.items()
    ]
    if brief.earlier.new_text:
        papers.append(Exhibit(title="The lines that are new since the earlier review", text=brief.earlier.new_text))
    return Question(
        step="Comparing with the last debate",
        voice="matcher",
        schema=RowMatches,
        system=render("follow_through/matching", changed=changed),
        exhibits=[exhibit for exhibit in brief.subject_exhibits if exhibit.essential] if changed else (),
        papers=papers,
        prompt="Line them up.",
    )


def _proof(claim: Addressed, row: Row, brief: Brief) -> Evidence | None:
    """A quote that is really there, and that the last debate can't have seen and objected to all the same."""
    evidence = brief.check(Evidence(quote=claim.quote, path=claim.path or None, line=max(claim.line, 0) or None))
    is_removed_code = evidence.path and evidence.line is None
    if not evidence.verified or (row.cites(evidence.quote) and not is_removed_code):
        return None
    quote, new_lines = letters(evidence.quote), [letters(line) for line in brief.earlier.new_text.splitlines()]
    is_new = any(quote in line or (len(line) >= _SHORTEST_NEW_LINE and line in quote) for line in new_lines)
    return evidence if is_new else None
