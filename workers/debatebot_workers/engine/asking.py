"""`ask` and `ask_all`."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from debatebot.core.base import DebatebotError, digest
from debatebot.core.evidence import Exhibit
from debatebot.core.redaction import redact
from debatebot_prompts import render
from debatebot_workers.engine.exhibits import count_tokens, fit
from debatebot_workers.engine.model import Completion, ContextOverflow, Model, ModelError, Models, Request, Tier
from debatebot_workers.engine.turns import SavedTurns, Turn

A = TypeVar("A", bound=BaseModel)

_SHRINKS = (1.0, 0.6, 0.3)  # our token count is an estimate, so a server may still say "too long"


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
        self._cuts: dict[str, str] = {}
        self.turns: list[Turn] = []
        self.unusable: set[str] = set()  # fingerprints that a fresh debate should not replay

    @property
    def notes(self) -> list[str]:
        """What didn't fit a model's window."""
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
        fault, flawed, used = "", None, []
        for _ in range(question.attempts):
            try:
                fingerprint, completion = await self._complete(question, fault)
            except ModelError as error:
                if flawed is None:
                    raise NoAnswer(str(error)) from error
                break
            used.append(fingerprint)
            answer = _read(completion, question.schema)
            if isinstance(answer, str):
                fault = answer
            elif objection := question.check and question.check(answer):
                fault, flawed = objection, answer
            else:
                return answer
        self.unusable.update(used)
        if flawed is None:
            raise NoAnswer(f"The model's answer was unusable: {fault}")
        return flawed

    async def _complete(self, question: Question[A], fault: str) -> tuple[str, Completion]:
        model = self._models.pick(question.voice, question.tier)
        for share in _SHRINKS[:-1]:
            try:
                return await self._take_turn(question, model, self._request(question, model, fault, share))
            except ContextOverflow:
                continue
        return await self._take_turn(question, model, self._request(question, model, fault, _SHRINKS[-1]))

    def _request(self, question: Question[A], model: Model, fault: str, share: float) -> Request:
        system = f"{question.system}\n\n{render('untrusted')}"
        prompt = f"{question.prompt}\n\n{render('again', fault=fault)}" if fault else question.prompt
        answer_tokens = min(question.answer_tokens, model.context_window // 3)
        schema = json.dumps(question.schema.model_json_schema())
        room = model.context_window - answer_tokens - count_tokens(system + prompt + schema)
        if share < 1:
            room = min(room, sum(count_tokens(e.text) for e in (*question.exhibits, *question.papers)))
        room = max(0, int(room * share))
        papers = fit(question.papers, room * 2 // 3 if question.exhibits else room)
        shared = fit(question.exhibits, room - count_tokens(papers.text))
        self._note_cuts(model, shared.dropped + papers.dropped, shared.shortened + papers.shortened)
        return Request(system, shared.text, f"{papers.text}\n\n{prompt}".strip(), question.schema, answer_tokens)

    def _note_cuts(self, model: Model, dropped: int, shortened: Sequence[str]) -> None:
        if dropped:
            self._cuts[f"{model.name} dropped"] = f"Some of the evidence didn't fit the window of {model.name}."
        if shortened:
            titles = ", ".join(shortened[:3]) + (" and more" if shortened[3:] else "")
            self._cuts.setdefault(f"{model.name} cut", f"Shortened to fit the window of {model.name}: {titles}.")

    async def _take_turn(self, question: Question[A], model: Model, request: Request) -> tuple[str, Completion]:
        prefix = digest(model.name, request.schema.__name__, request.system, request.shared)
        fingerprint = digest(prefix, question.step, question.voice, request.prompt)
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
        if request.shared and prefix in self._cache_ready:
            await self._cache_ready[prefix].wait()
        ready = self._cache_ready.setdefault(prefix, asyncio.Event())
        try:
            return await model.complete(request, ready.set)
        finally:
            ready.set()


def _read(completion: Completion, schema: type[A]) -> A | str:
    """The answer, or what is wrong with it."""
    if completion.stop == "refused":
        return "the model declined to answer."
    if completion.stop == "truncated":
        return "it ran out of room before it was complete."
    text = completion.text
    try:
        # Servers that don't enforce the schema often wrap the object in a code fence.
        return schema.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        return f"it didn't fit the schema ({'.'.join(map(str, first['loc'])) or 'JSON'}: {first['msg']})."
