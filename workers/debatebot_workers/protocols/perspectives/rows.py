"""What a decision leaves for people to answer."""

from debatebot.core.record import Finding, Severity
from debatebot_workers.protocols.blocks import sentences
from debatebot_workers.protocols.perspectives.answers import Decision
from debatebot_workers.protocols.perspectives.synthesis import Statement, Synthesis

UNDECIDED = "The debate reached no decision"

_WITHOUT_ACTIONS = {
    Decision.MODIFY: "Settle what must change before this goes ahead",
    Decision.RECONSIDER: "Reconsider whether to do this",
    Decision.INSUFFICIENT: "Supply what is needed to decide this",
}
_PLAIN = {
    Decision.MODIFY: "The idea is worth doing, if this is changed.",
    Decision.RECONSIDER: "Answer this before deciding whether to go ahead.",
    Decision.INSUFFICIENT: "Nobody can judge the idea until this is known.",
    Decision.REJECT: "The reviewers advise against doing this at all.",
}


def findings(synthesis: Synthesis) -> list[Finding]:
    decision, why = synthesis.decision, synthesis.justification
    if not synthesis.reached:
        return [
            Finding(
                severity=Severity.IMPORTANT,
                title=UNDECIDED,
                problem=why.text,
                fix="Debate again, or decide from the points in the transcript.",
                plain="The review wasn't finished, so a person has to judge.",
            )
        ]
    if decision is Decision.PROCEED:
        return []
    if decision is Decision.REJECT:
        instead = sentences(*(action.text for action in synthesis.actions))
        return [_finding("This should not go ahead", why, decision, problem=why.text, fix=instead)]
    if not synthesis.actions:
        return [_finding(_WITHOUT_ACTIONS[decision], why, decision, problem=why.text)]
    return [_finding(action.text, action, decision, problem=_claims(action)) for action in synthesis.actions]


def _finding(title: str, basis: Statement, decision: Decision, *, problem: str, fix: str = "") -> Finding:
    return Finding(
        severity=Severity.CRITICAL if decision is Decision.REJECT else Severity.IMPORTANT,
        title=title,
        problem=problem,
        fix=fix,
        evidence=tuple(dict.fromkeys(item for point in basis.points for item in point.evidence)),
        plain=_PLAIN[decision],
        raised_by=basis.voices or ("synthesizer",),
    )


def _claims(statement: Statement) -> str:
    return sentences(*(f"{point.ref}: {point.claim}" for point in statement.points))
