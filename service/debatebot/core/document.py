"""Reports as structure rather than Markdown.

Every string here is plain text. Only the renderers write markup, so nothing a model or a person says can become any.
"""

from typing import Annotated, Literal

from pydantic import Field

from debatebot.core.base import Frozen


class Heading(Frozen):
    kind: Literal["heading"] = "heading"
    text: str


class Paragraph(Frozen):
    kind: Literal["paragraph"] = "paragraph"
    text: str
    label: str = ""  # a bold lead-in


class Quote(Frozen):
    kind: Literal["quote"] = "quote"
    text: str
    source: str = ""
    url: str | None = None


class Bullets(Frozen):
    kind: Literal["bullets"] = "bullets"
    items: tuple[str, ...]
    numbered: bool = False


class Table(Frozen):
    kind: Literal["table"] = "table"
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Listing(Frozen):
    """Text shown exactly as it is."""

    kind: Literal["listing"] = "listing"
    text: str


Block = Annotated[Heading | Paragraph | Quote | Bullets | Table | Listing, Field(discriminator="kind")]


class Section(Frozen):
    title: str
    blocks: tuple[Block, ...]
