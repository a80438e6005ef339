"""The browser's part in making a GitHub App: a page that posts the manifest, and the code that comes back.

The page is served on loopback, and is also a file that works on any other computer. That file keeps the `state`
between runs.
"""

import os
import queue
import re
import secrets
import select
import sys
import threading
import webbrowser
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qs

from jinja2 import Template

from debatebot.core.base import DebatebotError
from debatebot.files import read_text, write_text

PAGE_FILE = Path("github-app.html")


def pending_state() -> str | None:
    found = PAGE_FILE.is_file() and re.search(r"/settings/apps/new\?state=([\w-]+)", read_text(PAGE_FILE))
    return found[1] if found else None


def code_in(address: str, state: str | None) -> str:
    """The one-time code in the address that GitHub sent the browser to."""
    query = _query(address)
    if "code" not in query:
        raise DebatebotError("That is not the address that GitHub sent you to, which has code= in it.")
    if not _has_state(query, state):
        raise DebatebotError(f"That address doesn't answer this folder's {PAGE_FILE}: its state is different.")
    return query["code"]


class AppPage(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.state = pending_state() or secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.link = f"{self.url}?state={self.state}"
        self.html = ""
        self.answers: queue.SimpleQueue[str] = queue.SimpleQueue()

    def write(self, action: str, owner: str, manifest: Mapping[str, object]) -> None:
        template = Template(files(__package__).joinpath("app_page.html").read_text(encoding="utf-8"), autoescape=True)
        self.html = template.render(action=action, owner=owner, manifest=manifest)
        write_text(PAGE_FILE, self.html, private=True)

    def open_in_browser(self) -> None:
        """Only where there is a screen: elsewhere, a text browser would take over the terminal."""
        has_screen = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
        if os.environ.get("BROWSER") or (has_screen and "SSH_CONNECTION" not in os.environ):
            threading.Thread(target=webbrowser.open, args=(self.link,), daemon=True).start()

    def next_address(self) -> str | None:
        """The address that the browser returns to or the user pastes, whichever is first. None at the end of input."""
        self.timeout = 0.1
        while self.answers.empty():
            self.handle_request()
            if select.select([sys.stdin], [], [], 0)[0]:
                return sys.stdin.readline() or None
        return self.answers.get()


class _Handler(BaseHTTPRequestHandler):
    server: AppPage

    def do_GET(self) -> None:
        query = _query(self.path)
        if not _has_state(query, self.server.state):
            self._send(HTTPStatus.FORBIDDEN, "Use the link that debatebot init printed.")
        elif "code" not in query:
            self._send(HTTPStatus.OK, self.server.html)
        else:
            try:
                self._send(HTTPStatus.OK, "GitHub has made the App. Go back to the terminal to install it.")
            finally:
                self.server.answers.put(self.path)

    def log_message(self, format: str, *args: object) -> None:  # noqa: A002
        """Stays quiet: the address holds the code."""

    def _send(self, status: HTTPStatus, html: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(html.encode())


def _query(address: str) -> dict[str, str]:
    return {name: values[0] for name, values in parse_qs(address.strip(" \t\r\n'\"").partition("?")[2]).items()}


def _has_state(query: Mapping[str, str], state: str | None) -> bool:
    return state is not None and secrets.compare_digest(query.get("state", "").encode(errors="replace"), state.encode())
