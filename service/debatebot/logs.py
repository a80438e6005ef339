"""Logging to stderr, with secrets taken out."""

import logging

from debatebot.core.redaction import redact


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for ours in ("debatebot", "debatebot_workers"):
        logging.getLogger(ours).setLevel(logging.INFO)
