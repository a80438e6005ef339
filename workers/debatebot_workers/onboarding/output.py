"""Prints lines, without the secrets or control characters that a tracker's or a model's words may hold."""

import shutil
import sys
import textwrap
from collections.abc import Iterable

import typer
from pydantic import SecretStr

from debatebot.core.markdown import printable
from debatebot.core.redaction import redact
from debatebot.settings import Settings

_COLOURS = {"ok": "green", "note": "yellow", "NEXT": "cyan", "warn": "yellow", "FAIL": "red", "TO DO": "red"}
_MARGIN = 7
_SHORTEST_SECRET = 8  # a placeholder such as "none" would blot out ordinary words


def secrets_of(settings: Settings) -> list[str]:
    return [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]


def say(mark: str, text: str, secrets: Iterable[str] = ()) -> None:
    for secret in secrets:
        text = text.replace(secret, "[redacted]") if len(secret) >= _SHORTEST_SECRET else text
    encoding = sys.stdout.encoding or "utf-8"
    text = printable(redact(text)).encode(encoding, "replace").decode(encoding)
    lines = [part for line in text.split("\n") for part in _wrapped(line)]
    typer.echo(typer.style(mark.ljust(_MARGIN), fg=_COLOURS.get(mark)) + f"\n{' ' * _MARGIN}".join(lines))


def heading(title: str) -> None:
    typer.secho(f"\n{title}", bold=True)


def _wrapped(line: str) -> list[str]:
    """Never breaks a URL, so that it can be copied."""
    if not sys.stdout.isatty():
        return [line]
    width = max(30, min(shutil.get_terminal_size().columns, 110) - _MARGIN)
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
