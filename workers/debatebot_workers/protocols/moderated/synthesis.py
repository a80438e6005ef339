"""The moderator's closing words. How each tension ended is already counted."""

from collections.abc import Sequence

from debatebot.core.evidence import Exhibit
from debatebot_prompts import render
from debatebot_workers.engine import Engine, Question
from debatebot_workers.protocols.brief import Brief
from debatebot_workers.protocols.moderated.agenda import Agreement
from debatebot_workers.protocols.moderated.answers import ModeratedSynthesis
from debatebot_workers.protocols.moderated.challenges import minutes
from debatebot_workers.protocols.moderated.tension import Tension

NO_PROSE = ModeratedSynthesis(hard_question="")


async def synthesize(
    tensions: Sequence[Tension], agreements: Sequence[Agreement], brief: Brief, engine: Engine
) -> ModeratedSynthesis:
    """Raises NoAnswer."""
    if not tensions and not agreements:
        return NO_PROSE
    engine.progress("Writing the synthesis")
    papers = [Exhibit(title=f"Tension {it.number}: {it.status}", text=minutes(it), essential=True) for it in tensions]
    if agreements:
        issues = "\n".join(agreement.issue for agreement in agreements)
        papers.append(Exhibit(title="What the reviewers agreed on", text=issues, essential=True))

    def fault(answer: ModeratedSynthesis) -> str | None:
        missing = [f"tension {it.number}" for it in tensions if not answer.gloss(it.number).meaning]
        missing += [] if answer.hard_question else ["the hard question"]
        return f"it lacks {', '.join(missing)}." if missing else None

    return await engine.ask(
        Question(
            step="Synthesis",
            voice="moderator",
            schema=ModeratedSynthesis,
            system=render("moderated/moderator"),
            exhibits=brief.subject_exhibits,
            papers=papers,
            prompt=render("moderated/synthesis", endings={it.number: it.status.value for it in tensions}),
            answer_tokens=2000,
            check=fault,
        )
    )
