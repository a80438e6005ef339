"""Takes secrets out of text before it reaches a model, a comment, a log or the store."""

import re

_TOKENS = re.compile(r"\b(?:sk-ant-|lin_(?:api|oauth|wh)_|gh[pousr]_|github_pat_)[\w-]{16,}|\bAKIA[0-9A-Z]{16}\b")


def redact(text: str) -> str:
    """Keeps the number of lines, and keeps JSON valid."""
    return _TOKENS.sub("[redacted]", text)
