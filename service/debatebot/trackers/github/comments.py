"""Writes our comments, each once."""

import contextlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from debatebot.core.subject import Comment
from debatebot.trackers.base import Snapshot
from debatebot.trackers.github import wire
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.errors import Invalid, Missing
from debatebot.trackers.github.markers import CommentMarker
from debatebot.trackers.github.names import IssueName
from debatebot.trackers.github.posts import Kind, kind_of, number_of, path_of
from debatebot.trackers.github.thread import as_comment
from debatebot.trackers.github.transport import parse


class CommentWriter:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._rewritten: set[str] = set()  # a snapshot may be out of date on these
        self._read: dict[str, datetime] = {}  # by subject ID, the time on the snapshot that this job read
        self._posted: set[str] = set()  # the keys in the markers of what it has tried to post

    def note_read(self, snapshot: Snapshot) -> None:
        self._read[snapshot.subject.ref.id] = snapshot.updated_at

    def put(self, snapshot: Snapshot, key: str, body: str, known_id: str | None, under: Comment | None) -> Comment:
        name = IssueName.of(snapshot.subject.ref.id)
        marker = CommentMarker.new(name.id, key, replaces=known_id)
        if known_id:
            known = next((comment for comment in snapshot.comments if comment.id == known_id), None)
            with contextlib.suppress(Missing):
                return self._rewrite(name, known_id, known, marker, body)
        # One job at a time writes on a subject, so what it has just read can lack only what it posted itself.
        is_complete = self._read.get(name.id) == snapshot.updated_at and marker.key not in self._posted
        for comment in snapshot.comments if is_complete else self._candidates(snapshot, name, under):
            if comment.id != known_id and self._is_marked(name, comment, marker, exactly=known_id is not None):
                with contextlib.suppress(Missing):
                    return self._rewrite(name, comment.id, comment, marker, body)
        self._posted.add(marker.key)
        return self._create(name, marker.on(body), under)

    def forget(self) -> None:
        self._rewritten.clear()
        self._read.clear()
        self._posted.clear()

    def _candidates(self, snapshot: Snapshot, name: IssueName, under: Comment | None) -> Iterable[Comment]:
        """Oldest first, as ours is older than any copy of it. What came after the snapshot is fetched if need be."""
        yield from snapshot.comments
        since = (snapshot.updated_at - timedelta(seconds=1)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for kind in (Kind.REVIEW_COMMENT, Kind.COMMENT) if _is_on_a_line(under) else (Kind.COMMENT,):
            for post in self._api.pages(wire.Post, name.repository, kind.listing(name.number), since=since):
                yield as_comment(kind.id(post.id), post)

    def _is_marked(self, name: IssueName, comment: Comment, wanted: CommentMarker, exactly: bool) -> bool:
        found, author = CommentMarker.read(comment.body), comment.author
        if found is None or found.key != wanted.key or (exactly and found.replaces != wanted.replaces):
            return False
        return (found.intact or author.is_bot) and self._api.is_ours(name.repository, author)

    def _rewrite(
        self, name: IssueName, comment_id: str, seen: Comment | None, marker: CommentMarker, body: str
    ) -> Comment:
        own = CommentMarker.read(seen.body) if seen else None
        text = (own if own and own.key == marker.key else marker).on(body)
        if seen and seen.body == text and comment_id not in self._rewritten:
            return seen
        self._rewritten.add(comment_id)
        written = self._api.call("PATCH", name.repository, path_of(comment_id, name.number), {"body": text})
        return as_comment(comment_id, parse(wire.Post, written))

    def _create(self, name: IssueName, text: str, under: Comment | None) -> Comment:
        if under and _is_on_a_line(under):
            replies = f"/pulls/{name.number}/comments/{number_of(under.thread_id or under.id)}/replies"
            with contextlib.suppress(Missing, Invalid):  # the thread is gone, or takes no reply
                return self._post(name, Kind.REVIEW_COMMENT, replies, text)
        return self._post(name, Kind.COMMENT, Kind.COMMENT.listing(name.number), text)

    def _post(self, name: IssueName, kind: Kind, path: str, text: str) -> Comment:
        post = parse(wire.Post, self._api.call("POST", name.repository, path, {"body": text}))
        return as_comment(kind.id(post.id), post)


def _is_on_a_line(comment: Comment | None) -> bool:
    """Only comments on a line of the diff have threads."""
    return comment is not None and kind_of(comment.id) is Kind.REVIEW_COMMENT
