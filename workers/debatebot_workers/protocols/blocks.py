"""Small pieces that reports are made of. Each gives no block when it has nothing to say."""

from collections.abc import Iterable, Mapping, Sequence

from debatebot.core.document import Block, Bullets, Heading, Paragraph, Quote, Section, Table
from debatebot.core.evidence import Evidence

_CELL = 220  # room for a reason of the length that the voices are asked for


def table(header: Sequence[str], rows: Iterable[Sequence[str]], cell: int = _CELL) -> list[Block]:
    cells = tuple(tuple(short(text, cell) for text in row) for row in rows)
    return [Table(header=tuple(header), rows=cells)] if cells else []


def bullets(items: Iterable[str], *, numbered: bool = False) -> list[Block]:
    listed = tuple(items)
    return [Bullets(items=listed, numbered=numbered)] if listed else []


def paragraphs(texts: Mapping[str, str]) -> list[Block]:
    """By their labels."""
    return [Paragraph(label=label, text=text) for label, text in texts.items() if text]


def headed(heading: str, blocks: Sequence[Block]) -> list[Block]:
    return [Heading(text=heading), *blocks] if blocks else []


def quotes(evidence: Iterable[Evidence]) -> list[Block]:
    return [
        Quote(text=it.quote, source=it.place if it.verified else f"unverified: not found in {it.place}", url=it.url)
        for it in evidence
    ]


def titled(contents: Mapping[str, Sequence[Block]]) -> tuple[Section, ...]:
    return tuple(Section(title=title, blocks=tuple(blocks)) for title, blocks in contents.items() if blocks)


def short(text: str, most: int = _CELL) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1].rsplit(" ", 1)[0] + "…"


def sentences(*texts: str) -> str:
    return " ".join(text if text.rstrip('”"').endswith(tuple(".!?…")) else f"{text}." for text in texts if text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
