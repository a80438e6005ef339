"""The three kinds of post that make up a thread. GitHub numbers each kind apart, so our IDs name the kind."""

from enum import StrEnum

from debatebot.trackers.base import TrackerError


class Kind(StrEnum):
    """Named as in the anchor of a post's URL."""

    COMMENT = "issuecomment"
    REVIEW = "pullrequestreview"
    REVIEW_COMMENT = "discussion"

    def id(self, number: int) -> str:
        return f"{self}-{number}"

    def listing(self, issue: int) -> str:
        if self is Kind.COMMENT:
            return f"/issues/{issue}/comments"
        return f"/pulls/{issue}/{'reviews' if self is Kind.REVIEW else 'comments'}"


def kind_of(comment_id: str) -> Kind:
    kind, _, number = comment_id.partition("-")
    if kind not in tuple(Kind) or not number.isdecimal():
        raise TrackerError(f"{comment_id!r} is not the ID of a GitHub comment.")
    return Kind(kind)


def number_of(comment_id: str) -> str:
    return comment_id.partition("-")[2]


def path_of(comment_id: str, issue: int) -> str:
    folders = {
        Kind.COMMENT: "/issues/comments",
        Kind.REVIEW: f"/pulls/{issue}/reviews",
        Kind.REVIEW_COMMENT: "/pulls/comments",
    }
    return f"{folders[kind_of(comment_id)]}/{number_of(comment_id)}"
