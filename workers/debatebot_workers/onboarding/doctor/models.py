"""Asks each model one very small question, through the adapter that a debate would use."""

import asyncio

from pydantic import BaseModel

from debatebot.config import ModelsConfig
from debatebot.core.base import DebatebotError
from debatebot.settings import Settings
from debatebot_workers.engine.model import Request, Tier
from debatebot_workers.models import check_models, open_models
from debatebot_workers.models.choice import choose
from debatebot_workers.onboarding.doctor.findings import Finding, Findings, fail, ok

_SECONDS = 90  # a local server may have to load its model first


class Ready(BaseModel):
    ready: bool


_REQUEST = Request(
    system="Answer in JSON.", shared="", prompt="Say that you are ready.", schema=Ready, answer_tokens=16
)


def check_each_model(settings: Settings) -> Findings:
    check_models(settings)
    choice = choose(settings)

    async def ask_all() -> list[Finding]:
        names = sorted(choice.claude_models | choice.openai_models)
        return await asyncio.gather(*(_ask(name, settings) for name in names))

    yield from asyncio.run(ask_all())


async def _ask(name: str, settings: Settings) -> Finding:
    try:
        async with asyncio.timeout(_SECONDS), open_models(_with_only(name, settings)) as models:
            model = models.pick("", Tier.STANDARD)
            await model.complete(_REQUEST, lambda: None)
    except DebatebotError as error:
        return fail(f"{name.removesuffix(':')}: {error}")
    except TimeoutError:
        return fail(f"{name} didn't answer in {_SECONDS} s.", "Check its server, which may be busy with a debate.")
    return ok(f"{model.name} answers.")


def _with_only(name: str, settings: Settings) -> Settings:
    """So that one model's failure to open doesn't hide the others."""
    given = settings.config.models
    effort = "low" if given.effort else None
    models = ModelsConfig(fast=name, standard=name, deep=name, effort=effort, context_window=given.context_window)
    return settings.model_copy(update={"config": settings.config.model_copy(update={"models": models})})
