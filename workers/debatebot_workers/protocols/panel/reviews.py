"""Round 1: each voice reviews the subject, blind to the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from debatebot.core.evidence import Exhibit, letters
from debatebot.core.record import Finding, Severity
from debatebot_prompts import render
from debatebot_workers.engine import Engine, NoAnswer, Question
from debatebot_workers.protocols.brief import Brief, DebateFailed
from debatebot_workers.protocols.fields import cite
from debatebot_workers.protocols.panel.answers import MOST_FINDINGS, PanelReview, Raised, review_schema
from debatebot_workers.protocols.panel.verdict import Stance, Verdict
from debatebot_workers.protocols.panel.voices import Voice


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...]
    cut: tuple[Finding, ...]  # over the limit
    stance: Stance
    existing_code: str


@dataclass(frozen=True)
class FirstRound:
    reviews: dict[str, Review]
    lost: dict[str, str]  # the cause, by voice

    @property
    def findings(self) -> list[Finding]:
        return [finding for review in self.reviews.values() for finding in review.findings]

    @property
    def stances(self) -> dict[str, Stance]:
        return {voice: review.stance for voice, review in self.reviews.items()}


async def review(panel: Sequence[Voice], brief: Brief, engine: Engine) -> FirstRound:
    task = render("panel/review", most=MOST_FINDINGS, has_code=bool(brief.codebase.pins), has_focus=bool(brief.focus))
    answers = await engine.ask_all([question("Round 1", voice, len(panel), task, brief, _fault) for voice in panel])
    reviews, lost = {}, {}
    for voice, answer in zip(panel, answers, strict=True):
        if isinstance(answer, NoAnswer):
            lost[voice.key] = str(answer)
        else:
            reviews[voice.key] = _read(answer, voice, brief)
    if len(lost) >= 2:
        causes = " ".join(dict.fromkeys(lost.values()))
        raise DebateFailed(f"{len(lost)} of the {len(panel)} reviewers gave no review. {causes}")
    return FirstRound(reviews, lost)


def question(
    step: str,
    voice: Voice,
    seats: int,
    task: str,
    brief: Brief,
    check: Callable[[PanelReview], str | None],
    papers: Sequence[Exhibit] = (),
) -> Question[PanelReview]:
    """System text, schema and exhibits are the same for every voice in both rounds, so they are cached once."""
    return Question(
        step=step,
        voice=voice.key,
        schema=review_schema(seats),
        system=render("panel/system", kind=brief.subject.kind),
        exhibits=brief.exhibits,
        papers=papers,
        prompt=f"{voice.role}\n\n{task}",
        answer_tokens=6000,
        check=check,
    )


def stance(answer: PanelReview) -> Stance:
    scores = dict(answer.scores)
    return Stance(answer.verdict, scores, answer.verdict_reason, answer.assumption, answer.assumption_finding)


def _fault(answer: PanelReview) -> str | None:
    if answer.verdict is Verdict.REVISE and not answer.findings:
        return "the verdict asks for changes, but no finding says which."
    if answer.verdict is Verdict.RETHINK and not answer.assumption:
        return "a verdict of RETHINK must name the assumption."
    return None


def _read(answer: PanelReview, voice: Voice, brief: Brief) -> Review:
    distinct: dict[tuple[str, str], Raised] = {}  # a weak model repeats itself, with other ratings and line numbers
    for raised in sorted(answer.findings, key=lambda raised: raised.severity.rank):
        distinct.setdefault((letters(raised.title), letters(raised.problem)), raised)
    findings = [_finding(raised, voice, brief) for raised in distinct.values()]
    room = max(MOST_FINDINGS, sum(finding.severity is Severity.CRITICAL for finding in findings))
    return Review(tuple(findings[:room]), tuple(findings[room:]), stance(answer), answer.existing_code)


def _finding(raised: Raised, voice: Voice, brief: Brief) -> Finding:
    evidence = [brief.check(cite(it.quote, it.path, it.line)) for it in raised.evidence if it.quote]
    return Finding(
        severity=raised.severity,
        title=" ".join((raised.title or raised.problem or "A finding without a title").split()),
        problem=raised.problem,
        consequence=raised.consequence,
        fix=raised.fix,
        section=raised.section,
        evidence=tuple(dict.fromkeys(evidence)),
        raised_by=(voice.key,),
    )
