"""What GitHub has around an issue: its parent, its sub-issues and its images."""

import html
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from debatebot.trackers.base import NOT_FOR_ALL, Related, Snapshot, TrackerError
from debatebot.trackers.downloads import ELSEWHERE, download
from debatebot.trackers.github import issues, wire
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.errors import Missing
from debatebot.trackers.github.names import IssueName

_IMAGE_HOSTS = ("https://private-user-images.githubusercontent.com/", "https://user-images.githubusercontent.com/")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SOURCE = re.compile(r'<img\b[^>]*?\ssrc="([^"]+)"')


def related(api: GitHubApi, snapshot: Snapshot) -> Iterator[Related]:
    """Only from the same repository: another's issues may not be for this thread's readers."""
    if snapshot.subject.kind != "issue":
        return
    name = IssueName.of(snapshot.subject.ref.id)
    path = f"/issues/{name.number}"
    if snapshot.parent:
        yield Related.issue("parent", snapshot.parent)
    elif api.get(wire.Issue, name.repository, path, reuse=True).parent_issue_url:
        yield Related(kind="parent", unread=NOT_FOR_ALL)
    try:
        children = api.pages(wire.Issue, name.repository, f"{path}/sub_issues")
    except Missing:  # an Enterprise Server from before sub-issues
        return
    for child in (it for it in children if it.state_reason != "not_planned"):
        if issues.display_name(child).lower() == IssueName(name.repository, child.number).id:
            text = f"{child.title}\n\n{child.body}"
            yield Related(kind="sub-issue", name=f"#{child.number}", url=child.html_url, text=text)
        else:
            yield Related(kind="sub-issue", unread=NOT_FOR_ALL)


def image(api: GitHubApi, snapshot: Snapshot, url: str) -> bytes:
    """An upload takes no token. The rendered post has a link to it that is signed for whoever asked."""
    hosts = (*_IMAGE_HOSTS, f"{api.site.web_url}/")
    upload = _UUID.search(url.partition("?")[0])
    if not (upload and url.startswith(hosts)):
        raise TrackerError(ELSEWHERE)
    name = IssueName.of(snapshot.subject.ref.id)
    # A public post is read without our token, or it could expose a private repository's upload.
    page = api.rendered(name.repository, f"/issues/{name.number}", as_stranger=snapshot.subject.public)
    for link in map(html.unescape, _SOURCE.findall(page)):
        if link.startswith(hosts) and upload[0] in urlsplit(link).path:
            return download(link)
    raise TrackerError("GitHub doesn't show it in the post")
