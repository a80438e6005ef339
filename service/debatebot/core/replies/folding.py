"""One spelling for what keyboards and editors spell in many ways."""

import re

DOUBTFUL_EMOJI = "👎"

_INVISIBLE = re.compile(
    "[\x01-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
    "|(?<![^\x00-\x7f])[\u200c\u200d]++|[\u200c\u200d](?![^\x00-\x7f])"  # elsewhere they join emoji and scripts
)
_ALIKE = {
    "'": "‘’‚‛ʼ′",
    '"': "“”„‟«»″「」",
    "-": "‐‑‒–—―−",
    ",": "、",
    ".": "。",
    "?": "¿؟❓❔⁉‽⁇⁈",
    DOUBTFUL_EMOJI: "❌❎✖✗✘🚫⛔🛑🤔🙄🤷😕🙅✋⚠⏳⌛⏸🙃🤡😬🤨🧐😒😡😠🤦🚧💩🤥🆖",
}
_FOLDS = {ord(char): plain for plain, chars in _ALIKE.items() for char in chars}
_FOLDS |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width forms
_TYPED_EMOJI = re.compile(r"(?<!\w):[a-z0-9_+-]{1,40}:(?!\w)|(?<!\S)(?:[:;]-?[()/DP]|[+-]1|<3)(?![^\s.,!])")
_TYPED_DOUBT = re.compile(
    r"-1|:x:|[(/]|down|no_|stop|think|roll_eyes|shrug|confused|question|warning|hourglass|clown|grimac|facepalm"
    r"|eyebrow|unamused|cross_mark|negative|construction|raised_hand"
)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def fold(text: str) -> str:
    """The text to match against. It keeps its length, so that a match can be cut out of the text as typed."""
    return _TYPED_EMOJI.sub(_as_emoji, text.translate(_FOLDS))


def _as_emoji(typed: re.Match[str]) -> str:
    return (DOUBTFUL_EMOJI if _TYPED_DOUBT.search(typed[0]) else "👍") * len(typed[0])
