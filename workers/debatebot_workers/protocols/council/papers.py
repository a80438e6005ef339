"""The deliberation so far, written out for the next model to read."""

from debatebot.core.evidence import Exhibit
from debatebot_workers.protocols.council.deliberation import Claim, Deliberation, Position


def dossier(so_far: Deliberation) -> tuple[Exhibit, ...]:
    """The question and the evidence pack."""
    lines = [f"{fact.label}: {fact.text} ({fact.source.place}: {fact.source.quote})" for fact in so_far.facts]
    lines += [f"Looked for, and not found: {question}" for question in so_far.not_found]
    texts = {"The question": f"{so_far.question}\n\n{so_far.context}".strip(), "The evidence": "\n".join(lines)}
    return tuple(Exhibit(title=title, text=text, essential=True) for title, text in texts.items() if text)


def argued(position: Position) -> Exhibit:
    """The claims come before the case, since the end is what a small window cuts."""
    lines = [position.label, *map(_checked, position.claims), position.case, f"Accepts: {position.trade_off}"]
    return Exhibit(title=f"The position of seat `{position.seat}`", text="\n".join(lines), essential=True)


def _checked(claim: Claim) -> str:
    source = f" ({claim.source.place}: {claim.source.quote})" if claim.source else ""
    return f"{claim.label} [{claim.result}] {claim.text}{source}"
