"""Putting untrusted text into a prompt: fenced, and within the room there is."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from debatebot.core.base import digest
from debatebot.core.evidence import Exhibit

_BYTES_PER_TOKEN = 3  # on the safe side for code and prose; there is no tokenizer that fits every model
_CUT = "\n[The rest is left out for lack of room.]"


def count_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN)


def fence(title: str, text: str) -> str:
    """The tag is named after a hash of the text, so the text can't hold its own closing tag."""
    tag = f"untrusted-{digest(title, text)[:12]}"
    while tag in text or tag in title:  # a short hash can be found by search
        tag = f"untrusted-{digest(tag, text)[:12]}"
    return f"<{tag} title={json.dumps(title, ensure_ascii=False)}>\n{text}\n</{tag}>"


@dataclass(frozen=True)
class Fitted:
    text: str
    dropped: int
    shortened: tuple[str, ...]


def fit(exhibits: Sequence[Exhibit], room: int) -> Fitted:
    """Essential exhibits share the room fairly; the others follow, in order, while they fit."""
    costs = [count_tokens(fence(exhibit.title, exhibit.text)) + 1 for exhibit in exhibits]
    kept: dict[int, str] = {}
    shortened = []
    essential = sorted((n for n, exhibit in enumerate(exhibits) if exhibit.essential), key=costs.__getitem__)
    for place, n in enumerate(essential):
        share = room // (len(essential) - place)
        kept[n] = exhibits[n].text
        if costs[n] > share:
            kept[n] = _shorten(exhibits[n], share)
            shortened.append(exhibits[n].title)
        room -= min(costs[n], share)
    for n, exhibit in enumerate(exhibits):
        if n not in kept and costs[n] <= room:
            kept[n] = exhibit.text
            room -= costs[n]
    text = "\n\n".join(fence(exhibits[n].title, kept[n]) for n in sorted(kept))
    return Fitted(text, len(exhibits) - len(kept), tuple(shortened))


def _shorten(exhibit: Exhibit, tokens: int) -> str:
    size = max(0, tokens - count_tokens(fence(exhibit.title, _CUT)) - 1) * _BYTES_PER_TOKEN
    return exhibit.text.encode(errors="replace")[:size].decode(errors="ignore") + _CUT
