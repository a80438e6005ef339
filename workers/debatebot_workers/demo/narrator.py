"""What the demo prints, and what it asks."""

import contextlib
import re
import sys

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

_FOLD = re.compile(
    r"^(?:\+\+\+ (?P<plus>[^\n]+)\n.*?\n\+\+\+|<details><summary>(?P<html>[^\n]+)</summary>\n.*?\n</details>)$",
    re.MULTILINE | re.DOTALL,
)


class Narrator:
    def __init__(self) -> None:
        self.is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._console = Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 120)

    def say(self, text: str, style: str = "") -> None:
        self._console.print(Text(text, style), soft_wrap=True)

    def step(self, text: str) -> None:
        self.say(f"\n{text}", "bold")

    def comment(self, markdown: str, unfold: bool = False) -> None:
        """Shows a comment as a tracker would, with each fold closed unless `unfold` is set."""
        shown = _FOLD.sub(_opened if unfold else lambda fold: f"▸ {fold['plus'] or fold['html']}", markdown)
        self._console.print(Panel(Markdown(shown), title="debatebot", title_align="left", border_style="dim"))

    def linger(self, text: str) -> None:
        """Keeps the service up for someone who wants to look around."""
        if self.is_interactive:
            self.say(f"\n{text}")
            self.pause("end the demo")

    def pause(self, then: str = "go on") -> None:
        if self.is_interactive:
            with contextlib.suppress(EOFError):
                input(f"Press Enter to {then}. ")

    def ask_reply(self, suggestion: str) -> str | None:
        """None when the user has had enough."""
        if not self.is_interactive:
            self.step(f"You reply: {suggestion}")
            return suggestion
        self.step(f"Type a reply, or press Enter for: {suggestion}")
        self.say("(`more` opens the folds, and `quit` ends the demo.)", "dim")
        try:
            typed = input("> ").strip()
        except EOFError:
            return None
        return None if typed == "quit" else typed or suggestion


def _opened(fold: re.Match[str]) -> str:
    return "\n".join([f"## {fold['plus'] or fold['html']}", *fold[0].split("\n")[1:-1]])
