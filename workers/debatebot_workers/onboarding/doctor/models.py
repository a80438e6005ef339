"""Has each model call a tool and answer in a reviewer's schema, through the adapter that a debate would use."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from debatebot.config import ModelsConfig
from debatebot.core.base import DebatebotError
from debatebot.settings import Settings
from debatebot_workers.engine.answers import Unreadable, read
from debatebot_workers.engine.model import Completion, Model, Request, Tier, ToolsRefused
from debatebot_workers.engine.tools import Tool, run_call
from debatebot_workers.models import check_models, open_models
from debatebot_workers.models.choice import OPENAI, choose
from debatebot_workers.models.openai_compatible import served_window
from debatebot_workers.models.prices import Tokens, dollars
from debatebot_workers.onboarding.doctor.findings import Finding, Findings, fail, ok, warn
from debatebot_workers.protocols.panel.answers import review_schema
from debatebot_workers.protocols.panel.voices import PANEL

_SECONDS = 300  # a local server may have to load its model, and then reads a few words a second


class _Path(BaseModel):
    path: str


_READ_FILE = Tool("read_file", "Reads a file.", _Path, lambda _: "1: Nothing is wrong here.")
_ANSWER = "Approve, in as few words as the schema allows, and leave every list empty."
_PLAIN = Request("This is a test of your connection.", "", _ANSWER, review_schema(len(PANEL)), answer_tokens=600)
_LOOKING = replace(_PLAIN, prompt="Before you answer, call read_file once, on README.md.", tools=(_READ_FILE,))


def check_each_model(settings: Settings) -> Findings:
    check_models(settings)
    choice = choose(settings)
    if settings.debatebot_cloud and settings.anthropic_api_key:
        yield Finding("note", "ANTHROPIC_API_KEY isn't used: with DEBATEBOT_CLOUD, nothing is sent to Anthropic's API.")

    async def try_all() -> list[list[Finding]]:
        return await asyncio.gather(*(_try(name, settings) for name in sorted(choice.names)))

    for findings in asyncio.run(try_all()):
        yield from findings


async def _try(name: str, settings: Settings) -> list[Finding]:
    try:
        async with asyncio.timeout(_SECONDS), open_models(_with_only(name, settings)) as models:
            model = models.pick("", Tier.STANDARD)
            called, answer = await _converse(model)
            findings = [_about_the_answer(model, called, answer)]
            if settings.config.models.tools and not called:
                findings.append(_about_tools(model))
            if name.startswith(OPENAI):
                findings += _about_the_window(model, await served_window(settings, model.name), settings.config.models)
            elif settings.debatebot_cloud:
                findings += _about_the_cloud(model)
            return findings
    except DebatebotError as error:
        return [fail(f"{name.removesuffix(':')}: {error}")]
    except TimeoutError:
        return [fail(f"{name} didn't answer in {_SECONDS} s.", "Check its server, which may be busy with a debate.")]


async def _converse(model: Model) -> tuple[bool, Completion]:
    """Returns whether the model called the tool, and its answer."""
    request = _PLAIN
    with suppress(ToolsRefused):
        if model.takes_tools and (turn := await model.complete(_LOOKING, lambda: None)).calls:
            results = (run_call(call, _LOOKING.tools) for call in turn.calls)
            request = replace(_LOOKING, messages=(turn, *results, _ANSWER), must_answer=True)
    return request is not _PLAIN, await model.complete(request, lambda: None)


def _about_the_answer(model: Model, called: bool, answer: Completion) -> Finding:
    try:
        read(answer, _PLAIN.schema)
    except Unreadable as fault:
        advice = "If debates lose reviewers this way, name a stronger model under [models]."
        return warn(f"{model.name} responds, but its review was unusable: {fault}", advice)
    calls = " and calls tools" if called else ""
    return ok(f"{model.name} answers{calls}, in a window of {model.context_window:,} tokens.")


def _about_tools(model: Model) -> Finding:
    if model.takes_tools:
        return warn(
            f"{model.name} didn't call a tool when told to, so it may review without looking at the code.",
            "Name another model, or set models.tools = false to have the scan look for it.",
        )
    return warn(
        f"The server of {model.name} takes no tools, so reviewers see only the scan's excerpts.",
        "llama.cpp needs --jinja and a template with tools; vLLM, --enable-auto-tool-choice and --tool-call-parser.",
    )


def _about_the_cloud(model: Model) -> Findings:
    from debatebot_workers.models.claude import Claude  # slow to import, and of no use to a local model

    if isinstance(model, Claude) and not model.takes_format:
        text = f"{model.name} has no structured outputs, so it is only told the schema, and asked again if it strays."
        fix = "To get them, allow structured_outputs in the policy constraints/vertexai.allowedPartnerModelFeatures."
        yield Finding("note", text, fix if model.name.startswith("vertex:") else "")
    if dollars(model.name, Tokens()) is None:
        yield warn(f"{model.name} has no known price, so the caps on tokens hold it, and not those on dollars.")


def _about_the_window(model: Model, served: int | None, config: ModelsConfig) -> Findings:
    if served is None and not config.context_window:
        yield warn(f"The window of {model.name} is a guess: its server gives none.", "Set models.context_window.")
    elif served and served < model.context_window:
        yield fail(
            f"models.context_window is {model.context_window:,}, but {model.name} is served with {served:,} tokens.",
            "Lower the setting, or raise the server's: OLLAMA_CONTEXT_LENGTH, -c or --max-model-len.",
        )


def _with_only(name: str, settings: Settings) -> Settings:
    """Settings that name only this model, so that another that can't be opened doesn't stop its check."""
    given = settings.config.models
    only: dict[str, object] = {"voices": {}, "fallback": None, "effort": "low" if given.effort else None}
    models = given.model_copy(update=only | {tier.value: name for tier in Tier})
    return settings.model_copy(update={"config": settings.config.model_copy(update={"models": models})})
