"""Lays blocks out as Markdown, over as many comments as the tracker's limit takes."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from debatebot.core import markdown
from debatebot.core.document import Block, Bullets, Heading, Listing, Paragraph, Quote, Section, Table
from debatebot.core.markdown import Dialect, inline

_LONGEST_PIECE = 3000  # of Markdown; under the smallest limit that can be configured
_SLICE = 700  # of plain text; it stays a small enough piece however much escaping it needs
# Code comes first, so that a full stop within it is passed over.
_SENTENCE_END = re.compile(
    r"`[^`\n]+`|(?P<end>"
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"”’)]?(?=\s++[^a-z])|[。！？]"
    r"|(?=\n[^\S\n]*+(?:\n|```|[-*] |\d+\. )))"  # or where a paragraph, a listing or a list begins
)


@dataclass(frozen=True)
class Piece:
    """Markdown that is never split."""

    text: str
    head: str | None = None  # for a line of a table or a list, the header to repeat wherever that resumes
    fold: str | None = None  # the title of the fold that it is in


def section_pieces(section: Section) -> list[Piece]:
    title = " ".join(markdown.printable(section.title).replace("<", "").split())
    return [Piece(piece.text, piece.head, title) for piece in pieces(section.blocks)]


def pieces(blocks: Iterable[Block]) -> list[Piece]:
    return [piece for block in blocks for piece in _pieces(block) if piece.text]


def to_markdown(content: Iterable[Piece], dialect: Dialect) -> str:
    parts = []
    for title, folded in groupby(content, key=lambda piece: piece.fold):
        body = "\n\n".join(
            "\n".join([head, *(piece.text for piece in run)]) if head else "\n\n".join(piece.text for piece in run)
            for head, run in groupby(folded, key=lambda piece: piece.head)
        )
        parts.append(markdown.fold(title, body, dialect) if title else body)
    return "\n\n".join(parts)


def paginate(content: Sequence[Piece], footer: str, dialect: Dialect) -> list[str]:
    """Every page ends with the footer. A fold that fits on a page is kept in one."""
    room = dialect.limit - _size(footer) - 80 if dialect.limit else float("inf")
    pages: list[list[Piece]] = [[]]
    for title, run in groupby(content, key=lambda piece: piece.fold):
        group = list(run)
        whole = title is not None and _size(to_markdown(group, dialect)) <= room
        for unit in [group] if whole else [[piece] for piece in group]:
            if pages[-1] and _size(to_markdown(pages[-1] + unit, dialect)) > room:
                pages.append([])
            pages[-1] += unit
    first, *rest = (to_markdown(page, dialect) for page in pages)
    if not rest:
        return [f"{first}\n\n{footer}"]
    following = [f"**Continued: part {n} of {len(pages)}**\n\n{page}" for n, page in enumerate(rest, 2)]
    return [f"{page}\n\n{footer}" for page in (f"{first}\n\nMore follows in the next comment.", *following)]


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def opening(text: str, words: int = 0) -> str:
    """The first sentence, and as many more as keep it within `words`."""
    text = text.strip()
    first, *later = *(it.end() for it in _SENTENCE_END.finditer(text) if it["end"] is not None), len(text)
    return text[: max([first, *takewhile(lambda end: len(text[:end].split()) <= words, later)])].rstrip()


def visible_words(content: Sequence[Piece]) -> int:
    """With every fold closed."""
    titles = [title for title, _ in groupby(content, key=lambda piece: piece.fold) if title]
    text = " ".join([to_markdown((piece for piece in content if not piece.fold), markdown.PLAIN), *titles])
    return sum(any(map(str.isalnum, word)) for word in text.split())


def _size(text: str) -> int:
    """Trackers count in UTF-16 units at worst."""
    return len(text.encode("utf-16-le")) // 2


def _pieces(block: Block) -> Iterator[Piece]:
    match block:
        case Heading():
            yield Piece(f"### {inline(clip(block.text, _SLICE))}")
        case Paragraph():
            label = f"**{inline(clip(block.label, 200).strip())}:** " if inline(block.label) else ""
            for n, text in enumerate(_lines(block.text)):
                yield Piece(text if n else label + text)
        case Quote():
            source = f" ({markdown.link(clip(block.source, 200), block.url)})" if block.source else ""
            *leading, final = _lines(block.text) or [""]
            yield from (Piece(f"> {text}") for text in (*leading, final + source) if text)
        case Bullets():
            yield from _list(block)
        case Table():
            yield from _table(block)
        case Listing():
            yield from _listing(block)


def _lines(text: str) -> list[str]:
    """The text as one escaped paragraph, or as several if it is very long."""
    line = inline(text)
    if _size(line) <= _LONGEST_PIECE - 2 * _SLICE:
        return [line] if line else []
    return [inline(part) for part in textwrap.wrap(text, _SLICE, break_on_hyphens=False)]


def _list(block: Bullets) -> Iterator[Piece]:
    items = [
        f"{f'{n}.' if block.numbered else '-'} {line}" for n, item in enumerate(block.items, 1) for line in _lines(item)
    ]
    whole = "\n".join(items)
    yield from map(Piece, [whole] if _size(whole) <= _LONGEST_PIECE else items)


def _table(block: Table) -> Iterator[Piece]:
    head = markdown.table_head(block.header)
    for row in block.rows:
        line = markdown.table_line([inline(cell) for cell in row])
        if _size(line) <= _LONGEST_PIECE:
            yield Piece(line, head)
        else:  # too long for any table to be readable
            yield from pieces(Paragraph(label=title, text=cell) for title, cell in zip(block.header, row, strict=False))


def _listing(block: Listing) -> Iterator[Piece]:
    """Each part of a diff's long line keeps its sign."""

    def shown(text: str) -> str:
        fence, _, rest = markdown.listing(text).partition("\n")
        return f"{fence}{'diff' * block.is_diff}\n{rest}"

    sign, whole = int(block.is_diff), block.text.splitlines()
    lines = [it[:sign] + it[n : n + _SLICE] for it in whole for n in range(sign, max(len(it), sign + 1), _SLICE)]
    run: list[str] = []
    for line in lines:
        if run and _size(shown("\n".join([*run, line]))) > _LONGEST_PIECE:
            yield Piece(shown("\n".join(run)))
            run = []
        run.append(line)
    if run:
        yield Piece(shown("\n".join(run)))
