import subprocess
import sys

import pytest

from debatebot.core.base import DebatebotError
from debatebot_workers.engine import Tier
from debatebot_workers.models import check_models, is_configured
from tests.support.adapters import KEY, claude_at, compatible_at, pick, settings_with


def tiers(settings):
    return [pick(settings, tier=tier).name for tier in Tier]


def test_an_anthropic_key_alone_gives_three_claude_tiers(stand_in):
    assert tiers(claude_at(stand_in.url)) == ["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"]


def test_a_server_address_alone_gives_its_one_model_to_every_tier(stand_in):
    assert tiers(settings_with(openai_base_url=f"{stand_in.url}/v1")) == ["stand-in"] * 3


def test_several_served_models_are_named_and_one_setting_chooses_among_them(stand_in):
    stand_in.models = ["small", "large"]
    with pytest.raises(DebatebotError, match=r'large, small.*standard = "openai:large"'):
        pick(compatible_at(stand_in.url))
    assert tiers(compatible_at(stand_in.url, standard="openai:large")) == ["large"] * 3


def test_a_panel_can_mix_providers_and_tiers(stand_in):
    voices = {"security": "deep", "ux": "openai:qwen3:8b"}
    settings = claude_at(stand_in.url, voices=voices).model_copy(update={"openai_base_url": f"{stand_in.url}/v1"})
    names = [pick(settings, voice).name for voice in ("security", "ux", "performance")]
    assert names == ["claude-opus-5-6", "qwen3:8b", "claude-sonnet-5-6"]


@pytest.mark.parametrize(
    ("models", "environment", "advice"),
    [
        ({}, {}, "No model is configured. Set ANTHROPIC_API_KEY .* OPENAI_BASE_URL"),
        ({"deep": "claude-opus-5-6"}, {"openai_base_url": "http://127.0.0.1:9"}, "models.deep .* ANTHROPIC_API_KEY"),
        ({"voices": {"ux": "openai:x"}}, {"anthropic_api_key": KEY}, "models.voices.ux .* OPENAI_BASE_URL"),
        ({"standard": "llama3"}, {"anthropic_api_key": KEY}, '"openai:llama3"'),
        ({"voices": {"ux": "deeep"}}, {"anthropic_api_key": KEY}, "fast, standard, deep"),
        ({}, {"anthropic_api_key": f"“{KEY}”"}, "ANTHROPIC_API_KEY holds a character"),
    ],
)
def test_wrong_settings_say_what_to_set(models, environment, advice):
    with pytest.raises(DebatebotError, match=advice):
        check_models(settings_with(models, **environment))


def test_a_model_counts_as_configured_once_one_is_asked_for():
    assert not is_configured(settings_with())
    assert is_configured(settings_with(anthropic_api_key=KEY))
    assert is_configured(settings_with({"deep": "claude-opus-5-6"}))


def test_anthropic_is_imported_only_to_use_claude():
    script = """
import sys
import debatebot_workers.sandbox.model
from debatebot.settings import Settings
from debatebot_workers.models import check_models, preload
check_models(Settings(anthropic_api_key="key"))
preload(Settings())
preload(Settings(openai_base_url="http://127.0.0.1:9/v1"))
print("httpx2" in sys.modules, "anthropic" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True False\n"
