"""A model that argued no side weighs the positions. Code decides whether its verdict may stand."""

from debatebot_prompts import render
from debatebot_workers.engine import Engine, Question, Tier
from debatebot_workers.protocols.brief import Brief
from debatebot_workers.protocols.council.answers import MOST_TASKS, CouncilSynthesis
from debatebot_workers.protocols.council.deliberation import Decision, Deliberation
from debatebot_workers.protocols.council.papers import argued, dossier
from debatebot_workers.protocols.offer import Task


async def synthesize(so_far: Deliberation, brief: Brief, engine: Engine) -> Deliberation:
    """Raises NoAnswer."""
    task = render(
        "council/synthesize",
        seats={position.seat: so_far.seats[position.seat] for position in so_far.positions},
        unheard=so_far.unheard,
        checked=_checked(so_far),
        most=MOST_TASKS,
    )
    answer = await engine.ask(
        Question(
            step="Synthesis",
            voice="synthesizer",
            schema=CouncilSynthesis,
            system=render("council/synthesizer"),
            exhibits=(*dossier(so_far), *brief.subject_exhibits),
            papers=[argued(position) for position in so_far.positions],
            prompt=task,
            tier=Tier.DEEP,
            answer_tokens=6000,
            check=lambda answer: _objection(answer, so_far),
        )
    )
    objection = _objection(answer, so_far)
    weighed = {it.seat: it.model_dump(exclude={"seat"}) for it in answer.weighing}
    changes = {
        "positions": tuple(it.model_copy(update=weighed.get(it.seat)) for it in so_far.positions),
        "trade_off": answer.trade_off,
        "decision": _decision(answer, so_far) if answer.status == "resolved" and not objection else None,
        "withheld": f"The synthesizer's verdict can't stand: {objection}" if objection else "",
        "would_settle": answer.would_settle,
    }
    return so_far.model_copy(update=changes)


def _checked(so_far: Deliberation) -> list[str]:
    return [fact.label for fact in so_far.facts] + [it.label for it in so_far.claims if it.result == "confirmed"]


def _grounds(answer: CouncilSynthesis, so_far: Deliberation) -> list[str]:
    """Naming nothing is no way round the rule: such a verdict rests on the claims of the position it follows."""
    followed = [claim.label for it in so_far.positions if it.seat == answer.follows for claim in it.claims]
    return list(dict.fromkeys(answer.rests_on)) or followed


def _objection(answer: CouncilSynthesis, so_far: Deliberation) -> str | None:
    """It goes into a prompt unfenced, so it repeats nothing that a model wrote."""
    if answer.status != "resolved":
        return None
    if not (answer.title and answer.decision):
        return "it is called resolved, but has no title or no decision."
    if all(position.seat != answer.follows for position in so_far.positions):
        return "it follows a seat that gave no position."
    unchecked = [label for label in _grounds(answer, so_far) if label not in _checked(so_far)]
    results = {claim.label: f"{claim.label} ({claim.result})" for claim in so_far.claims}
    named = dict.fromkeys(results.get(label, "evidence that doesn't exist") for label in unchecked)
    return f"it rests on {', '.join(named)}, and only what was confirmed may decide." if named else None


def _decision(answer: CouncilSynthesis, so_far: Deliberation) -> Decision:
    accepted = [it.trade_off for it in so_far.positions if it.seat == answer.follows and it.trade_off]
    work = {task.title.casefold(): Task(title=task.title, detail=task.detail) for task in answer.work if task.title}
    return Decision(
        title=answer.title,
        text=answer.decision,
        rests_on=tuple(_grounds(answer, so_far)),
        consequences=tuple(dict.fromkeys(filter(None, answer.consequences))) or tuple(accepted),
        work=tuple(work.values()),
    )
