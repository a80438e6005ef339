"""A reply to a record in a file."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import typer

from debatebot.core.commands import Command, Decide, Decision, Keyword, Skip, Unclear
from debatebot.core.comments import answers
from debatebot.core.history import Replied, Ruling
from debatebot.core.markdown import PLAIN, printable
from debatebot.core.record import Record
from debatebot.core.record_file import RecordFile
from debatebot.core.redaction import redact
from debatebot.core.replies import parse_reply
from debatebot.core.rulings import Refused, RowCommand, is_talk, issues_named, rule
from debatebot.core.subject import IssueLink, Person
from debatebot.files import read_text, write_text
from debatebot_workers.cli.terminal import show, write
from debatebot_workers.protocols.offer import EmptyDestination

_KEYWORDS = (Keyword.HELP, Keyword.STATUS, Keyword.APPROVE)


@dataclass(frozen=True)
class AppliedReply:
    saved: RecordFile  # with the reply in it, if that decided anything
    commands: Sequence[Command]
    rulings: tuple[Ruling, ...]


def reply_to_file(path: Path, text: str, as_json: bool) -> int:
    """Returns the exit code."""
    before = RecordFile.from_json(read_text(path), str(path))
    try:
        applied = apply_reply(before, text)
    except Refused as refusal:
        typer.echo(f"Nothing was recorded. {printable(str(refusal))}", err=True)
        if as_json:
            write(before.to_json())
        return 2
    saved = applied.saved
    to_copy = _approve(saved.record, applied.rulings) if Keyword.APPROVE in applied.commands else []
    if saved is not before:
        write_text(path, saved.to_json())
    if as_json:
        write(saved.to_json())
    elif Keyword.HELP in applied.commands:
        show(answers.HELP)
    else:
        show("\n\n".join([*to_copy, answers.standing_after(applied.rulings, saved.gate, saved.history)]))
    return int(saved.gate.is_shut)


def apply_reply(saved: RecordFile, text: str) -> AppliedReply:
    """Raises Refused."""
    now, text = datetime.now(UTC), redact(text.encode(errors="replace").decode())
    reply = Replied(at=now, written_at=now, comment_id=f"reply-{len(saved.history)}", by=local_user(), text=text)
    commands = _commands(reply, saved)
    spelled_out = [_agreement(saved.record) if command is Keyword.APPROVE else command for command in commands]
    # There is no tracker to ask whether an issue exists.
    issues = {name: IssueLink(name=name) for name in issues_named(commands, reply, saved.history)}
    rulings = rule(spelled_out, reply, saved.record, saved.history, issues)
    skip = next((command.reason for command in commands if isinstance(command, Skip)), None)
    if rulings or skip:
        saved = replace(saved, history=(*saved.history, reply.model_copy(update={"rulings": rulings, "skip": skip})))
    return AppliedReply(saved, commands, rulings)


def _agreement(record: Record) -> Decide:
    from debatebot_workers.protocols.registry import find_offer  # other replies needn't wait for the protocols to load

    return Decide(Decision.AGREED, (find_offer(record).row,))


def _approve(record: Record, rulings: Sequence[Ruling]) -> list[str]:
    """Writes the files if this is the repository that was debated. Otherwise returns them, as Markdown."""
    from debatebot_workers.cli.local_approval import is_debated_folder, write_files
    from debatebot_workers.protocols.registry import find_offer

    offer = find_offer(record)
    if Ruling(row=offer.row, decision=Decision.AGREED) not in rulings:
        return []
    if is_debated_folder(Path.cwd(), record):
        write_files(offer, Path())
        return []
    advice = f"Run this in the folder of {record.pins[0].repository}" if record.pins else "Debate with --repo"
    typer.echo(printable(f"No file was written. {advice} to have the files numbered and written."), err=True)
    return list(offer.draft(EmptyDestination()).as_comments(PLAIN))


def _commands(reply: Replied, saved: RecordFile) -> Sequence[Command]:
    commands = parse_reply(reply.text)
    if isinstance(commands, Unclear):
        raise Refused(commands.cause)
    if is_talk(commands, reply, saved.history):
        raise Refused("There is no command in that. Try `agree all`, `override C1: reason` or `/debate help`.")
    if Keyword.ACCEPT in commands:
        raise Refused("Work can be filed only on a tracker. The report lists it.")
    if any(it in commands for it in (Keyword.BRIEF, Keyword.REVISE, Keyword.APPLY)):
        raise Refused("For a saved record, run `debatebot brief RECORD` or `debatebot revise RECORD [--write]`.")
    if not all(isinstance(it, RowCommand | Skip) or it in _KEYWORDS for it in commands):
        raise Refused("That command works only on a tracker. To debate again, run `debatebot debate`.")
    return commands


def local_user() -> Person:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "terminal"
    return Person(id=name, name=name)
