"""Reports as structure rather than Markdown.

Every string here is plain text. Only the renderers write markup, so a model's or a person's words can't add any.
"""

from collections.abc import Iterable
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
    is_diff: bool = False


Block = Annotated[Heading | Paragraph | Quote | Bullets | Table | Listing, Field(discriminator="kind")]


class Section(Frozen):
    title: str
    blocks: tuple[Block, ...]


def texts_of(blocks: Iterable[Block]) -> set[str]:
    """The texts in these blocks, so that others can avoid repeating them."""
    texts = set()
    for block in blocks:
        if isinstance(block, Paragraph | Quote):
            texts.add(block.text)
        elif isinstance(block, Bullets):
            texts.add(" ".join(block.items))
        elif isinstance(block, Table):
            texts.update(cell for row in block.rows for cell in row)
    return texts - {""}
