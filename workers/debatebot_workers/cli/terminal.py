"""Showing Markdown to a person, or handing it to a pipe."""

import sys


def show(markdown: str) -> None:
    if not sys.stdout.isatty():
        write(markdown + "\n")
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(markdown))


def write(text: str) -> None:
    """As UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()
