"""Making a text what its readers see, before a model reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from debatebot.core.base import DebatebotError
from debatebot.core.redaction import redact
from debatebot.core.subject import Subject

LONGEST_SUBJECT = 500_000  # characters: about as much as fits the window of a Claude model

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]+"
)
_ODD_LINE_END = re.compile("[\r\u2028\u2029]")  # ends a comment in some languages, though git sees one line
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]{0,20}[mK]")  # in pasted terminal output
_JOINERS = ("\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d")  # emoji, Persian and Indic scripts need one
_BLOCK_COMMENT = re.compile(r"<!--(?:-?>|.*?(?:-->|\Z))", re.DOTALL)
_LEAF_BLOCKS = ("html_block", "inline", "tr_open", "fence", "code_block")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_INLINE_MARK = re.compile(r"\\.|`+|<!--|<[A-Za-z][^<>]*>", re.DOTALL)


@dataclass(frozen=True)
class Cleaned:
    text: str
    notes: tuple[str, ...]  # plain text: what was taken out


def clean(text: str) -> Cleaned:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    uncommented = _without_comments(text)  # first, while the text is still what the tracker rendered
    visible = _INVISIBLE.sub(_needed, _COLOUR_CODE.sub("", uncommented))
    redacted = redact(visible)
    steps = (
        (text != uncommented, "Hidden HTML comments were removed from the text."),
        (uncommented != visible, "Invisible characters were removed from the text."),
        (visible != redacted, "Something that looks like a secret was redacted from the text."),
    )
    return Cleaned(redacted, tuple(note for happened, note in steps if happened))


def clean_subject(subject: Subject) -> tuple[Subject, tuple[str, ...]]:
    """The subject without hidden text and secrets, and notes on what was taken out."""
    if (size := len(subject.description)) > LONGEST_SUBJECT:
        raise DebatebotError(
            f"{subject.name} has {size:,} characters, and the most that can be debated is {LONGEST_SUBJECT:,}. "
            "Split it, or take out logs and data."
        )
    title, description = clean(subject.title), clean(subject.description)
    notes = tuple(dict.fromkeys((*title.notes, *description.notes)))
    return subject.model_copy(update={"title": title.text, "description": description.text}), notes


def as_shown(code: str) -> str:
    """A file for reviewers: without secrets, and with invisible characters spelt out, as they may be the defect."""
    visible = _INVISIBLE.sub(lambda run: _needed(run) or _spelt_out(run[0]), redact(code))
    return _ODD_LINE_END.sub(lambda end: _spelt_out(end[0]), visible)


def _spelt_out(characters: str) -> str:
    return "".join(it if it in "\f\ufeff" else f"<U+{ord(it):04X}>" for it in characters)


def _needed(run: re.Match[str]) -> str:
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    return run[0] if run[0] in _JOINERS and (not before.isascii() or after == "\u20e3") else ""


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    lines = text.split("\n")
    kept: list[str] = []
    done = 0
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text):
        if token.map and token.map[0] >= done and token.type in _LEAF_BLOCKS:
            start, stop = token.map
            block = "\n".join(lines[start:stop])
            if token.type == "html_block":
                block = _BLOCK_COMMENT.sub("", block)
            elif token.type == "inline":
                block = "".join(_visible_inline(block))
            elif token.type == "tr_open":  # a code span can't reach across cells
                block = "|".join("".join(_visible_inline(cell)) for cell in _CELL_BORDER.split(block))
            kept += [*(_BLOCK_COMMENT.sub("", line) for line in lines[done:start]), block]
            done = stop
    return "\n".join([*kept, *(_BLOCK_COMMENT.sub("", line) for line in lines[done:])])


def _visible_inline(block: str) -> Iterator[str]:
    """Whichever opens first wins: a comment hides backticks, and a code span shows a comment."""
    shown = position = 0
    last_end = block.rfind("-->")
    last_run = {run[0]: run.start() for run in re.finditer("`+", block)}
    while mark := _INLINE_MARK.search(block, position):
        position = mark.end()
        if mark[0] == "<!--" and last_end >= mark.start() + 2:
            yield block[shown : mark.start()]
            shown = position = block.index("-->", mark.start() + 2) + 3
        elif last_run.get(mark[0], -1) > mark.start():
            closing = re.compile(f"(?<!`){mark[0]}(?!`)").search(block, position)
            position = closing.end() if closing else position
    yield block[shown:]
