"""The five perspectives, and how their points are cited."""

import re
from typing import NamedTuple

NAMES = {
    "dreamer": "Dreamer",
    "realist": "Realist",
    "philosopher": "Philosopher",
    "devils_advocate": "Devil's Advocate",
    "silencer": "Silencer",
}
HANDLES = {voice: f"{voice.title().replace('_', '')}Voice" for voice in NAMES}

# As we write it, "DreamerVoice point 2", and as models do: "the Devil's Advocate's point #3".
CITATION = re.compile(
    r"\b(dreamer|realist|philosopher|devil['’]?s[ _-]?advocate|silencer)(?: ?voice)?(?:['’]s|,)? point #?(\d{1,4})\b",
    re.IGNORECASE,
)


class Ref(NamedTuple):
    """Names a point, which may not exist."""

    voice: str
    number: int

    @classmethod
    def of(cls, citation: re.Match[str]) -> "Ref":
        name = citation[1].casefold()
        return cls(name if name in NAMES else "devils_advocate", int(citation[2]))

    def __str__(self) -> str:
        return f"{HANDLES[self.voice]} point {self.number}"
