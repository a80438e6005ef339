"""Changing some variables in `.env`, and nothing else in it."""

import re
from collections.abc import Mapping
from pathlib import Path

from debatebot.files import write_text
from debatebot.settings import env_lines

_HEADER = "# debatebot's settings. This file holds secrets: keep it out of version control.\n"
_PLAIN = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_ASSIGNMENT = re.compile(
    r"""(?P<name>[^=]*=)(?:[ \t]*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|.*?)(?P<rest>(?:[ \t]+\#[^\n]*)?\s*)""",
    re.DOTALL,
)


def update_env_file(path: Path, values: Mapping[str, str]) -> None:
    """A variable that is there is changed in place, and a new one is added at the end."""
    lines = env_lines(path)
    places = {line.key.upper(): number for number, line in enumerate(lines) if line.key}  # the last one counts
    texts = [line.original.string for line in lines] or [_HEADER]
    texts[-1] = texts[-1].removesuffix("\n") + "\n"
    for name, value in values.items():
        if name not in places:
            texts.append(f"{name}={_quoted(value)}\n")
        elif lines[places[name]].value != value:
            texts[places[name]] = _reassigned(texts[places[name]], value)
    write_text(path, "".join(texts), private=True)


def _reassigned(line: str, value: str) -> str:
    parts = _ASSIGNMENT.fullmatch(line)
    return parts["name"] + _quoted(value) + parts["rest"] if parts else line


def _quoted(value: str) -> str:
    """Keeps the value on one line. Prefers single quotes, because Compose and shells expand $ inside double ones."""
    if _PLAIN.fullmatch(value):
        return value
    if not re.search(r"['\\\r\n]", value):
        return f"'{value}'"
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
    return '"' + "".join(escapes.get(character, character) for character in value) + '"'
