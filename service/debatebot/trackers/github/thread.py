"""Reads a thread, and who edited what in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from debatebot.core.subject import Comment, Person
from debatebot.trackers.base import TrackerError, TrackerUnavailable
from debatebot.trackers.github import wire
from debatebot.trackers.github.api import PAGE, GitHubApi
from debatebot.trackers.github.markers import CommentMarker, is_line_note, row_of_note
from debatebot.trackers.github.names import IssueName
from debatebot.trackers.github.overview import user_of
from debatebot.trackers.github.posts import Kind

_EDITS = """query($ids: [ID!]!) { nodes(ids: $ids) { id ... on Comment {
  lastEditedAt editor { __typename login ... on User { databaseId } ... on Bot { databaseId } }
} } }"""


@dataclass(frozen=True)
class Edit:
    at: datetime | None  # None if the text was never edited
    by: Person | None


@dataclass(frozen=True)
class Thread:
    comments: list[Comment]  # oldest first
    edits: dict[str, Edit]  # by comment ID, the latest edit, where this read happened to give it
    line_notes: dict[str, str | None]  # by comment ID, the row that each of our line comments is about


def read_thread(api: GitHubApi, name: IssueName, topic: wire.Topic) -> Thread:
    overview = api.read_overview(name, topic) if isinstance(topic, wire.Pull) else None
    whole = overview.posts() if overview else None
    posts = _list_all(api, name, topic) if whole is None else {key: it.as_rest(to) for key, (it, to) in whole.items()}
    answered = {Kind.REVIEW_COMMENT.id(post.in_reply_to_id) for post in posts.values() if post.in_reply_to_id}
    notes = {
        key: row_of_note(post.body)
        for key, post in posts.items()
        if key in answered and is_line_note(post.body) and api.is_ours(name.repository, post.user.person)
    }
    # A token also sees its owner's unsent review.
    unsent = {post.id for post in posts.values() if post.state == "PENDING"}
    posts = {
        key: post
        for key, post in posts.items()
        if post.created_at and post.state != "PENDING" and post.pull_request_review_id not in unsent
        if (post.body or post.state is None) and not is_line_note(post.body)  # a note is a model's words, in our name
    }
    if whole is None:
        by_node = last_edits(api, name.repository, [post.node_id for post in posts.values() if _may_be_edited(post)])
    else:
        by_node = {it.node_id: Edit(it.edited_at, it.editor.person if it.editor else None) for it, _ in whole.values()}
    edits = {key: by_node[post.node_id] for key, post in posts.items() if post.node_id in by_node}
    comments = [as_comment(key, post, edits.get(key)) for key, post in posts.items()]
    return Thread(sorted(comments, key=lambda comment: comment.created_at), edits, notes)


def _list_all(api: GitHubApi, name: IssueName, topic: wire.Topic) -> dict[str, wire.Post]:
    posts = _list(api, name, Kind.COMMENT, topic.comments)
    if isinstance(topic, wire.Pull):
        posts |= _list(api, name, Kind.REVIEW_COMMENT, topic.review_comments) | _list(api, name, Kind.REVIEW, 0)
    return posts


def _list(api: GitHubApi, name: IssueName, kind: Kind, expected: int) -> dict[str, wire.Post]:
    posts = api.pages(wire.Post, name.repository, kind.listing(name.number))
    if expected > PAGE and len(posts) != expected:  # a deletion between two pages hides a comment that still stands
        posts = api.pages(wire.Post, name.repository, kind.listing(name.number))
    return {kind.id(post.id): post for post in posts}


def _may_be_edited(post: wire.Post) -> bool:
    """REST can't say: a review has no `updated_at`, and a comment's also moves when it is sent or hidden."""
    marker = CommentMarker.read(post.body)
    return post.updated_at != post.created_at and post.user.type != "Bot" and not (marker and marker.intact)


def as_comment(comment_id: str, post: wire.Post, edit: Edit | None = None) -> Comment:
    if post.created_at is None:
        raise TrackerError(f"GitHub's reply doesn't say when {post.html_url} was written.")
    touched_at = post.updated_at if post.updated_at != post.created_at else None
    return Comment(
        id=comment_id,
        author=post.user.person,
        body=post.body,
        created_at=post.created_at,
        edited_at=edit.at if edit else touched_at,
        url=post.html_url,
        thread_id=Kind.REVIEW_COMMENT.id(post.in_reply_to_id) if post.in_reply_to_id else None,
    )


def last_edits(api: GitHubApi, repository: str, node_ids: list[str]) -> dict[str, Edit]:
    """By node ID. Leaves out what GraphQL will never tell us, and raises if it may tell us later."""
    nodes: list[Any] = []
    try:
        for start in range(0, len(node_ids), PAGE):
            nodes += api.graphql(repository, _EDITS, ids=node_ids[start : start + PAGE])["nodes"]
    except TrackerUnavailable:
        raise
    except TrackerError:
        return {}
    return dict(_edits(filter(None, nodes)))


def _edits(nodes: Iterable[dict[str, Any]]) -> Iterable[tuple[str, Edit]]:
    for node in nodes:
        at, editor = node.get("lastEditedAt"), user_of(node.get("editor"))
        yield node["id"], Edit(datetime.fromisoformat(at) if at else None, editor.person if editor else None)
