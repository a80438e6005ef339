"""A file, or standard input, as something to debate."""

import sys
from pathlib import Path

from debatebot.core.base import DebatebotError
from debatebot.core.subject import Subject, SubjectRef
from debatebot.files import decode, read_text

_LONGEST_TITLE = 200


def read_subject(path: str) -> Subject:
    """The title is the first line. The description is the whole text, so that quotes of that line are found too."""
    name = "stdin" if path == "-" else Path(path).name
    text = decode(sys.stdin.buffer.read(), name) if path == "-" else read_text(Path(path))
    if not text.strip():
        raise DebatebotError(f"{name} is empty, so there is nothing to debate.")
    ref = SubjectRef(tracker="file", id=name)
    return Subject(ref=ref, kind="file", name=name, title=_title(text) or name, description=text.strip())


def _title(text: str) -> str:
    body = text.strip()
    if body.startswith("---\n"):  # front matter
        body = body.partition("\n---\n")[2] or body
    lines = (" ".join(line.strip().lstrip("#").split()) for line in body.splitlines())
    return next((line for line in lines if line and not line.startswith("<!--")), "")[:_LONGEST_TITLE]
