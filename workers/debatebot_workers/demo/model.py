"""The demo's model: the user's own if they have one, else sample answers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from debatebot.settings import Settings
from debatebot_workers.models import is_configured
from debatebot_workers.models.clouds import cloud_of
from debatebot_workers.sandbox.model import Call, HttpError, ModelStandIn, Reply, ToolCall
from debatebot_workers.sandbox.sample import sample_answer, sample_looks
from debatebot_workers.sandbox.sample.playback import sample_edits, sample_judgements

_SAMPLES = (
    "No model is configured, so the reviewers' answers are model-written SAMPLES, played through the real pipeline. "
    "Set ANTHROPIC_API_KEY or OPENAI_BASE_URL for a live debate."
)
_LIVE = "A model is configured, so this is a live debate, at that model's price and speed."
_SECONDS_TO_READ = 0.6  # each answer takes this long, so that a person can follow the steps


@dataclass(frozen=True)
class DemoModel:
    variables: dict[str, str]
    config: str
    notice: str


@contextmanager
def demo_model(settings: Settings, is_watched: bool = False) -> Iterator[DemoModel]:
    if is_configured(settings):
        yield DemoModel(_model_variables(settings), _models_table(settings), _LIVE)
        return
    with ModelStandIn(_play, seconds=_SECONDS_TO_READ if is_watched else 0) as stand_in:
        variables = {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": stand_in.url}
        tiers = "".join(f'{tier} = "sample-answers"\n' for tier in ("fast", "standard", "deep"))
        yield DemoModel(variables, f"[models]\n{tiers}", _SAMPLES)


def _play(call: Call) -> Reply:
    if call.schema_name == "SpecEdits":
        return sample_edits(call.prompt)
    if call.schema_name == "PromiseCheck":
        return sample_judgements(call.prompt, call.shared)
    try:
        if call.tools and (looks := sample_looks(call.prompt)[call.turns :]):
            return [ToolCall(**look) for look in looks[0]]
        return sample_answer(call.schema_name, call.prompt, has_diff="def export_orders" in call.shared)
    except KeyError:
        return HttpError(400, "The demo has sample answers only for the panel. Configure a model for the rest.")


def _model_variables(settings: Settings) -> dict[str, str]:
    names = [name.upper() for name, _ in settings if name.startswith(("anthropic_", "openai_"))]
    if cloud := cloud_of(settings):
        names += cloud.variables
    return {name: value for name in names if (value := settings.variable(name))}


def _models_table(settings: Settings) -> str:
    """Only the user's models: their policy and routes are about their own tracker."""
    models = settings.config.models.model_dump(exclude_none=True)
    tables = {"models.voices": models.pop("voices"), "models": models}
    return "".join(
        f"[{name}]\n" + "".join(f"{json.dumps(key)} = {json.dumps(value)}\n" for key, value in table.items())
        for name, table in reversed(tables.items())
    )
