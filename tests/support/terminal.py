"""The command line, run in this process, in an empty folder, with only the variables that a test gives."""

import io
import sys
from dataclasses import dataclass
from functools import cache

import pytest
import typer.main

from debatebot import settings
from debatebot.settings import Environment
from debatebot_workers.cli import main

# A real process does these once: reads every command's signature, and compares every variable with our settings.
_get_command, _meant = cache(typer.main.get_command), cache(settings._meant)


@dataclass
class Result:
    code: int
    out: str
    err: str


class Keyboard(io.BytesIO):
    def isatty(self):
        return True


class Terminal:
    def __init__(self, folder, monkeypatch, capsys):
        self.folder, self._monkeypatch, self._capsys = folder, monkeypatch, capsys
        monkeypatch.setattr(typer.main, "get_command", _get_command)
        monkeypatch.setattr(settings, "_meant", _meant)
        monkeypatch.chdir(folder)
        for name in Environment.model_fields:
            monkeypatch.delenv(name.upper(), raising=False)
        self.export(DEBATEBOT_DATA_DIR=str(folder / "data"))

    def export(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)

    def run(self, *arguments, stdin="", typed=False):
        self._monkeypatch.setattr(sys, "argv", ["debatebot", *map(str, arguments)])
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper((Keyboard if typed else io.BytesIO)(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *self._capsys.readouterr())
