"""`debatebot init`. Every step looks before it writes, so a second run finishes or repairs what the first began."""

import typer

from debatebot.core.base import DebatebotError
from debatebot.settings import ENV_FILE, file_variables, misspellings
from debatebot.trackers.registry import webhooks
from debatebot_workers.onboarding.init import basics, github, linear
from debatebot_workers.onboarding.init.app_page import pending_state
from debatebot_workers.onboarding.init.interview import Flags, Interview

__all__ = ["Flags", "run_init"]

_NEXT = """
Done. Next:
  1. debatebot up
  2. debatebot doctor, in a second terminal
  3. Label an issue needs-debate, or comment /debate"""


def run_init(flags: Flags, interactive: bool) -> bool:
    """Returns True if nothing is left to do."""
    interview = Interview(flags, interactive)
    for warning in misspellings(interview.variables):
        interview.say("note", warning)
    uses_linear, github_sign_in = _choose_trackers(interview)
    basics.write_files(interview)
    with interview.step("Model"):
        basics.choose_model(interview)
    with interview.step("Public address"):
        basics.choose_address(interview, uses_linear, github_sign_in != "none")
    if uses_linear:
        with interview.step("Linear"):
            linear.set_up(interview)
    if uses_linear or github_sign_in == "token" or flags.repo:
        with interview.step("Code"):
            basics.choose_repository(interview)
    if github_sign_in != "none":
        with interview.step("GitHub"):
            (github.set_up_app if github_sign_in == "app" else github.set_up_token)(interview)
    return _conclude(interview)


def _choose_trackers(interview: Interview) -> tuple[bool, str]:
    """Goes by the flags, then by what is set up already. Once any tracker has a webhook, it no longer asks."""
    flags, settings = interview.flags, interview.settings
    uses_linear = settings.has_linear if flags.linear is None else flags.linear
    sign_in = flags.github or _github_sign_in(interview, has_other=uses_linear or interview.interactive)
    is_named = flags.linear or flags.github in ("app", "token")
    if not (is_named or settings.linear_webhook_secret or settings.github_webhook_secret):
        if flags.linear is None and not uses_linear:
            uses_linear = interview.confirm("Debate Linear issues?")
        if (
            not flags.github
            and sign_in == "none"
            and interview.confirm("Debate on GitHub, or read private code there?")
        ):
            sign_in = "app"
    if not uses_linear and sign_in == "none":
        raise DebatebotError("Choose a tracker: --linear, --github app or --github token.")
    return uses_linear, sign_in


def _github_sign_in(interview: Interview, has_other: bool) -> str:
    """A GITHUB_TOKEN that only the shell has is often meant for something else, so it is the last choice."""
    flags, settings = interview.flags, interview.settings
    if settings.is_github_app or flags.github_redirect or flags.org or pending_state():
        return "app"
    is_meant = settings.github_webhook_secret or "GITHUB_TOKEN" in file_variables(ENV_FILE) or not has_other
    return "token" if settings.github_token and is_meant else "none"


def _conclude(interview: Interview) -> bool:
    if not interview.left_to_do:
        try:
            webhooks(interview.settings)
        except DebatebotError as error:
            typer.echo()
            interview.to_do(str(error))
    unfinished = "\nWhat is done is saved. See to each TO DO above, then run `debatebot init` again."
    typer.echo(unfinished if interview.left_to_do else _NEXT)
    if not (interview.left_to_do or interview.settings.github_webhook_secret):
        typer.echo("To add GitHub, run `debatebot init --github app`.")
    return not interview.left_to_do
