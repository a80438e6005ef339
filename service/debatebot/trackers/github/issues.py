"""Looks up issues, and files follow-ups, each once."""

import contextlib
from datetime import UTC

from debatebot.core.subject import IssueLink
from debatebot.trackers.base import NewIssue, Snapshot
from debatebot.trackers.github import wire
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.errors import Invalid, Missing
from debatebot.trackers.github.markers import issue_marker
from debatebot.trackers.github.names import IssueName
from debatebot.trackers.github.transport import parse

_TITLE_LIMIT = 256


def find_issue(api: GitHubApi, home: str | None, reference: str) -> IssueLink | None:
    """Looks with the access that we have at `home`, so that a thread can't probe another installation."""
    reference = reference.strip()
    whole = f"{home or ''}{reference}" if reference.startswith("#") else reference
    name = api.site.issue_at(reference) or IssueName.parse(whole)
    if name is None:
        return None
    try:
        return _link(api.get_elsewhere(wire.Issue, home or name.repository, name.repository, f"/issues/{name.number}"))
    except Missing:
        return None


def file_issue(api: GitHubApi, snapshot: Snapshot, key: str, new: NewIssue) -> IssueLink:
    name = IssueName.of(snapshot.subject.ref.id)
    is_issue = snapshot.subject.kind == "issue"
    model, folder = (wire.Issue, "issues") if is_issue else (wire.Pull, "pulls")
    subject: wire.Topic = api.get(model, name.repository, f"/{folder}/{name.number}", reuse=True)
    marker = issue_marker(name.id, key)
    issue = _filed(api, name.repository, subject, marker) or _create(api, name.repository, new, marker)
    if new.sub_issue and is_issue and not issue.parent_issue_url:  # a pull request can't be a parent
        with contextlib.suppress(Missing, Invalid):  # an older server, or a full parent: the issue stands alone
            api.call("POST", name.repository, f"/issues/{name.number}/sub_issues", {"sub_issue_id": issue.id})
    return _link(issue)


def _filed(api: GitHubApi, repository: str, subject: wire.Topic, marker: str) -> wire.Issue | None:
    """Lists, because search lags behind a write."""
    query = {"state": "all", "since": subject.created_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
    if login := api.login(repository):
        query["creator"] = login
    issues = api.pages(wire.Issue, repository, "/issues", under="", reuse=True, **query)
    ours = (issue for issue in issues if marker in issue.body and api.is_ours(repository, issue.user.person))
    return min(ours, key=lambda issue: issue.number, default=None)


def _create(api: GitHubApi, repository: str, new: NewIssue, marker: str) -> wire.Issue:
    labels = [f"severity:{new.severity}"] if new.severity else []  # GitHub's issues have no priority
    fields = {"title": new.title[:_TITLE_LIMIT], "body": f"{new.body}\n\n{marker}", "labels": labels}
    api.forget(repository, "/issues")
    return parse(wire.Issue, api.call("POST", repository, "/issues", fields))


def _link(issue: wire.Issue) -> IssueLink:
    return IssueLink(name=display_name(issue), url=issue.html_url)


def display_name(topic: wire.Topic) -> str:
    """As GitHub spells it today, whatever name it was asked for by."""
    return f"{'/'.join(topic.html_url.split('/')[-4:-2])}#{topic.number}"
