"""What a team has already set aside, so that reviewers don't raise a settled point again."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from debatebot.core.base import Frozen
from debatebot.core.case import Case
from debatebot.core.commands import Decision
from debatebot.core.decisions import standing_decisions
from debatebot.core.subject import Subject

_MOST = 8
_LONGEST = 500


class Precedent(Frozen):
    source: str  # the subject's name
    public: bool
    title: str
    problem: str
    decision: Decision
    reason: str

    def __str__(self) -> str:
        return f"{self.title} ({self.source})\n{self.problem}\nDecision: {self.decision}. Reason: {self.reason}"


def precedents_of(case: Case) -> list[Precedent]:
    rows = {row.id: row for row in case.record.rows} if case.record else {}
    rulings = (it.ruling for it in standing_decisions(case.history).values())
    return [
        Precedent(
            source=case.subject.name,
            public=case.subject.public,
            title=rows[it.row].title,
            problem=rows[it.row].problem[:_LONGEST],
            decision=it.decision,
            reason=it.reason[:_LONGEST],
        )
        for it in rulings
        if it.decision in (Decision.OVERRIDE, Decision.REJECTED) and it.decision and it.reason and it.row in rows
    ]


def most_relevant(precedents: Sequence[Precedent], subject: Subject) -> list[Precedent]:
    """The subject's own come first, then those that share its rarer words. A public thread gets only public ones."""
    allowed = [it for it in precedents if it.public or not subject.public]
    words = [_words(str(it)) for it in allowed]
    spread, wanted = Counter(word for each in words for word in each), _words(f"{subject.title} {subject.description}")

    def fit(n: int) -> tuple[bool, float]:
        shared = sum(math.log(1 + len(allowed) / spread[word]) for word in sorted(words[n] & wanted))
        return allowed[n].source == subject.name, shared

    return [allowed[n] for n in sorted(range(len(allowed)), key=fit, reverse=True)[:_MOST]]


def _words(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[^\W_]{3,}", text.casefold())}  # a crude stem
