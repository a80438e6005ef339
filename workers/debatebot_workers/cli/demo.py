"""`debatebot demo`."""

from typing import Annotated

import typer


def demo(
    github: Annotated[bool, typer.Option("--github", help="On a pull request, not a Linear issue.")] = False,
) -> None:
    """Watch a whole debate, and open its gate. Needs no account."""
    from debatebot_workers.demo.story import run_demo

    run_demo(github)
