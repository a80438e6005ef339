"""One run of `init`: what it was told, what it may ask, and what it has saved."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import typer

from debatebot.core.base import DebatebotError
from debatebot.settings import ENV_FILE, Settings, file_variables, parse_variables, read_variables
from debatebot.trackers.base import TrackerUnavailable
from debatebot_workers.onboarding.init.env_file import update_env_file
from debatebot_workers.onboarding.output import heading, say, secrets_of

T = TypeVar("T")


@dataclass(frozen=True)
class Flags:
    """A field is None if its flag wasn't given."""

    url: str | None
    linear: bool | None
    github: str | None
    repo: str | None
    org: str | None
    github_host: str | None
    adr_pull_requests: bool | None
    github_redirect: str | None


class Interview:
    """Each value is saved as soon as it is known, so that a run that stops loses nothing."""

    def __init__(self, flags: Flags, interactive: bool) -> None:
        self.flags = flags
        self.interactive = interactive
        self.left_to_do = 0
        self.variables = read_variables()
        self.settings = parse_variables(self.variables)
        self.former_url = file_variables(ENV_FILE).get("DEBATEBOT_PUBLIC_URL")
        self.is_rerun = bool(self.former_url)

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """A step that fails becomes a to-do, and the run goes on."""
        heading(title)
        try:
            yield
        except DebatebotError as error:
            self.to_do(str(error))

    def say(self, mark: str, text: str) -> None:
        say(mark, text, secrets_of(self.settings))

    def to_do(self, text: str) -> None:
        self.left_to_do += 1
        self.say("TO DO", text)

    def ask(self, question: str, default: str | None = None, hidden: bool = False) -> str:
        if not self.interactive:
            return default or ""
        answer = typer.prompt(question, default=default, hide_input=hidden, show_default=bool(default))
        return str(answer).strip()

    def ask_until(self, question: str, accept: Callable[[str], T], default: str | None = None, **how: bool) -> T:
        """Asks again for as long as `accept` raises an error that another answer could avoid."""
        while True:
            try:
                return accept(self.ask(question, default, **how))
            except DebatebotError as error:
                if isinstance(error, TrackerUnavailable) or not self.interactive:
                    raise
                self.say("FAIL", str(error))

    def confirm(self, question: str) -> bool:
        return self.interactive and typer.confirm(question)

    def save(self, **values: str) -> None:
        self.settings = parse_variables(self.variables | values)
        update_env_file(ENV_FILE, values)
        self.variables |= values
        for name, value in values.items():
            if os.environ.get(name, "").strip() not in ("", value):
                self.say("note", f"{name} is also set in your shell, and wins over .env. Run `unset {name}`.")

    def keep(self, *names: str) -> None:
        """Copies these variables from the environment into `.env`, if it lacks them, so that they outlast the shell."""
        saved = file_variables(ENV_FILE)
        if unsaved := {name: self.variables[name] for name in names if name in self.variables and name not in saved}:
            self.save(**unsaved)

    def secret(self, name: str, offered: str | None = None) -> str:
        """Saves and returns the variable's value. If it has none, it gets `offered`, or else a random one."""
        if name not in self.variables:
            self.save(**{name: offered or secrets.token_urlsafe(32)})
        self.keep(name)
        return self.variables[name]

    def sign_in(self, name: str, how_to_get: str, whoami: Callable[[Settings], str]) -> None:
        """Keeps a credential only once the tracker has accepted it."""

        def accept(value: str) -> None:
            who = whoami(parse_variables(self.variables | {name: value}))
            self.save(**{name: value})
            self.say("ok", f"Signed in as {who}.")

        if name in self.variables:
            try:
                self.say("ok", f"Signed in as {whoami(self.settings)}.")
                return self.keep(name)
            except DebatebotError as error:
                if isinstance(error, TrackerUnavailable) or not self.interactive:
                    raise
                self.say("FAIL", str(error))
        if not self.interactive:
            raise DebatebotError(f"Set {name}. {how_to_get}")
        self.say("", how_to_get)
        return self.ask_until(f"{name} (hidden)", accept, hidden=True)
