"""Opens findings' threads in one review, and resolves them."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from debatebot.core.comments.line_threads import NewThread, Placing
from debatebot.trackers.base import TrackerError, TrackerUnavailable
from debatebot.trackers.github import wire
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.errors import Invalid, Missing
from debatebot.trackers.github.markers import note_marker, row_marker, row_of_note
from debatebot.trackers.github.posts import Kind
from debatebot.trackers.host import PullRequest

log = logging.getLogger(__name__)

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id comments(first: 1) { nodes { body viewerDidAuthor } } }
} } } }"""


class _UnsentReview(Exception):
    """A token's owner has a review in draft, and GitHub allows each person only one."""


def open_threads(api: GitHubApi, pull: PullRequest, body: str, threads: Sequence[NewThread]) -> dict[str, str | None]:
    posts = api.pages(wire.Post, pull.repository, Kind.REVIEW_COMMENT.listing(pull.number), reuse=True)
    marked = [(row, post) for post in posts if not post.in_reply_to_id and (row := row_of_note(post.body))]
    have = {row for row, post in marked if api.is_ours(pull.repository, post.user.person)}
    for commit in dict.fromkeys(it.commit for it in threads if it.row not in have):
        hunks = _hunks(api, pull, commit)
        placed = {it.row: placing for it in threads if it.commit == commit and (placing := _place(it, hunks))}
        try:
            have |= _review(api, pull, commit, body, {row: it for row, it in placed.items() if row not in have})
        except _UnsentReview:
            return {}
    ids = dict(_thread_ids(api, pull)) if any(it.row in have for it in threads) else {}
    return {it.row: ids.get(it.row) for it in threads}


def resolve_threads(api: GitHubApi, pull: PullRequest, resolved: Mapping[str, bool]) -> None:
    """All in one request. GitHub allows it only with Contents: write, and answers null for each without."""
    ids = {f"t{n}": thread_id for n, thread_id in enumerate(resolved)}
    fields = (
        f"{name}: {'' if resolved[thread_id] else 'un'}resolveReviewThread(input: {{threadId: ${name}}}) "
        "{ clientMutationId }"
        for name, thread_id in ids.items()
    )
    document = f"mutation({', '.join(f'${name}: ID!' for name in ids)}) {{ {' '.join(fields)} }}"
    try:
        is_done = all(api.graphql(pull.repository, document, **ids).values())
    except TrackerUnavailable:
        raise
    except TrackerError:
        is_done = False
    if not is_done:
        log.info('A thread on %s was left as it is: it is gone, or we lack "Contents: write".', pull.id)


def _hunks(api: GitHubApi, pull: PullRequest, commit: str) -> dict[str, list[range]]:
    """The lines that take a comment. One that doesn't would fail the whole review."""
    if commit == pull.head:
        files = api.changed_files(pull.repository, pull.number, commit, pull.base_branch)
    else:  # something was pushed meanwhile
        try:
            files = api.get(wire.Comparison, pull.repository, f"/compare/{quote(pull.base_branch)}...{commit}").files
        except Missing:
            return {}
    return {
        file.filename: [range(int(at), int(at) + int(size or 1)) for at, size in _HUNK.findall(file.patch)]
        for file in files
    }


def _place(thread: NewThread, hunks: Mapping[str, list[range]]) -> Placing | None:
    in_a_hunk = (it for it in thread.placings for at in hunks.get(it.path, ()) if it.first in at and it.last in at)
    return next(in_a_hunk, None)


def _review(api: GitHubApi, pull: PullRequest, commit: str, body: str, placed: Mapping[str, Placing]) -> set[str]:
    """The rows that were posted. GitHub doesn't say which comment it refuses, so a refused review is halved."""
    if not placed:
        return set()
    comments = [_comment(pull, row, placing) for row, placing in placed.items()]
    body_marked = f"{body}\n\n{note_marker(pull.id, ' '.join(placed))}"
    fields = {"commit_id": commit, "event": "COMMENT", "body": body_marked, "comments": comments}
    api.forget(pull.repository, Kind.REVIEW_COMMENT.listing(pull.number))
    try:
        api.call("POST", pull.repository, Kind.REVIEW.listing(pull.number), fields)
    except Invalid as error:
        if "pending review" in str(error):
            raise _UnsentReview from None
        if len(placed) == 1:
            log.warning("%s of %s is only in the record. %s", *placed, pull.id, error)
            return set()
        rows = list(placed.items())
        halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        return {row for half in halves for row in _review(api, pull, commit, body, dict(half))}
    return set(placed)


def _comment(pull: PullRequest, row: str, placing: Placing) -> dict[str, object]:
    body = f"{placing.body}\n\n{row_marker(row)}\n{note_marker(pull.id, row)}"
    start = {"start_line": placing.first, "start_side": "RIGHT"} if placing.first < placing.last else {}
    return {"path": placing.path, "line": placing.last, "side": "RIGHT", "body": body, **start}


def _thread_ids(api: GitHubApi, pull: PullRequest) -> Iterator[tuple[str, str]]:
    """By row. Only GraphQL knows of threads."""
    owner, _, name = pull.repository.partition("/")
    after = None
    while True:
        try:
            found = api.graphql(pull.repository, _THREADS, owner=owner, name=name, number=pull.number, after=after)
        except TrackerUnavailable:
            raise
        except TrackerError as error:
            log.warning("The threads on %s won't be resolved. %s", pull.id, error)
            return
        if not (page := ((found["repository"] or {}).get("pullRequest") or {}).get("reviewThreads")):
            return
        for thread in filter(None, page["nodes"]):
            for first in filter(None, thread["comments"]["nodes"]):
                if first["viewerDidAuthor"] and (row := row_of_note(first["body"])):
                    yield row, thread["id"]
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
