"""A file, or standard input, as something to debate."""

import os
import sys
from pathlib import Path

from debatebot.core.base import DebatebotError
from debatebot.core.subject import Subject, SubjectRef
from debatebot.files import decode, read_text
from debatebot_workers.scan import clean

_LONGEST_TITLE = 200


def read_subject(path: str) -> Subject:
    """The title is the first line. The description is the whole text, so that quotes of that line are found too."""
    name = "stdin" if path == "-" else os.fsencode(Path(path).name).decode(errors="replace")
    text = decode(sys.stdin.buffer.read(), name) if path == "-" else read_text(Path(path))
    if not text.strip():
        raise DebatebotError(f"{name} is empty, so there is nothing to debate.")
    if not (visible := clean(text).text.strip()):
        raise DebatebotError(f"All of {name} is hidden, so there is nothing to debate. Is a <!-- comment left open?")
    ref = SubjectRef(tracker="file", id=name)
    return Subject(ref=ref, kind="file", name=name, title=_title(visible) or name, description=text.strip())


def _title(text: str) -> str:
    body = text.strip()
    if body.startswith("---\n"):  # front matter
        body = body.partition("\n---\n")[2] or body
    lines = (" ".join(line.strip().lstrip("#").split()) for line in body.splitlines())
    return next((line for line in lines if line), "")[:_LONGEST_TITLE]
