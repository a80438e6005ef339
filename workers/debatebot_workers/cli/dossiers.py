"""Finds what was decided about a subject: in a saved record, on the team's server, or in this machine's store."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from debatebot.core.base import DebatebotError
from debatebot.core.case import parse_stored
from debatebot.core.markdown import printable
from debatebot.core.record_file import RecordFile
from debatebot.files import read_text
from debatebot.operations.catalogue import Catalogue
from debatebot.operations.dossier import ROUTE, Dossier, look_up
from debatebot.settings import Settings
from debatebot_workers.cli.stored import open_store

_SECONDS = 60  # a server's first look reads every case


def is_file(name: str) -> bool:
    return os.path.isfile(name) or (name.lower().endswith(".json") and "://" not in name)  # noqa: PTH113 - never raises


def find_dossier(name: str, settings: Settings | None = None) -> Dossier:
    """A file of that name wins. Raises DebatebotError."""
    if not name.strip():
        raise DebatebotError("Name a saved record, or a subject such as ENG-42, owner/repo#12 or its URL.")
    if is_file(name):
        return Dossier.of_file(RecordFile.from_json(read_text(Path(name)), name))
    from debatebot_workers.cli.local_debate import settings_for_a_change  # a file needn't wait for this to load

    settings = settings or settings_for_a_change()
    if (url := settings.debatebot_public_url) and (token := settings.debatebot_web_token):
        return _from_server(name, url, token.get_secret_value())
    if not (settings.redis_url or (settings.debatebot_data_dir / "redis").is_dir()):
        raise DebatebotError(
            f"There is no file called {printable(name)}. To ask your team's server about it, set DEBATEBOT_PUBLIC_URL "
            "and DEBATEBOT_WEB_TOKEN."
        )
    with open_store(settings) as store:
        return look_up(store, Catalogue(store), name)


def _from_server(name: str, url: str, token: str) -> Dossier:
    """No redirect is followed, so the token goes nowhere else."""
    import httpx2

    try:
        headers = {b"Authorization": f"Bearer {token}".encode()}
        response = httpx2.get(url + ROUTE, params={"subject": name}, headers=headers, timeout=_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise DebatebotError(f"Can't ask the server at DEBATEBOT_PUBLIC_URL ({url}): {error}") from error
    if response.status_code == 401:
        raise DebatebotError(f"{url} refused DEBATEBOT_WEB_TOKEN. It must be the server's own.")
    if response.status_code != 200:
        raise DebatebotError(_fault(url, response.status_code, response.content))
    try:
        return Dossier.model_validate(parse_stored(response.content, f"The answer from {url}"))
    except ValidationError as error:
        raise DebatebotError(f"The answer from {url} can't be read. Use the server's version of debatebot.") from error


def _fault(url: str, status: int, body: bytes) -> str:
    try:
        detail = str(json.loads(body)["detail"])
    except (ValueError, KeyError, TypeError):
        detail = "Not Found"
    if detail == "Not Found":
        return f"{url}{ROUTE} answered {status}. Is that debatebot, up to date, and with DEBATEBOT_WEB_TOKEN set?"
    return printable(detail[:500])
