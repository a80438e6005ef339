"""`debatebot debate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the record as JSON.")]


def debate(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The text to debate, or - for standard input.")],
    repo: Annotated[str | None, typer.Option(metavar="DIR", help="Its code: a folder, git URL or owner/name.")] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help="How to debate.  [default: panel]")] = None,
    style: Annotated[
        Literal["terse", "balanced", "detailed", "educational"] | None,
        typer.Option(case_sensitive=False, help="How much to explain.  [default: balanced]"),
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="RECORD", help="Save the record, to reply to later.")] = None,
    as_json: AsJson = False,
) -> None:
    """Debate a file in the terminal. Needs a model, but no Redis and no tracker."""
    from debatebot_workers.cli.local_debate import debate_file

    debate_file(file, repo, protocol, style, save, as_json)
