"""A debate with no queue and no tracker."""

import asyncio
import os
import shlex
import time
from pathlib import Path
from uuid import uuid4

import typer

from debatebot.core.base import DebatebotError
from debatebot.core.comments.answers import duration
from debatebot.core.comments.record_comment import record_comments
from debatebot.core.evidence import Repository
from debatebot.core.markdown import PLAIN
from debatebot.core.record import Record, Style
from debatebot.core.record_file import RecordFile
from debatebot.files import write_text
from debatebot.settings import Settings, load_settings
from debatebot_workers.cli.subjects import read_subject
from debatebot_workers.cli.terminal import show, write
from debatebot_workers.engine import Engine
from debatebot_workers.jobs.pipeline import Order, cleaned, hold_debate
from debatebot_workers.models import check_models, open_models
from debatebot_workers.protocols.brief import DebateFailed
from debatebot_workers.protocols.registry import find_protocol
from debatebot_workers.scan import parse_repository


def debate_file(
    file: str, repo: str | None, protocol: str | None, style: str | None, save: Path | None, as_json: bool
) -> None:
    settings, original = load_settings(), read_subject(file)
    policy = settings.config.policy
    policy = policy.model_copy(update={"style": Style(style or policy.style)})
    subject, notes = cleaned(original)
    order = Order(
        debate_id=uuid4().hex[:12],
        subject=subject,
        revision=original.revision,
        protocol=protocol or policy.protocol,
        policy=policy,
        notes=notes,
    )
    find_protocol(order.protocol)
    check_models(settings)
    if save:
        _check_writable(save, Path(file))
    try:
        record = asyncio.run(_debate(order, [parse_repository(repo)] if repo else [], settings))
    except DebateFailed as error:
        typer.echo(f"debatebot: The debate failed. {error}", err=True)
        raise typer.Exit(1) from error
    _deliver(RecordFile.of(record, policy), save, as_json)


def _check_writable(save: Path, subject: Path) -> None:
    """Found out now, rather than after the debate has been paid for."""
    if save.resolve() == subject.resolve():
        raise DebatebotError(f"Saving to {save} would overwrite the text that is debated. Choose another name.")
    if save.is_dir() or not os.access(save.resolve().parent, os.W_OK):
        raise DebatebotError(f"Can't save to {save}: it must name a file in a folder that exists and can be written.")


async def _debate(order: Order, repositories: list[Repository], settings: Settings) -> Record:
    began = time.monotonic()

    def progress(step: str) -> None:
        typer.echo(f"[{duration(time.monotonic() - began)}] {step}", err=True)

    async with open_models(settings) as models:
        return await hold_debate(order, repositories, Engine(models, on_progress=progress), settings)


def _deliver(result: RecordFile, save: Path | None, as_json: bool) -> None:
    try:
        if save:
            write_text(save, result.to_json())
    finally:  # the result is shown even if the disk is full
        if as_json:
            write(result.to_json())
        else:
            show(record_comments(result.record, result.history, result.policy, PLAIN)[0])
    if save and result.gate.is_shut:
        typer.echo(f'Saved. Decide with: debatebot reply {shlex.quote(str(save))} "agree all"', err=True)
