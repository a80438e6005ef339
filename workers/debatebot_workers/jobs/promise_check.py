"""One cheap model call that checks agreed rows against a diff. Code verifies every "addressed"."""

import asyncio
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from debatebot.core.base import DebatebotError
from debatebot.core.evidence import Evidence, Exhibit, Repository
from debatebot.core.history import Checked, Promise, entries
from debatebot.core.redaction import redact
from debatebot.core.subject import SubjectRef
from debatebot.trackers.base import Event, TrackerUnavailable
from debatebot_prompts import render
from debatebot_workers.engine import Engine, Question, Tier
from debatebot_workers.jobs.promises import DUE, Due, Owed
from debatebot_workers.jobs.services import Services
from debatebot_workers.models import open_models
from debatebot_workers.scan import PinnedCodebase, check_evidence, open_codebase
from debatebot_workers.spend import shared_meter


class Judgement(BaseModel):
    promise: str = Field(max_length=8, description="Its label, such as P1.")
    status: Literal["addressed", "not addressed", "unclear"]
    remark: str = Field(max_length=300)
    path: str = Field(max_length=300, description="Empty unless it is addressed.")
    line: int
    quote: str = Field(max_length=400)


class PromiseCheck(BaseModel):
    judgements: list[Judgement]


def check_promises(ref: SubjectRef, key: str, services: Services) -> None:
    with services.store.lease(f"promises:{ref.key}", wait_seconds=None):
        stored = services.store.scratch(ref).get(DUE)
        if stored is None or (due := Due.model_validate_json(stored)).key != key:
            return
        try:
            promises = asyncio.run(_judge(ref, due, _repository(due, services), services))
        except TrackerUnavailable:
            raise
        except DebatebotError as error:
            promises = [_unclear(owed, f"It couldn't be checked. {redact(str(error))}") for owed in due.owed]
        checked = Checked(at=datetime.now(UTC), key=key, pull=due.pull, commit=due.commit, promises=tuple(promises))
        for owner in dict.fromkeys([*(owed.subject for owed in due.owed if owed.subject != ref), ref]):
            _store(checked, owner, services)


def _repository(due: Due, services: Services) -> Repository:
    with services.clients() as clients:
        if clients.host is None:
            raise DebatebotError("This worker has no credentials for the code host.")
        pinned = {"commit": due.commit, "ref": due.ref, "base": due.base}
        return clients.host.locate(due.repository).model_copy(update=pinned)


async def _judge(ref: SubjectRef, due: Due, repository: Repository, services: Services) -> list[Promise]:
    settings, limits = services.settings, services.settings.config.limits
    labelled = {f"P{n}": owed for n, owed in enumerate(due.owed, 1)}
    rows = "\n\n".join(
        f"{n}: {it.row.title}\nProblem: {it.row.problem}\nFix: {it.row.fix}" for n, it in labelled.items()
    )
    with open_codebase([repository], settings.debatebot_data_dir / "repositories", limits.clone_cache_mb) as codebase:
        question = Question(
            step="Checking promises",
            voice="promises",
            tier=Tier.FAST,
            schema=PromiseCheck,
            system=render("follow_through/promises"),
            exhibits=codebase.diff_exhibits(limits.evidence_tokens),
            papers=[Exhibit(title="The promises", text=rows, essential=True)],
            prompt=f"Check {', '.join(labelled)}.",
        )
        meter = shared_meter(services.store.redis, limits, f"promises-{due.key}")
        async with open_models(settings, meter) as models:
            answer = await Engine(models, services.store.scratch(ref)).ask(question)
        judgements = {it.promise.strip().upper(): it for it in answer.judgements}
        return [_verified(owed, judgements.get(label), codebase) for label, owed in labelled.items()]


def _verified(owed: Owed, judgement: Judgement | None, codebase: PinnedCodebase) -> Promise:
    if judgement is None:
        return _unclear(owed, "The model gave no answer for this row.")
    promise = Promise(subject=owed.subject, row=owed.row.id, status=judgement.status, remark=judgement.remark)
    if judgement.status != "addressed":
        return promise
    claim = Evidence(quote=judgement.quote, path=judgement.path, line=judgement.line if judgement.line > 0 else None)
    evidence = check_evidence(claim, (), codebase)
    if not (evidence.verified and _is_in_the_diff(evidence, codebase)) or (
        evidence.line and owed.row.cites(evidence.quote)
    ):
        return _unclear(owed, "The model says that it is addressed, but quoted no change that shows it.")
    return promise.model_copy(update={"evidence": evidence})


def _is_in_the_diff(evidence: Evidence, codebase: PinnedCodebase) -> bool:
    if evidence.line is None:  # the quote is of lines that the diff removes
        return True
    quoted = range(evidence.line, evidence.line + evidence.quote.strip().count("\n") + 1)
    return not codebase.changed_lines().get(evidence.path or "", set()).isdisjoint(quoted)


def _unclear(owed: Owed, remark: str) -> Promise:
    return Promise(subject=owed.subject, row=owed.row.id, status="unclear", remark=remark)


def _store(checked: Checked, owner: SubjectRef, services: Services) -> None:
    with services.store.lease(owner.key, wait_seconds=None) as lease:
        case = services.store.load(owner)
        if case and all(it.key != checked.key for it in entries(case.history, Checked)):
            case.history.append(checked)
            services.store.save(case, lease)
    services.queues.reconcile(Event(subject=owner))
