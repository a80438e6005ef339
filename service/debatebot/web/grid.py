"""A record as a grid of findings by voices. Only the panel records reasons and first ratings."""

from dataclasses import dataclass

from pydantic import Field, JsonValue

from debatebot.core.base import Frozen
from debatebot.core.record import Record, Row


class _Vote(Frozen):
    reason: str = ""


class Tally(Frozen):
    first_severity: str | None = None
    final_severity: str | None = None
    raised: dict[str, JsonValue] = Field(default_factory=dict)
    ratings: dict[str, str] = Field(default_factory=dict)
    votes: dict[str, _Vote] = Field(default_factory=dict)


class _Stance(Frozen):
    verdict: str
    scores: dict[str, int | float]


class _Stances(Frozen):
    first: _Stance
    final: _Stance


class _PositionChange(Frozen):
    voice: str
    about: str
    before: str
    after: str
    cause: str


class Rounds(Frozen):
    """The part of the panel's `details` that the pages show."""

    rows: dict[str, Tally] = Field(default_factory=dict)
    stances: dict[str, _Stances] = Field(default_factory=dict)
    position_changes: tuple[_PositionChange, ...] = ()
    first_verdict: str = ""
    gating_changed: bool = False


@dataclass(frozen=True)
class Cell:
    voice: str
    vote: str = ""  # in lower case; empty if this voice had no part in the row
    rating: str = ""  # its own severity, where that isn't the row's or is the point of its vote
    reason: str = ""


@dataclass(frozen=True)
class Line:
    row: Row
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Grid:
    voices: tuple[str, ...]  # empty where nobody voted
    lines: tuple[Line, ...]


def rounds_of(record: Record) -> Rounds | None:
    return Rounds.model_validate(record.details) if record.protocol == "panel" and record.details else None


def grid_of(record: Record) -> Grid:
    tallies = (rounds_of(record) or Rounds()).rows
    voters = [voice for row in record.rows for voice in row.votes]
    voices = tuple(dict.fromkeys([*record.voices, *voters])) if voters else ()
    lines = (
        Line(row, tuple(_cell(row, tallies.get(row.id, Tally()), voice) for voice in voices)) for row in record.rows
    )
    return Grid(voices, tuple(lines))


def _cell(row: Row, tally: Tally, voice: str) -> Cell:
    rating = tally.ratings.get(voice, row.severity)
    own_rating = rating if rating != row.severity or row.votes.get(voice) == "PRIORITY" else ""
    if voice in tally.raised and voice not in tally.ratings:
        return Cell(voice, "withdrew")
    if voice in row.votes:
        reason = tally.votes[voice].reason if voice in tally.votes else ""
        return Cell(voice, row.votes[voice].lower(), own_rating, reason)
    return Cell(voice, "raised", own_rating) if voice in row.raised_by else Cell(voice)
