"""`init` and `doctor`."""

import sys
from typing import Annotated, Literal

import typer
from typer import Option

commands = typer.Typer()


@commands.command()
def init(
    url: Annotated[str | None, Option(help="The public HTTPS address that forwards to debatebot.")] = None,
    linear: Annotated[bool | None, Option(help="Set up Linear.")] = None,
    github: Annotated[Literal["app", "token", "none"] | None, Option(help="How to sign in to GitHub.")] = None,
    repo: Annotated[str | None, Option(help="The default repository: owner/name, a git URL or a folder.")] = None,
    org: Annotated[str | None, Option(help="The organisation that is to own the GitHub App.")] = None,
    github_host: Annotated[str | None, Option(help="The host of your GitHub Enterprise.")] = None,
    adr_pull_requests: Annotated[
        bool | None, Option(help="Let the GitHub App push, so that it can propose decision records.")
    ] = None,
    github_redirect: Annotated[
        str | None, Option(metavar="ADDRESS", help="Finish making the App, from the address that GitHub sent you to.")
    ] = None,
    no_input: Annotated[bool, Option("--no-input", help="Ask nothing, as when there is no terminal.")] = False,
) -> None:
    """Set up this folder, Linear and GitHub. Safe to run again.

    Keys come from prompts, the environment or .env, and never from flags. Exits with 1 if something is left to do.
    """
    from debatebot_workers.onboarding.init import Flags, run_init

    flags = Flags(url, linear, github, repo, org, github_host, adr_pull_requests, github_redirect)
    has_terminal = sys.stdin is not None and sys.stdin.isatty()
    raise typer.Exit(0 if run_init(flags, interactive=has_terminal and not no_input) else 1)


@commands.command()
def doctor() -> None:
    """Check the whole installation, and say how to fix it.

    Asks each model one very small question. Exits with 1 if a check failed.
    """
    from debatebot_workers.onboarding.doctor import run_doctor

    raise typer.Exit(0 if run_doctor() else 1)
