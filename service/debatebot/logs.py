"""Logging to stderr: a JSON object a line, or plain text for a terminal. Secrets are taken out."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import SecretStr, ValidationError
from rq import get_current_job

from debatebot.core.base import DebatebotError
from debatebot.core.redaction import redact
from debatebot.core.subject import SubjectRef
from debatebot.settings import Settings, load_settings

_SHORTEST_SECRET = 6  # a placeholder such as "none" would blot out ordinary words


def start_logging(settings: Settings | None = None) -> None:
    """Reads the settings if it is given none, to learn which values to hide."""
    with suppress(DebatebotError):  # the caller reads them next, and reports the fault
        settings = settings or load_settings()
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormatter(settings or Settings(), as_json=not sys.stderr.isatty()))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    for ours in ("debatebot", "debatebot_workers"):
        logging.getLogger(ours).setLevel(logging.INFO)


class LogFormatter(logging.Formatter):
    def __init__(self, settings: Settings, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = sorted({it for it in _secrets(settings) if len(it) >= _SHORTEST_SECRET}, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, context = self._hide(super().format(record)), _context(record)
        if self._as_json:
            lead = {"time": at, "level": record.levelname.lower(), "logger": record.name, "message": message}
            return json.dumps(lead | context)
        return " ".join([at, record.levelname, *(f"{name}={value}" for name, value in context.items()), message])

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return redact(text)


def _secrets(settings: Settings) -> Iterator[str]:
    for _, value in settings:
        if isinstance(value, SecretStr):
            secret = value.get_secret_value()
            yield from secret.replace("\\n", "\n").splitlines()  # by line, as a repr() writes a key's breaks as \n
            with suppress(ValueError):
                url = urlsplit(secret)
                yield from (url.password or "", unquote(url.password or ""), *parse_qs(url.query).get("password", []))


def _context(record: logging.LogRecord) -> dict[str, str]:
    """What a line is about: the running job's subject and debate, or a `subject` passed in `extra`."""
    if job := get_current_job():
        function, arguments = job.func_name or "", job.args
    else:  # RQ reports a failure after the job has ended, and passes these along
        function, arguments = getattr(record, "func", ""), getattr(record, "arguments", ())
    context = {"subject": str(record.subject)} if hasattr(record, "subject") else {}
    if function and arguments and isinstance(first := arguments[0], dict):
        with suppress(ValidationError):
            context["subject"] = SubjectRef.model_validate(first.get("subject", first)).key
    if function:
        context["job"] = function.rpartition(".")[2]
    if context.get("job") == "debate":
        context["debate_id"] = arguments[1]
    return context
