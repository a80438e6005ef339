"""What the GitHub App needs, and making one from a manifest."""

import re
from collections.abc import Mapping
from contextlib import closing
from urllib.parse import quote

from pydantic import SecretStr

from debatebot.core.base import Frozen
from debatebot.trackers.base import TrackerError
from debatebot.trackers.github.errors import refusal
from debatebot.trackers.github.names import Site
from debatebot.trackers.github.transport import Transport, decode, parse

PERMISSIONS = {
    "metadata": "read",
    "contents": "read",
    "merge_queues": "read",
    "issues": "write",
    "pull_requests": "write",
    "checks": "write",
}
EVENTS = (
    "issues",
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "merge_group",
)
EXTRA_EVENTS = ("repository",)  # asked for, but a rename is followed without it
CHECK_EVENTS = ("check_run", "check_suite")  # GitHub sends these unasked to an App that may write checks


class NewApp(Frozen):
    id: int
    pem: SecretStr
    webhook_secret: SecretStr | None


def manifest(name: str, public_url: str, redirect_url: str, may_propose: bool) -> dict[str, object]:
    return {
        "name": name[:34],  # GitHub's limit
        "url": public_url,
        "description": "Debates issues and pull requests, and holds the gate until people have decided.",
        "public": False,
        "hook_attributes": {"url": f"{public_url}/webhooks/github"},
        "redirect_url": redirect_url,
        "default_permissions": PERMISSIONS | ({"contents": "write"} if may_propose else {}),
        "default_events": [*EVENTS, *EXTRA_EVENTS, *CHECK_EVENTS],
    }


def registration_url(site: Site, organisation: str | None, state: str) -> str:
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{site.web_url}{owner}/settings/apps/new?state={state}"


def convert(site: Site, code: str) -> NewApp:
    """A code works once, and is as good as the App's key until then, so no message shows it."""
    if not re.fullmatch(r"[\w-]+", code, re.ASCII):
        raise TrackerError("That address doesn't hold a code from GitHub. Copy all of it.")
    with closing(Transport(site)) as transport:
        reply = transport.send("POST", f"/app-manifests/{code}/conversions", None)
    if reply.status == 404:
        raise TrackerError(
            "GitHub's code is used up, or over an hour old. If the App is in GitHub's settings, delete it. "
            "Then run `debatebot init` again."
        )
    if reply.status >= 300:
        raise refusal("POST", "/app-manifests/CODE/conversions", reply, "Check GITHUB_API_URL.")
    return parse(NewApp, decode(reply))


def lacking(granted: Mapping[str, str]) -> list[str]:
    """The permissions that are still needed, as GitHub's settings name them."""
    return [
        f"{name.replace('_', ' ').capitalize()}: {level}"
        for name, level in PERMISSIONS.items()
        if granted.get(name) not in (level, "write", "admin")
    ]
