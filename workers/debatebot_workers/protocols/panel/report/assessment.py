"""The score, the worth of the debate itself, and the recommendation."""

from collections.abc import Mapping, Sequence

from debatebot.core.document import Block, Paragraph
from debatebot.core.record import Severity
from debatebot_workers.protocols.blocks import bullets, headed, paragraphs, sentences, table
from debatebot_workers.protocols.panel.answers import PanelSynthesis
from debatebot_workers.protocols.panel.debate import Debate
from debatebot_workers.protocols.panel.score import BASE, DIMENSIONS, Interval, confidence, middle
from debatebot_workers.protocols.panel.tally import Category
from debatebot_workers.protocols.panel.verdict import Verdict, challengers


def quality(debate: Debate) -> list[Block]:
    rows = []
    for dimension, name in DIMENSIONS.items():
        by_voice = {voice: stance.scores[dimension] for voice, stance in debate.second.stances.items()}
        marks = list(by_voice.values())
        rows.append((name, f"{float(middle(marks)):g}", confidence(marks), _spread(debate, by_voice)))
    score = debate.score
    rows.append(("Overall", f"{score.overall}", f"CI: {score.low}-{score.high}", "The mean of the six medians"))
    working = Paragraph(label="Confidence interval methodology", text=_working(debate.interval))
    return [*table(("Dimension", "Score (1-5)", "Confidence", "Notes"), rows), working]


def _spread(debate: Debate, marks: Mapping[str, int]) -> str:
    low, high = min(marks.values()), max(marks.values())
    harshest = debate.named(voice for voice, mark in marks.items() if mark == low)
    return f"All gave {low}" if low == high else f"{low} to {high}; lowest from {harshest}"


def _working(interval: Interval) -> str:
    floor = f", raised to the minimum of {interval.half_width}" if interval.unbounded < interval.half_width else ""
    return (
        f"Half-width: {BASE} + 0.1 × {interval.splits} split + 0.2 × {interval.escalated} escalated "
        f"− 0.1 × {interval.narrowing} unanimous beyond the second = {interval.unbounded}{floor}. "
        "The ends are kept within 1 to 5. It shows how far the panel agreed, and is not a statistical interval."
    )


def value(debate: Debate) -> list[Block]:
    changes = [f"{debate.names[it.voice]} on {it.about}: {it.before} to {it.after}" for it in debate.position_changes]
    insights = [
        f"{debate.names[voice]} {verb} {row.id}"
        for row, tally in debate.voted
        for category, verb in ((Category.COMPLEMENT, "added to"), (Category.CONTRADICT, "disputed"))
        for voice in tally.cast(category)
    ]
    rerated = [f"{row.id}, {tally.motion.severity} to {tally.severity}" for row, tally in debate.recalibrated]
    promoted = [
        f"{row.id} would not have held the gate"
        for row, tally in debate.voted
        if debate.gates(tally) and not debate.gated_at_first(tally)
    ]
    return paragraphs(
        {
            "Position changes": _counted(changes),
            "New insights from cross-examination": _counted(insights),
            "Severity recalibrations": _counted(rerated),
            "Findings that would have been missed without debate": _counted(promoted),
            "Value verdict": f"{debate.value}. {_justification(debate)}",
        }
    )


def _counted(items: Sequence[str]) -> str:
    return f"{len(items)} ({'; '.join(items)})" if items else "0"


def _justification(debate: Debate) -> str:
    if debate.verdict is not debate.first_verdict:
        return f"Round 2 changed the verdict from {debate.first_verdict} to {debate.verdict}."
    if debate.gating_changed:
        return "Round 2 changed which findings hold the gate."
    if debate.value == "MODERATE":
        return "Round 2 added to the record, but the verdict and the findings that hold the gate are the same."
    return "Round 2 changed nothing." if debate.rounds == 2 else "There was nothing to cross-examine."


def recommendation(debate: Debate, prose: PanelSynthesis) -> list[Block]:
    serious = [row for row in debate.table if row.severity is not Severity.CONSIDER]
    advice = "Address these, in this order:" if serious else "No Critical or Important finding stands."
    texts = {debate.verdict.value: advice}
    if debate.verdict is Verdict.RETHINK:
        assumptions = dict.fromkeys(stance.assumption for stance in challengers(debate.second.stances).values())
        texts = {
            debate.verdict.value: "Reviewers doubt something that the whole approach rests on.",
            "The assumption": sentences(*assumptions),
            "An alternative to explore": prose.alternative,
            "If the approach stays": advice,
        }
    stances = [
        f"{debate.names[voice]}: "
        + sentences(own.verdict.value, own.reason, own.assumption if own.verdict is Verdict.RETHINK else "")
        for voice, own in debate.second.stances.items()
    ]
    return [
        *paragraphs(texts),
        *bullets((f"{row.id}: {sentences(row.title, row.fix)}" for row in serious), numbered=True),
        *headed("Each reviewer's own verdict", bullets(stances)),
    ]


def observations(prose: PanelSynthesis) -> list[Block]:
    noticed = bullets(filter(None, prose.observations))
    return [Paragraph(text="The panel didn't debate these, and they count for nothing."), *noticed] if noticed else []
