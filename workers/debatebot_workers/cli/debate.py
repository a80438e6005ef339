"""`debatebot debate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the record as JSON.")]


def debate(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The text to debate, or - for standard input.")],
    repo: Annotated[str | None, typer.Option(metavar="DIR", help="Its code: a folder, git URL or owner/name.")] = None,
    protocol: Annotated[
        str | None, typer.Option(metavar="NAME", help="panel, moderated, council or perspectives.  [default: panel]")
    ] = None,
    style: Annotated[
        Literal["terse", "balanced", "detailed", "educational"] | None,
        typer.Option(case_sensitive=False, help="How much to explain.  [default: balanced]"),
    ] = None,
    piece: Annotated[
        str | None, typer.Option(metavar="KIND", help="moderated: the kind of text, such as essay.")
    ] = None,
    reviewers: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="moderated: who reviews it, such as reader,mom,sorkin.")
    ] = None,
    answer: Annotated[str, typer.Option(metavar="TEXT", help="council: the answer to its clarifying question.")] = "",
    approve: Annotated[
        bool, typer.Option("--approve", help="council: if resolved, write the ADR into --repo.")
    ] = False,
    save: Annotated[Path | None, typer.Option(metavar="RECORD", help="Save the record, to reply to later.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Save the report as Markdown, in this file or folder.")
    ] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only price the debate. Calls no model.")] = False,
    as_json: AsJson = False,
) -> None:
    """Debate a file in the terminal. Needs a model, but no Redis and no tracker.

    Exits with 0 if the debate completed, 1 if it failed, 2 for bad input, and 3 if a question needs --answer.
    """
    from debatebot_workers.cli.local_debate import Outputs, debate_file

    options = {name: value for name, value in {"piece": piece, "reviewers": reviewers}.items() if value is not None}
    outputs = Outputs(save=save, report=report, approve=approve, estimate=estimate, as_json=as_json)
    debate_file(file, repo, protocol, style, options, answer, outputs)
