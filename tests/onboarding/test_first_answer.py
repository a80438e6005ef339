"""The quick start, at a real terminal."""

import os
import re
import select
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

COMMAND = [sys.executable, "-m", "debatebot_workers"]


class Person:
    def __init__(self, terminal):
        self._terminal, self.screen, self._read = terminal, "", 0

    def sees(self, pattern):
        while not (found := re.compile(pattern).search(self.screen, self._read)):
            assert select.select([self._terminal], [], [], 60)[0], self.screen
            self.screen += os.read(self._terminal, 4096).decode()
        self._read = found.end()
        return found

    def answers(self, question, text):
        self.sees(question + r"[^\n]*: ")
        self.types(text)

    def types(self, text):
        os.write(self._terminal, f"{text}\n".encode())


@contextmanager
def at_a_terminal(*arguments):
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    try:
        yield Person(ours)
    finally:
        process.terminate()
        process.wait()
        os.close(ours)
        os.close(theirs)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_without_a_browser_the_address_is_pasted_back(terminal, hub, saved):
    terminal.export(BROWSER="true")
    with at_a_terminal("init", "--url", "https://bot.example.com", "--org", "acme", "--github", "app") as person:
        person.answers("May it open pull requests", "y")
        person.sees("Waiting")
        person.types(hub.press_create(Path("github-app.html").read_text()))
        person.sees("Done")
    assert (saved()["GITHUB_APP_ID"], hub.app_permissions["contents"]) == (hub.app_id, "write")


def test_from_an_empty_folder_to_the_first_answer(terminal, workspace, hub, saved):
    terminal.export(LINEAR_API_KEY="", BROWSER="true", NO_PROXY="127.0.0.1")
    port = free_port()
    with at_a_terminal("init") as person:
        person.answers("Debate Linear", "y")
        person.answers("Debate on GitHub", "y")
        person.answers("Address", f"http://127.0.0.1:{port}")
        person.answers("LINEAR_API_KEY .hidden", "mistyped")
        person.answers("LINEAR_API_KEY .hidden", workspace.api_key)
        person.answers("Repository", "acme/shop")
        person.answers("Organisation", "acme")
        person.answers("May it open pull requests", "n")
        link = person.sees(r"(http://127\S+state=\S+)\s")[1]
        back = hub.press_create(httpx2.get(link).text)
        assert httpx2.get(back + "x").status_code == 403
        assert "Go back to the terminal" in httpx2.get(back).text
        person.sees("Done")
    assert workspace.api_key not in person.screen
    assert not Path("github-app.html").exists()

    with at_a_terminal("up", "--port", str(port), "--workers", "1") as operator:
        operator.sees("Listening at")
        issue = workspace.create_issue("Export orders", "Add a CSV export.", labels=["needs-debate"])
        for delivery in workspace.take_deliveries():
            httpx2.post(
                workspace.webhooks[0].fields["url"], content=delivery.body, headers=delivery.headers, timeout=60
            )
        deadline = time.monotonic() + 60
        while "debate:blocked" not in issue.labels:
            assert time.monotonic() < deadline, issue.labels
            time.sleep(0.05)
        result = terminal.run("doctor")

    assert result.code == 0, result.out
    assert "The last delivery from Linear was accepted" in result.out
    assert "reaches the receiver" in result.out
    assert not [name for name, value in saved().items() if re.search("KEY|SECRET|TOKEN", name) and value in result.out]
