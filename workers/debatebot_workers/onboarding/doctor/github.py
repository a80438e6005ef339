"""Checks our sign-in to GitHub, its permissions, its webhook and each repository that it serves."""

from collections.abc import Generator, Iterable
from contextlib import closing

from debatebot.core.policy import POLICY_FILE, repository_policy
from debatebot.settings import Settings
from debatebot.trackers.github import admin
from debatebot.trackers.github.admin import AppAdmin, Installation, Registration
from debatebot.trackers.github.setup import EVENTS, lacking
from debatebot.trackers.github.signin import NotInstalled
from debatebot.trackers.github.webhook import is_served
from debatebot.trackers.host import CodeHost
from debatebot.trackers.registry import Clients
from debatebot_workers.onboarding import manual_steps
from debatebot_workers.onboarding.connections import (
    app_admin,
    default_github_repository,
    token_api,
    token_login,
    webhook_url,
)
from debatebot_workers.onboarding.doctor.config import check_policy
from debatebot_workers.onboarding.doctor.findings import Finding, Findings, attempt, fail, faults_of, ok, warn
from debatebot_workers.protocols.panel.voices import seat
from debatebot_workers.scan import ScanError

_MOST_REPOSITORIES = 30  # each takes a few calls


def check_github(settings: Settings) -> Findings:
    reachable = yield from _check_app(settings) if settings.is_github_app else _check_token(settings)
    patterns = settings.config.github.repositories
    named = [pattern for pattern in patterns if "*" not in pattern]
    served = list({name.lower(): name for name in (*named, *reachable) if is_served(name, patterns)}.values())
    with closing(Clients(settings)) as clients:
        for name in served[:_MOST_REPOSITORIES]:
            if clients.host:
                yield from attempt(_check_repository(name, clients.host, settings), name)
    if served[_MOST_REPOSITORIES:]:
        yield warn(f"Only the first {_MOST_REPOSITORIES} repositories were checked.")
    elif not served and not settings.is_github_app:
        fix = "List yours in the config, under [github] repositories."
        yield warn("No repository is named, so the token's permissions weren't checked.", fix)


def _check_token(settings: Settings) -> Generator[Finding, None, list[str]]:
    yield ok(f"Signed in with a token, as {token_login(settings)}.")
    try:
        return list(filter(None, [default_github_repository(settings)]))
    except ScanError:  # the Code section reports it
        return []


def _check_app(settings: Settings) -> Generator[Finding, None, list[str]]:
    """Returns the repositories that it is installed on."""
    with app_admin(settings) as app:
        registration = app.registration()
        yield ok(f"Signed in as the App {registration.name}.")
        yield from _check_registration(registration)
        yield from attempt(_check_app_webhook(app, settings))
        installations = app.installations()
        if not installations:
            yield fail("The App is not installed anywhere.", f"Open {registration.install_url}")
        yield from _check_installations(installations, registration)
        return [name for it in installations if not it.suspended_at for name in app.repositories(it)]


def _check_registration(registration: Registration) -> Findings:
    fix = "Add them in the App's settings, under Permissions & events."
    if permissions := lacking(registration.permissions):
        yield fail(f"The App lacks these permissions: {', '.join(permissions)}.", fix)
    else:
        may = "may" if registration.permissions["contents"] == "write" else "may not"
        yield ok(f"It has the permissions that it needs. It {may} open pull requests with ADRs.")
    if events := [event for event in EVENTS if event not in registration.events]:
        yield fail(f"The App isn't sent these events: {', '.join(events)}.", fix)


def _check_app_webhook(app: AppAdmin, settings: Settings) -> Findings:
    url, wanted = app.webhook_url(), webhook_url(settings, "github")
    if not url:
        yield fail("The App's webhook is off.", "In its settings, under Webhook, tick Active. Run `debatebot init`.")
    elif url == wanted or (not wanted and url.endswith("/webhooks/github")):
        yield ok(f"Its webhook goes to {url}")
    else:
        yield fail(f"The App's webhook points at {url}", "Run `debatebot init`, which points it here.")


def _check_installations(installations: Iterable[Installation], registration: Registration) -> Findings:
    for it in installations:
        owner = it.account.login if it.account else f"installation {it.id}"
        if it.suspended_at:
            yield fail(f"The App is suspended on {owner}.", f"Unsuspend it at {it.html_url}")
        elif unaccepted := [each for each in lacking(it.permissions) if each not in lacking(registration.permissions)]:
            yield fail(f"{owner} hasn't accepted {', '.join(unaccepted)}.", f"Accept the request at {it.html_url}")


def _check_repository(name: str, host: CodeHost, settings: Settings) -> Findings:
    try:
        text = host.read_file(name, POLICY_FILE)
    except NotInstalled as error:
        yield fail(str(error), "Add it in the App's installation, or take it out of [github] repositories.")
        return
    if not settings.is_github_app:
        yield from attempt(_check_token_on(name, settings), name)
    if text is None:
        yield ok(f"{name} is served, under the config's policy.")
    else:
        faults = list(_check_own_policy(name, text, host, settings))
        yield from faults or [ok(f"{name} is served, under its {POLICY_FILE}.")]


def _check_own_policy(name: str, text: str, host: CodeHost, settings: Settings) -> Findings:
    config = settings.config
    operator, file = config.on(config.route_of_repository(name)).policy, f"{name}: {POLICY_FILE}"
    policy = repository_policy(text, POLICY_FILE, operator)
    inherited = list(check_policy(operator, file))
    yield from (finding for finding in check_policy(policy, file) if finding not in inherited)
    if policy.voices == operator.voices:
        return
    texts = {voice: host.read_file(name, path) or "" for voice, path in policy.voices.items()}
    for voice in (voice for voice, text in texts.items() if not text):
        yield fail(
            f"{file} names {policy.voices[voice]}, which is missing or empty.", "Commit it to the default branch."
        )
    yield from faults_of(lambda: seat({voice: text for voice, text in texts.items() if text}), file)


def _check_token_on(name: str, settings: Settings) -> Findings:
    with token_api(settings) as api:
        if forbidden := admin.forbidden_writes(api, name):
            yield fail(f"On {name}, the token lacks {', '.join(forbidden)}.", "Add them in the token's settings.")
        url = webhook_url(settings, "github")
        hooks = admin.webhooks_at(api, name, url) if url else None
    if hooks is not None and not any(hook.is_sound for hook in hooks):
        text = f"{name} has no active webhook that sends us our events. An organisation's would serve as well."
        yield warn(text, manual_steps.github_webhook(settings, name))
