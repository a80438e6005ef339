"""`debatebot doctor`. It changes nothing on a tracker, and goes on after a failure."""

from collections import Counter
from collections.abc import Iterable, Iterator

import typer

from debatebot.core.base import DebatebotError
from debatebot.settings import Settings, parse_variables, read_variables, with_config
from debatebot_workers.onboarding.doctor import code, config, github, linear, models, service
from debatebot_workers.onboarding.doctor.findings import Finding, attempt, fail, warn
from debatebot_workers.onboarding.output import heading, say, secrets_of

_Section = tuple[str, Iterable[Finding]]


def run_doctor() -> bool:
    """Returns True if no check failed."""
    try:
        variables = read_variables()
        settings = parse_variables(variables)
    except DebatebotError as error:
        # If the broken variable is an address, going on without it would send a key to the default one.
        broken = fail(str(error), "Correct it. The checks that need settings can't run until then.")
        return _report([("Settings", [broken]), ("Code", code.check_git())], [])
    return _report(_sections(variables, settings), secrets_of(settings))


def _sections(variables: dict[str, str], settings: Settings) -> Iterator[_Section]:
    try:
        settings = with_config(settings)
        of_config: Iterable[Finding] = config.check_config(settings)
    except DebatebotError as error:
        of_config = [fail(str(error)), warn("The checks below use the default config.")]
    yield "Settings", (*config.check_variables(variables, settings), *of_config)
    yield "Service", service.check_service(settings)
    yield "Models", models.check_each_model(settings)
    if settings.has_linear:
        yield "Linear", linear.check_linear(settings)
    if settings.has_github:
        yield "GitHub", github.check_github(settings)
    yield "Code", code.check_code(settings)


def _report(sections: Iterable[_Section], secrets: list[str]) -> bool:
    marks: Counter[str] = Counter()
    for title, findings in sections:
        heading(title)
        for finding in _whatever_happens(findings):
            marks[finding.mark] += 1
            say(finding.mark, finding.text + (finding.fix and f"\nFix: {finding.fix}"), secrets)
    typer.echo(f"\n{marks['ok']} ok, {marks['warn']} to look at, {marks['FAIL']} failed.")
    return not marks["FAIL"]


def _whatever_happens(findings: Iterable[Finding]) -> Iterator[Finding]:
    try:
        yield from attempt(findings)
    except Exception as error:  # noqa: BLE001  (the other sections are still worth having)
        yield fail(f"This check broke off ({type(error).__name__}: {error}).", "Please report this as a bug.")
