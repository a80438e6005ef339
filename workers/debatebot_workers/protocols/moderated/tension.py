"""One disagreement, and the rules for how it ends."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from debatebot.core.evidence import Evidence
from debatebot_workers.protocols.moderated.answers import ModeratedResponse, Move, Nature
from debatebot_workers.protocols.moderated.reviews import Note

MOST_ROUNDS = 4  # the blind reviews are the first


class Status(StrEnum):
    RESOLVED = "resolved"
    STALEMATE = "stalemate"
    PROPOSAL = "proposal"


@dataclass(frozen=True)
class Response:
    round: int
    reviewer: str
    move: Move  # as it counts
    reply: str = ""  # empty when there was no answer
    revision: str = ""
    satisfies: str = ""
    trade_off: str = ""
    repeated: bool = False  # offered as a proposal, but it had been said before


@dataclass(frozen=True)
class Tension:
    number: int
    name: str
    nature: Nature
    sides: tuple[Note, Note]
    responses: tuple[Response, ...] = ()

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(side.reviewer for side in self.sides)

    @property
    def passages(self) -> tuple[Evidence, ...]:
        return passages_of(self.sides)

    @property
    def round(self) -> int:
        """The last that was held."""
        return self.responses[-1].round if self.responses else 1

    @property
    def proposals(self) -> list[Response]:
        """Each side's latest."""
        return list({it.reviewer: it for it in self.responses if it.move is Move.PROPOSE}.values())

    @property
    def accepted(self) -> list[Response]:
        """The proposals that the other side saw, and then conceded to."""
        conceded = (it for it in self.responses if it.move is Move.CONCEDE)
        return [offer for it in conceded if (offer := self.offer_to(it.reviewer, it.round))]

    @property
    def conceders(self) -> list[str]:
        return [it.reviewer for it in self.responses if it.move is Move.CONCEDE and it.round == self.round]

    @property
    def circular(self) -> bool:
        latest = [it for it in self.responses if it.round == self.round]
        return any(it.repeated for it in latest) and all(it.move is Move.HOLD for it in latest)

    @property
    def status(self) -> Status:
        if self.accepted:
            return Status.RESOLVED
        if self.proposals and not self.circular:
            return Status.PROPOSAL
        return Status.RESOLVED if self.conceders else Status.STALEMATE

    @property
    def to_answer(self) -> list[str]:
        """Who speaks next: both sides at first, and then only one that has a new proposal to answer."""
        if not self.responses:
            return list(self.reviewers)
        if self.accepted or self.round == MOST_ROUNDS:
            return []
        return [reviewer for reviewer in self.reviewers if self.offer_to(reviewer, self.round + 1)]

    def opponent(self, reviewer: str) -> str:
        return next(other for other in self.reviewers if other != reviewer)

    def offer_to(self, reviewer: str, in_round: int) -> Response | None:
        """What the other side proposed in the round before."""
        offers = (it for it in self.responses if it.move is Move.PROPOSE and it.reviewer != reviewer)
        return next((it for it in offers if it.round == in_round - 1), None)

    def final_position(self, reviewer: str) -> str:
        said = [side.comment for side in self.sides if side.reviewer == reviewer]
        return [*said, *(it.reply for it in self.responses if it.reviewer == reviewer and it.reply)][-1]

    def is_stale(self, revision: str) -> bool:
        """Whether this wording is the draft's own, or has been put forward already."""
        known = [it.revision for it in self.responses] + [side.suggestion for side in self.sides]
        return _gist(revision) in map(_gist, known + [passage.quote for passage in self.passages])

    def after(self, answers: dict[str, ModeratedResponse | None]) -> "Tension":
        """With one more round."""
        return replace(self, responses=(*self.responses, *(self._count(*answer) for answer in answers.items())))

    def _count(self, reviewer: str, answer: ModeratedResponse | None) -> Response:
        """Silence is a hold. So is a concession without a word of why, and a proposal with nothing new in it."""
        held = Response(self.round + 1, reviewer, Move.HOLD, answer.reply if answer else "")
        if answer is None:
            return held
        if answer.move is Move.CONCEDE and answer.reply:
            return replace(held, move=Move.CONCEDE)
        if answer.move is not Move.PROPOSE or not answer.revision:
            return held
        if self.is_stale(answer.revision):
            return replace(held, repeated=True)
        return Response(
            held.round, reviewer, Move.PROPOSE, answer.reply, answer.revision, answer.satisfies, answer.trade_off
        )


def passages_of(notes: Iterable[Note]) -> tuple[Evidence, ...]:
    """The checked ones if there are any, without those that another contains."""
    quoted = [note.passage for note in notes if note.passage]
    kept: list[Evidence] = []
    for passage in sorted([it for it in quoted if it.verified] or quoted, key=lambda it: -len(it.quote)):
        if not any(_gist(passage.quote) in _gist(longer.quote) for longer in kept):
            kept.append(passage)
    return tuple(kept)


def _gist(wording: str) -> str:
    return " ".join(wording.casefold().split()).strip("\"'“”‘’.! ")
