"""A reply to a record in a file."""

import getpass
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import typer

from debatebot.core.commands import Command, Keyword, Skip, Unclear
from debatebot.core.comments import answers
from debatebot.core.history import Replied
from debatebot.core.markdown import printable
from debatebot.core.record_file import RecordFile
from debatebot.core.redaction import redact
from debatebot.core.replies import parse_reply
from debatebot.core.rulings import Refused, RowCommand, is_talk, rule
from debatebot.core.subject import IssueLink, Person
from debatebot.files import read_text, write_text
from debatebot_workers.cli.terminal import show, write


def reply_to_file(path: Path, text: str, as_json: bool) -> int:
    """Returns the exit code."""
    saved = RecordFile.from_json(read_text(path), str(path))
    now, text = datetime.now(UTC), redact(text.encode(errors="replace").decode())
    reply = Replied(at=now, written_at=now, comment_id=f"reply-{len(saved.history)}", by=_user(), text=text)
    try:
        commands = _commands(reply, saved)
        # There is no tracker to ask whether an issue exists.
        rulings = rule(commands, reply, saved.record, saved.history, lambda reference: IssueLink(name=reference))
    except Refused as refusal:
        typer.echo(f"Nothing was recorded. {printable(str(refusal))}", err=True)
        if as_json:
            write(saved.to_json())
        return 2
    skip = next((command.reason for command in commands if isinstance(command, Skip)), None)
    if rulings or skip:
        saved = replace(saved, history=(*saved.history, reply.model_copy(update={"rulings": rulings, "skip": skip})))
        write_text(path, saved.to_json())
    if as_json:
        write(saved.to_json())
    elif Keyword.HELP in commands:
        show(answers.HELP)
    else:
        show(answers.standing_after(rulings, saved.gate, saved.history))
    return int(saved.gate.is_shut)


def _commands(reply: Replied, saved: RecordFile) -> Sequence[Command]:
    commands = parse_reply(reply.text)
    if isinstance(commands, Unclear):
        raise Refused(commands.cause)
    if is_talk(commands, reply, saved.history):
        raise Refused("There is no command in that. Try `agree all`, `override C1: reason` or `/debate help`.")
    if not all(isinstance(it, RowCommand | Skip) or it in (Keyword.HELP, Keyword.STATUS) for it in commands):
        raise Refused("That command works only on a tracker. To debate again, run `debatebot debate`.")
    return commands


def _user() -> Person:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "terminal"
    return Person(id=name, name=name)
