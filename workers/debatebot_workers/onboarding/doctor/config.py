"""Finds the mistakes in the settings that don't stop them from loading."""

from collections.abc import Mapping
from functools import partial

from debatebot.config import Route
from debatebot.core.policy import Policy
from debatebot.core.toml import BadConfig
from debatebot.settings import ENV_FILE, Settings, file_variables, misspellings
from debatebot.trackers.registry import webhooks
from debatebot_workers.jobs.policies import operator_voices, settings_on
from debatebot_workers.onboarding.doctor.findings import Finding, Findings, fail, faults_of, nearest, ok, warn
from debatebot_workers.protocols.council.seats import EVERY_SEAT
from debatebot_workers.protocols.moderated.cast import REVIEWERS
from debatebot_workers.protocols.panel.voices import INVESTIGATOR, PANEL, seat
from debatebot_workers.protocols.perspectives.voices import NAMES
from debatebot_workers.protocols.registry import PROTOCOLS, check_options

_HELPERS = (
    "framer",
    "grader",
    "matcher",
    "merger",
    "moderator",
    "promises",
    "replies",
    "reviser",
    "scout",
    "synthesizer",
    "verifier",
)
VOICES = frozenset(
    {INVESTIGATOR, *_HELPERS, *REVIEWERS, *NAMES, *(it.key for it in PANEL), *(it.key for it in EVERY_SEAT)}
)


def check_variables(variables: Mapping[str, str], settings: Settings) -> Findings:
    yield from map(warn, misspellings(variables))
    for name, value in file_variables(ENV_FILE).items():
        if name.lower() in Settings.model_fields and variables[name] != value:
            yield warn(
                f"{name} in {ENV_FILE} is overridden by your shell's.", f"Run `unset {name}`, unless you mean it."
            )
    if ENV_FILE.is_file() and ENV_FILE.stat().st_mode & 0o077:
        yield warn(f"Other users can read {ENV_FILE}.", f"Run `chmod 600 {ENV_FILE}`.")
    try:
        webhooks(settings)
        yield ok("Each tracker has its sign-in and its webhook secret.")
    except BadConfig as error:
        yield fail(str(error), "`debatebot init` sets these up.")


def check_config(settings: Settings) -> Findings:
    name = settings.debatebot_config.name if settings.debatebot_config else "The default config"
    found = [
        *check_policy(settings.config.policy, name),
        *faults_of(lambda: seat(operator_voices(settings)), f"{name}: policy.voices"),
        *(finding for route in settings.config.routes for finding in _check_route(route, settings, name)),
        *_check_model_voices(settings, name),
    ]
    yield from found or [ok(f"{name} is valid.")]
    if settings.has_github and "on_change" not in settings.config.policy.model_fields_set:
        text = "Nobody reviews what is pushed to a pull request after its debate."
        yield Finding("note", text, 'To review each push, at a cost, set `on_change = "review"` under [policy].')
    if settings.has_linear and "hold_sub_issues" not in settings.config.policy.model_fields_set:
        text = "Sub-issues can be started while their parent is blocked."
        yield Finding("note", text, "To hold them, set `hold_sub_issues = true` under [policy].")


def check_policy(policy: Policy, name: str) -> Findings:
    """Yields only what is wrong."""
    places = {f"policy.options.{it}": it for it in policy.options} | {"policy.protocol": policy.protocol}
    for place, protocol in places.items():
        if protocol not in PROTOCOLS:
            near = nearest(protocol, PROTOCOLS)
            hint = f"Did you mean {near}?" if near else f"Choose from: {', '.join(PROTOCOLS)}."
            yield fail(f"{name}: {place}: there is no protocol called {protocol}. {hint}")
    for protocol in policy.options.keys() & PROTOCOLS.keys():
        yield from faults_of(partial(check_options, protocol, policy.options[protocol]), name)


def _check_route(route: Route, settings: Settings, file: str) -> Findings:
    name, most = f"{file}, the route of {route.name}", settings.config.limits.day_dollars
    if route.policy:
        yield from check_policy(route.policy, name)
    if route.policy and route.policy.voices:
        yield from faults_of(lambda: seat(operator_voices(settings_on(route, settings))), f"{name}: policy.voices")
    if route.day_dollars and route.day_dollars > most:
        yield warn(f"{name}: day_dollars is above the installation's ${most:,.2f}, which still applies.")


def _check_model_voices(settings: Settings, name: str) -> Findings:
    known = VOICES.union(*(policy.voices for policy in settings.config.policies))
    for voice in sorted(settings.config.models.voices.keys() - known):
        text = f"{name}: models.voices.{voice} names no voice."
        if near := nearest(voice, known):
            yield fail(f"{text} Did you mean {near}?")
        else:
            yield warn(text, f"Unless a repository's policy adds it, choose from: {', '.join(sorted(known))}.")
