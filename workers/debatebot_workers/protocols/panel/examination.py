"""Round 2: each voice answers the others' findings, and may think again about its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from debatebot.core.evidence import Exhibit
from debatebot.core.record import Severity
from debatebot_prompts import render
from debatebot_workers.engine import Engine, NoAnswer, Question
from debatebot_workers.protocols.brief import Brief
from debatebot_workers.protocols.panel.answers import Change, PanelReview
from debatebot_workers.protocols.panel.merge import LABEL
from debatebot_workers.protocols.panel.papers import argument, heading, shuffled
from debatebot_workers.protocols.panel.reviews import FirstRound, question, stance
from debatebot_workers.protocols.panel.tally import Category, Motion, Revision, Tally, Vote
from debatebot_workers.protocols.panel.verdict import Stance
from debatebot_workers.protocols.panel.voices import Voice

OTHERS = "the other reviewers' findings"
OWN = "your own findings"


@dataclass(frozen=True)
class SecondRound:
    tallies: tuple[Tally, ...]
    stances: dict[str, Stance]  # each voice's latest
    lost: dict[str, str]  # the cause, by voice

    def renamed(self, names: Mapping[str, str]) -> "SecondRound":
        """With the labels in the voices' prose replaced by names that readers know."""
        tallies = tuple(
            replace(
                tally,
                votes={voice: replace(it, reason=rename(it.reason, names)) for voice, it in tally.votes.items()},
                revisions={by: replace(it, reason=rename(it.reason, names)) for by, it in tally.revisions.items()},
            )
            for tally in self.tallies
        )
        stances = {
            voice: replace(own, reason=rename(own.reason, names), assumption=rename(own.assumption, names))
            for voice, own in self.stances.items()
        }
        return SecondRound(tallies, stances, self.lost)


def rename(text: str, names: Mapping[str, str]) -> str:
    return LABEL.sub(lambda label: names.get(label[0], label[0]), text)


async def cross_examine(
    panel: Sequence[Voice], first: FirstRound, motions: Sequence[Motion], brief: Brief, engine: Engine
) -> SecondRound:
    asked = [v for v in panel if v.key in first.reviews and any(v.key not in motion.versions for motion in motions)]
    if asked:
        engine.progress("Round 2: cross-examination")
    questions = [_question(voice, len(panel), first.stances[voice.key], motions, brief) for voice in asked]
    results = await engine.ask_all(questions)
    by_voice = {voice.key: result for voice, result in zip(asked, results, strict=True)}
    answers = {voice: result for voice, result in by_voice.items() if isinstance(result, PanelReview)}
    tallies = tuple(
        Tally(
            motion,
            len(panel),
            votes={voice: _vote(answers.get(voice), motion) for voice in by_voice if voice not in motion.versions},
            revisions={by: change for by in motion.versions if (change := _revision(answers.get(by), motion, by))},
        )
        for motion in motions
    )
    stances = first.stances | {voice: _latest(first.stances[voice], answer) for voice, answer in answers.items()}
    return SecondRound(tallies, stances, {v: str(lost) for v, lost in by_voice.items() if isinstance(lost, NoAnswer)})


def _question(
    voice: Voice, seats: int, earlier: Stance, motions: Sequence[Motion], brief: Brief
) -> Question[PanelReview]:
    mixed = shuffled(motions, voice.key, lambda motion: motion.label + motion.title)
    others = [motion for motion in mixed if voice.key not in motion.versions]
    own = [motion for motion in mixed if voice.key in motion.versions]

    # In a small window the arguments are dropped one by one, but every finding stays in the lists.
    papers = [_list(OTHERS, [heading(m.label, m.severity, m.title, m.evidence) for m in others])]
    if own:
        mine = {motion.label: motion.versions[voice.key] for motion in own}
        papers.append(_list(OWN, [heading(label, f.severity, f.title, f.evidence) for label, f in mine.items()]))
    for motion in others + own:
        text = "\n\nRaised again, separately:\n".join(argument(version) for version in motion.versions.values())
        papers.append(Exhibit(title=motion.label, text=text))
    if earlier.assumption:
        papers.append(Exhibit(title="The assumption that you challenged", text=earlier.assumption))

    def fault(answer: PanelReview) -> str | None:
        missing = [motion.label for motion in others if all(cast.finding != motion.label for cast in answer.votes)]
        return f"it has no vote on {', '.join(missing)}." if missing else None

    task = render("panel/examine", others=[m.label for m in others], own=[m.label for m in own], earlier=earlier)
    return question("Round 2", voice, seats, task, brief, fault, papers)


def _list(title: str, lines: Sequence[str]) -> Exhibit:
    return Exhibit(title=title, text="\n".join(lines), essential=True)


def _vote(answer: PanelReview | None, motion: Motion) -> Vote:
    for cast in answer.votes if answer else ():
        if cast.finding == motion.label:
            rated = cast.category is Category.PRIORITY and cast.severity in list(Severity)
            return Vote(cast.category, cast.reason, Severity(cast.severity) if rated else None)
    return Vote(Category.ABSTAIN, "No vote was given.")


def _revision(answer: PanelReview | None, motion: Motion, author: str) -> Revision | None:
    """A change without a stated cause doesn't count: a slip of the pen mustn't remove a blocker."""
    unchanged = (Change.KEEP.value, motion.versions[author].severity.value)
    for revised in answer.revisions if answer else ():
        if revised.finding == motion.label and revised.reason and revised.change not in unchanged:
            return Revision(None if revised.change is Change.WITHDRAW else Severity(revised.change), revised.reason)
    return None


def _latest(earlier: Stance, answer: PanelReview) -> Stance:
    """A voice that keeps its verdict need not repeat its assumption."""
    latest = stance(answer)
    if latest.verdict is earlier.verdict and not latest.assumption:
        return replace(latest, assumption=earlier.assumption)
    return latest
