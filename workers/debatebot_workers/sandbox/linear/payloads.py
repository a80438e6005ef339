"""The bodies of Linear's webhooks."""

from datetime import datetime
from typing import Any

from debatebot_workers.sandbox.linear.entities import WORKSPACE_URL, Comment, Issue, Team, User, timestamp

Json = dict[str, Any]

_ORGANIZATION_ID = "0b1f7c5e-52c6-4b0e-9d57-3a4c1e8f2a10"
_WEBHOOK_ID = "6d2a9e41-7b83-4f15-8c60-5e9b0d7a3c24"
_PRIORITY_LABELS = ("No priority", "Urgent", "High", "Medium", "Low")


def envelope(kind: str, action: str, by: User, at: datetime, data: Json, before: Json | None = None) -> Json:
    """All but `webhookTimestamp`, which is the time of sending. Unset fields are left out, as Linear does."""
    payload = {
        "type": kind,
        "action": action,
        "actor": _actor(by),
        "createdAt": timestamp(at),
        "data": {name: value for name, value in data.items() if value is not None},
        "organizationId": _ORGANIZATION_ID,
        "webhookId": _WEBHOOK_ID,
    }
    if before is not None:
        changed = (name for name in before if before[name] != data[name] and name not in ("labels", "state", "url"))
        payload["updatedFrom"] = {name: before[name] for name in changed}
    return payload


def issue_data(issue: Issue) -> Json:
    state = issue.workflow_state
    return _issue_summary(issue) | {
        "number": issue.number,
        "description": issue.description or None,
        "createdAt": timestamp(issue.created_at),
        "updatedAt": timestamp(issue.updated_at),
        "creatorId": issue.creator.id if issue.creator.has_account else None,
        "parentId": issue.parent and issue.parent.id,
        "projectId": issue.project and issue.project.id,
        "stateId": state.id,
        "state": {"id": state.id, "name": state.name, "type": state.type, "color": "#bec2c8"},
        "labelIds": [label.id for label in issue.applied_labels],
        "labels": [{"id": label.id, "name": label.name, "color": label.color} for label in issue.applied_labels],
        "priority": issue.priority,
        "priorityLabel": _PRIORITY_LABELS[issue.priority],
        "trashed": issue.trashed or None,
        "sortOrder": 0,
        "prioritySortOrder": 0,
        "previousIdentifiers": [],
        "reactionData": [],
        "releases": [],
        "subscriberIds": [],
    }


def comment_data(comment: Comment) -> Json:
    author = comment.author
    return {
        "id": comment.id,
        "body": comment.body,
        "createdAt": timestamp(comment.created_at),
        "updatedAt": timestamp(comment.edited_at or comment.created_at),
        "editedAt": timestamp(comment.edited_at),
        "issueId": comment.issue.id,
        "issue": _issue_summary(comment.issue),
        "parentId": comment.parent and comment.parent.id,
        "userId": author.id if author.has_account else None,
        "user": _user(author) if author.has_account else None,
        "externalUserId": author.id if author.external else None,
        "botActor": author.name if author.integration else None,
        "reactionData": [{"emoji": emoji} for emoji in comment.reactions],
    }


def _issue_summary(issue: Issue) -> Json:
    names = {"id": issue.id, "identifier": issue.identifier, "title": issue.title, "url": issue.url}
    return names | {"teamId": issue.team.id, "team": _team(issue.team)}


def _team(team: Team) -> Json:
    return {"id": team.id, "key": team.key, "name": team.name}


def _user(user: User) -> Json:
    return {"id": user.id, "name": user.name, "email": user.email, "url": f"{WORKSPACE_URL}/profiles/{user.handle}"}


def _actor(user: User) -> Json:
    if user.integration:
        return {"id": user.id, "type": "integration", "service": user.name}
    if user.external:
        return {"id": user.id, "type": "externalUser", "name": user.name, "email": user.email}
    return _user(user) | {"type": "user"}
