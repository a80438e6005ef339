"""The commands that work from a debate's record: `reply`, `ask`, `brief`, `revise` and `mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from debatebot_workers.cli import terminal
from debatebot_workers.cli.debate import AsJson

commands = typer.Typer()

SavedRecord = Annotated[Path, typer.Argument(metavar="RECORD", help="A record saved by `debatebot debate --save`.")]


@commands.command(context_settings={"ignore_unknown_options": True})  # a reply may begin with "- "
def reply(
    record: SavedRecord,
    text: Annotated[str, typer.Argument(metavar="TEXT", help='The reply, such as "agree all except C2: reason".')],
    as_json: AsJson = False,
) -> None:
    """Apply a reply to a saved record.

    Exits with 0 if the gate is open, 1 if it is shut, and 2 if the reply or the file wasn't understood.
    """
    from debatebot_workers.cli.local_reply import reply_to_file

    raise typer.Exit(reply_to_file(record, text, as_json))


@commands.command(context_settings={"ignore_unknown_options": True})
def ask(
    record: SavedRecord,
    text: Annotated[str, typer.Argument(metavar="TEXT", help='The question, such as "Why is C2 critical?".')],
    repo: Annotated[
        str | None, typer.Option(metavar="DIR", help="The code that was debated.  [default: this folder, if it is]")
    ] = None,
    subject: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The text that was debated, or its ENG-42, owner/repo#12 or URL."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Ask about a saved record. The reviewer who raised the row answers, and the record isn't changed.

    Exits with 0 if it was answered, 1 if the model failed, and 2 for bad input.
    """
    from debatebot_workers.cli.local_question import ask_about_file

    ask_about_file(record, text, repo, subject, as_json)


@commands.command()
def brief(
    record: Annotated[
        str, typer.Argument(metavar="RECORD", help="A saved record, or the server's ENG-42, owner/repo#12 or URL.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the brief as JSON.")] = False,
) -> None:
    """Print what was agreed, set aside, deferred and left open. Calls no model."""
    from debatebot.core.comments.brief import brief_markdown
    from debatebot_workers.cli.dossiers import find_dossier

    found = find_dossier(record).brief
    if as_json:
        terminal.write(found.model_dump_json(indent=2) + "\n")
    else:
        terminal.show(brief_markdown(found))


@commands.command()
def revise(
    record: SavedRecord,
    subject: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The file to revise.  [default: the debated one, here or beside RECORD]"),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Write the diff that was last printed, or else a new one.")
    ] = False,
) -> None:
    """Print a diff that works the decisions into the debated file.

    Exits with 0 if there is a diff or nothing to revise, 1 if the model failed, and 2 for bad input.
    """
    from debatebot_workers.cli.local_revision import revise_file

    revise_file(record, subject, write)


@commands.command()
def mcp(
    repo: Annotated[
        Path, typer.Option(metavar="DIR", exists=True, file_okay=False, help="The project that the agent works on.")
    ] = Path(),
) -> None:
    """Serve a coding agent over stdio: briefs, reviews of its own work, and answers. It can't decide a row."""
    from debatebot.core.base import DebatebotError

    if find_spec("mcp") is None:
        raise DebatebotError('This needs the mcp extra. In a clone of debatebot, run: pip install ".[mcp]"')
    from debatebot_workers.cli.mcp_server import serve

    serve(repo)
