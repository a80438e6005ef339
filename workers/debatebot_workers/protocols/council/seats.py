"""Who sits on the council. Code chooses, from the words of the question."""

import re
from dataclasses import dataclass

from debatebot_prompts import render
from debatebot_workers.protocols.council.options import Options

_FEWEST = 3


@dataclass(frozen=True)
class Seat:
    key: str  # in records and in the operator's settings
    name: str
    topics: str = ""  # whole words, or with * the start of a word

    @property
    def role(self) -> str:
        return render(f"council/seats/{self.key}")

    def is_concerned(self, words: set[str]) -> bool:
        stems = tuple(topic[:-1] for topic in self.topics.split() if topic.endswith("*"))
        return any(word.startswith(stems) or word in self.topics.split() for word in words)


ARCHITECT = Seat("architect", "Architect")
SECURITY = Seat(
    "security",
    "Security",
    "auth authn authz authenticat* authoris* authoriz* oauth* sso mfa login* password* credential* secret* token tokens"
    " permission* secur* insecur* encrypt* crypto* vulnerab* attack* threat* privacy pii gdpr complian* tenan*",
)
PRODUCT_OWNER = Seat(
    "product",
    "Product Owner",
    "product products feature* roadmap* scope priorit* requirement* customer* mvp deadline* backlog* launch* pricing",
)
UX_DESIGNER = Seat(
    "ux",
    "UX Designer",
    "ux ui usab* accessib* a11y screen screens layout* navigat* onboard* button* form forms modal* dialog* wizard*",
)
GROWTH = Seat(
    "growth",
    "Growth",
    "growth funnel* conversion* churn* acquisition* activation* referral* signup* trial trials seo moneti* pricing",
)
CODE_REVIEWER = Seat("code_reviewer", "Code Reviewer")
GENERIC = (Seat("correctness", "Voice A"), Seat("cost", "Voice B"), Seat("reversibility", "Voice C"))

_BY_TOPIC = (SECURITY, PRODUCT_OWNER, UX_DESIGNER, GROWTH)
EVERY_SEAT = (ARCHITECT, *_BY_TOPIC, CODE_REVIEWER, *GENERIC)


def choose_seats(question: str, options: Options) -> tuple[Seat, ...]:
    if not options.select_seats:
        return GENERIC
    words = set(re.findall(r"[^\W_]+", question.casefold()))
    chosen = {ARCHITECT, *(seat for seat in _BY_TOPIC if seat.is_concerned(words))}
    for seat in (SECURITY, PRODUCT_OWNER):
        if len(chosen) < _FEWEST:
            chosen.add(seat)
    if options.code_reviewer:
        chosen.add(CODE_REVIEWER)
    return tuple(seat for seat in EVERY_SEAT if seat in chosen)
