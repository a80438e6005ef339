"""Which issues a pull request says that it is for."""

import re

_MOST = 20
_NAME = r"(?<![a-z0-9])[a-z][a-z0-9]{0,9}-[0-9]{1,9}(?![a-z0-9])"
_REFERENCE = rf"[\[(<*_`]*(?:https?://[^\s/]+/[^\s/]+/issue/)?({_NAME})[^\s,]*"
_CLOSING = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|complet(?:e[sd]?|ing)|implement(?:s|ed|ing)?)"
    rf"[*_:]*\s+(?:issues?\s+)?((?:{_REFERENCE}(?:,?\s+(?:and|&)\s+|,\s*|[ \t]+)?){{1,{_MOST}}})",
    re.IGNORECASE,
)


def named_issues(branch: str, title: str, description: str) -> list[str]:
    """Anywhere in the branch or the title, but in the description only after a closing keyword."""
    closed = (name for found in _CLOSING.finditer(description) for name in re.findall(_REFERENCE, found[1], re.I))
    names = [*re.findall(_NAME, f"{branch} {title}", re.IGNORECASE), *closed]
    return list(dict.fromkeys(name.upper() for name in names))[:_MOST]
