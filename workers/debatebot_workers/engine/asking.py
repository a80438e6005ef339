"""`ask` and `ask_all`."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

from pydantic import BaseModel

from debatebot.core.base import DebatebotError, digest
from debatebot.core.evidence import Exhibit
from debatebot.core.redaction import redact
from debatebot_prompts import render
from debatebot_workers.engine.exhibits import count_tokens, fit
from debatebot_workers.engine.model import Completion, ContextOverflow, Model, ModelError, Models, Request, Tier
from debatebot_workers.engine.reading import Reading, Unreadable, read
from debatebot_workers.engine.turns import SavedTurns, Turn

A = TypeVar("A", bound=BaseModel)

_SHRINKS = (1.0, 0.6, 0.3)  # our token count is an estimate, so a server may still say "too long"
_LEAST_ROOM = 200  # tokens; a review of less than this would be a review of nothing
_CACHE_SECONDS = 300


class NoAnswer(DebatebotError):
    """A voice gave nothing usable. The message says why."""


@dataclass(frozen=True, kw_only=True)
class Question(Generic[A]):
    step: str  # for the transcript, such as "Round 1"
    voice: str  # the operator can give any voice its own model
    schema: type[A]
    system: str
    prompt: str
    exhibits: Sequence[Exhibit] = ()  # best first; cached where questions have the same system, schema and exhibits
    papers: Sequence[Exhibit] = ()  # untrusted text for this question alone, such as other voices' findings
    tier: Tier = Tier.STANDARD
    answer_tokens: int = 4000
    check: Callable[[A], str | None] | None = None  # returns what is wrong with an answer that fits the schema
    attempts: int = 2


class Engine:
    """Serves one debate."""

    def __init__(
        self, models: Models, saved: SavedTurns | None = None, on_progress: Callable[[str], None] | None = None
    ) -> None:
        self._models = models
        self._saved: SavedTurns = dict[str, str]() if saved is None else saved
        self._on_progress = on_progress
        self._cache_ready: dict[str, asyncio.Event] = {}
        self._cache_used: dict[str, float] = {}
        self._cuts: dict[str, str] = {}
        self.turns: list[Turn] = []
        self.unusable: set[str] = set()  # fingerprints that a fresh debate should not replay

    @property
    def notes(self) -> list[str]:
        """What didn't fit a model's window, or an answer's schema."""
        return list(self._cuts.values())

    def progress(self, step: str) -> None:
        if self._on_progress:
            self._on_progress(step)

    async def ask_all(self, questions: Sequence[Question[A]]) -> list[A | NoAnswer]:
        """Asks in parallel. The results are in the order of the questions."""

        async def ask_or_lose(question: Question[A]) -> A | NoAnswer:
            try:
                return await self.ask(question)
            except NoAnswer as lost:
                return lost

        # Let every call finish before raising: one that is under way is paid for, and its answer can be saved.
        tasks = [asyncio.ensure_future(ask_or_lose(question)) for question in questions]
        await asyncio.gather(*tasks, return_exceptions=True)
        return [task.result() for task in tasks]

    async def ask(self, question: Question[A]) -> A:
        """Raises NoAnswer. An answer that only fails `check` on the last attempt is returned, for code to mend."""
        fault, used = "", []
        flawed: Reading[A] | None = None
        for attempt in range(question.attempts):
            try:
                fingerprint, completion = await self._complete(question, fault, attempt)
                used.append(fingerprint)
                reading = read(completion, question.schema)
            except ModelError as error:
                if flawed is None:
                    raise NoAnswer(str(error)) from error
                break
            except Unreadable as error:
                fault = str(error)
                continue
            fault, flawed = _objection(question, reading), reading
            if not fault:
                return reading.answer
        self.unusable.update(used)
        if flawed is None:
            raise NoAnswer(f"The model's answer was unusable: {fault}")
        if flawed.surplus:
            note = f"{question.step}, {question.voice}: {'; '.join(flawed.surplus)}, so the last were left out."
            self._cuts[note] = note
        return flawed.answer

    async def _complete(self, question: Question[A], fault: str, attempt: int) -> tuple[str, Completion]:
        model = self._models.pick(question.voice, question.tier)
        for share in _SHRINKS[:-1]:
            request = self._request(question, model, fault, share)
            with suppress(ContextOverflow):
                return await self._take_turn(question, model, request, attempt)
        return await self._take_turn(question, model, self._request(question, model, fault, _SHRINKS[-1]), attempt)

    def _request(self, question: Question[A], model: Model, fault: str, share: float) -> Request:
        system = f"{question.system}\n\n{render('untrusted')}"
        prompt = f"{question.prompt}\n\n{render('again', fault=fault)}" if fault else question.prompt
        answer_tokens = min(question.answer_tokens, model.context_window // 3)
        schema = _schema_text(question.schema)
        room = model.context_window - answer_tokens - count_tokens(system + prompt + schema)
        if share < 1:
            room = min(room, sum(count_tokens(e.text) for e in (*question.exhibits, *question.papers)))
        room = max(0, int(room * share))
        papers = fit(question.papers, room * 2 // 3 if question.exhibits else room)
        shared = fit(question.exhibits, room - count_tokens(papers.text))
        if room < _LEAST_ROOM and (shared.shortened or papers.shortened):
            raise ContextOverflow(
                f"The window of {model.name} ({model.context_window:,} tokens) leaves no room for the text under "
                "review. Give the model a larger context, and check models.context_window."
            )
        self._note_cuts(model, shared.dropped + papers.dropped, shared.shortened + papers.shortened)
        prompt = f"{papers.text}\n\n{prompt}".strip()
        return Request(_encodable(system), _encodable(shared.text), _encodable(prompt), question.schema, answer_tokens)

    def _note_cuts(self, model: Model, dropped: int, shortened: Sequence[str]) -> None:
        window = f"the window of {model.name} ({model.context_window:,} tokens)"
        if dropped:
            self._cuts[f"{model.name} dropped"] = f"Some of the evidence didn't fit {window}."
        if shortened:
            titles = ", ".join(shortened[:3]) + (" and more" if shortened[3:] else "")
            self._cuts.setdefault(f"{model.name} cut", f"Shortened to fit {window}: {titles}.")

    async def _take_turn(
        self, question: Question[A], model: Model, request: Request, attempt: int
    ) -> tuple[str, Completion]:
        prefix = digest(model.name, _schema_text(request.schema), request.system, request.shared)
        fingerprint = digest(prefix, question.step, question.voice, str(attempt), request.prompt)
        if saved := self._saved.get(fingerprint):
            turn = Turn.model_validate_json(saved)
        else:
            completion = await self._call(model, request, prefix)
            fields = completion.model_dump() | {"text": redact(completion.text)}
            turn = Turn(**fields, step=question.step, voice=question.voice, model=model.name)
            self._saved[fingerprint] = turn.model_dump_json()
        self.turns.append(turn)
        return fingerprint, turn

    async def _call(self, model: Model, request: Request, prefix: str) -> Completion:
        """A cached prefix can be read only once its first call has begun to answer, so the others wait for that."""
        now = time.monotonic()
        is_first = prefix not in self._cache_used or now - self._cache_used[prefix] > _CACHE_SECONDS
        self._cache_used[prefix] = now
        if is_first:
            self._cache_ready[prefix] = asyncio.Event()
        ready = self._cache_ready[prefix]
        if request.shared and not is_first:
            await ready.wait()
        try:
            return await model.complete(request, ready.set)
        finally:
            ready.set()


def _objection(question: Question[A], reading: Reading[A]) -> str:
    if reading.surplus:
        return f"{'; '.join(reading.surplus)}. Keep those that matter most."
    return (question.check and question.check(reading.answer)) or ""


@cache
def _schema_text(schema: type[BaseModel]) -> str:
    return json.dumps(schema.model_json_schema(), separators=(",", ":"))


def _encodable(text: str) -> str:
    """Half an emoji, which JSON from a tracker can hold, can't be sent as UTF-8."""
    return text.encode(errors="replace").decode()
