"""Checks git, and fetches each repository that a Linear issue can be sent to, as its first debate would."""

import re
from contextlib import closing
from pathlib import Path

from debatebot.settings import Settings
from debatebot.trackers.github.signin import NotInstalled
from debatebot.trackers.registry import Clients
from debatebot_workers.jobs.orders import locate
from debatebot_workers.onboarding.doctor.findings import Findings, attempt, fail, ok, warn
from debatebot_workers.scan import ScanError, open_codebase
from debatebot_workers.scan.git import Git

_OLDEST_GIT = (2, 31)  # the first to take its settings from GIT_CONFIG_COUNT


def check_code(settings: Settings) -> Findings:
    yield from check_git()
    routes = settings.config.routes
    specs = {spec: f"Route {number}" for number, route in enumerate(routes, 1) for spec in route.repositories}
    if settings.debatebot_repo:
        specs[settings.debatebot_repo] = "DEBATEBOT_REPO"
    if not specs and settings.has_linear:
        yield warn("Linear issues are debated without their code.", "Set DEBATEBOT_REPO.")
    with closing(Clients(settings)) as clients:
        for spec, setting in specs.items():
            yield from attempt(_check_repository(spec, setting, clients, settings), setting)


def check_git() -> Findings:
    fix = "Install git {}.{} or later.".format(*_OLDEST_GIT)
    try:
        version = Git(Path()).run("version").decode().strip()
    except ScanError as error:
        yield fail(str(error), fix)
        return
    is_recent = tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_GIT
    yield ok(f"{version} is installed.") if is_recent else fail(f"{version} is too old.", fix)


def _check_repository(spec: str, setting: str, clients: Clients, settings: Settings) -> Findings:
    cache, limit = settings.clone_cache, settings.config.limits.clone_cache_mb
    try:
        repository = locate(spec, clients)
        with open_codebase([repository], cache, limit) as codebase:
            yield ok(f"{repository.name} can be read. Files: {len(codebase.paths()):,}.")
    except NotInstalled as error:
        yield fail(f"{setting}: {error}", "Correct its name, or add it in the App's installation.")
    except ScanError as error:
        fix = "Correct its name or, if it is private on GitHub, run `debatebot init --github app`."
        yield fail(f"{setting}: {error}", fix)
