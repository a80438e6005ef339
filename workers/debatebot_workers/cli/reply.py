"""`debatebot reply`."""

from pathlib import Path
from typing import Annotated

import typer

from debatebot_workers.cli.debate import AsJson


def reply(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A record saved by `debatebot debate --save`.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help='The reply, such as "agree all except C2: reason".')],
    as_json: AsJson = False,
) -> None:
    """Apply a reply to a saved record.

    Exits with 0 if the gate is open, 1 if it is shut, and 2 if the reply or the file wasn't understood.
    """
    from debatebot_workers.cli.local_reply import reply_to_file

    raise typer.Exit(reply_to_file(record, text, as_json))
