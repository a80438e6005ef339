"""The panel's own facts, for programs. Records are kept for good, so keys may be added but never changed."""

from dataclasses import asdict

from pydantic import JsonValue

from debatebot_workers.protocols.panel.debate import Debate
from debatebot_workers.protocols.panel.tally import Tally
from debatebot_workers.protocols.panel.verdict import Stance


def details(debate: Debate) -> dict[str, JsonValue]:
    return {
        "rows": {row.id: _history(tally) for row, tally in debate.voted},
        "withdrawn": [_history(tally) for tally in debate.withdrawn],
        "stances": {
            voice: {"first": _stance(debate.first.stances[voice]), "final": _stance(final)}
            for voice, final in debate.second.stances.items()
        },
        "position_changes": [asdict(change) for change in debate.position_changes],
        "lost": {"round_1": [*debate.first.lost], "round_2": [*debate.second.lost]},
        "first_verdict": debate.first_verdict.value,
        "gating_changed": debate.gating_changed,
        "debate_value": debate.value,
    }


def _history(tally: Tally) -> JsonValue:
    return {
        "first_severity": tally.motion.severity.value,
        "final_severity": tally.severity.value if tally.ratings else None,
        "raised": {
            author: {"title": own.title, "severity": own.severity.value}
            for author, own in tally.motion.versions.items()
        },
        "ratings": {voice: rating.value for voice, rating in tally.ratings.items()},
        "votes": {voice: {"category": it.category.value, "reason": it.reason} for voice, it in tally.votes.items()},
    }


def _stance(stance: Stance) -> JsonValue:
    return {"verdict": stance.verdict.value, "scores": {**stance.scores}}
