"""`export`, `import`, `forget` and `prune`."""

import typer

commands = typer.Typer()
