"""GitHub's deliveries, from bytes to an event."""

import hmac
import json
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qs

from pydantic import AliasChoices, AliasPath, AwareDatetime, Field, ValidationError

from debatebot.core.base import DebatebotError, Frozen
from debatebot.core.labels import concerns_us, is_request_label
from debatebot.core.markdown import printable
from debatebot.core.replies import is_signed, might_be_command
from debatebot.core.subject import SubjectRef
from debatebot.trackers.base import BadPayload, BadSignature, Event, Ignored, Routine, Urgency
from debatebot.trackers.github import wire
from debatebot.trackers.github.basis import Basis
from debatebot.trackers.github.markers import is_line_note
from debatebot.trackers.github.names import QUEUE_BRANCH, TRACKER, IssueName, commit_id
from debatebot.trackers.github.posts import Kind

_Shape = TypeVar("_Shape", bound=Frozen)


class _Repository(Frozen):
    full_name: Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+$")]


class _Envelope(Frozen):
    action: str = ""
    repository: _Repository


class _Topic(Basis):
    number: Annotated[int, Field(gt=0, lt=10**10)]
    pull_request: object = None  # present if the issue is a pull request
    updated_at: AwareDatetime | None = None


class _Change(_Envelope):
    sender: wire.Author
    topic: _Topic = Field(validation_alias=AliasChoices("pull_request", "issue"))
    label: wire.Label | None = None
    changes: dict[str, Any] | None = None

    @property
    def shows_a_debate(self) -> bool:
        return concerns_us((it.name for it in (*(self.topic.labels or ()), self.label) if it), self.topic.body)

    @property
    def subject(self) -> SubjectRef:
        return SubjectRef(tracker=TRACKER, id=IssueName(self.repository.full_name, self.topic.number).id)


class _Post(Frozen):
    id: int
    user: wire.Author
    body: wire.Text = ""
    at: AwareDatetime | None = Field(None, validation_alias=AliasChoices("updated_at", "submitted_at"))


class _PostChange(_Change):
    post: _Post = Field(validation_alias=AliasChoices("comment", "review"))


class _Commit(Frozen):
    head_sha: wire.Sha
    head_ref: str = ""


class _CheckRequest(_Envelope):
    commit: _Commit = Field(validation_alias=AliasChoices("merge_group", "check_run", "check_suite"))


class _Rename(_Envelope):
    name: str | None = Field(None, validation_alias=AliasPath("changes", "repository", "name", "from"))
    owner: str | None = Field(
        None,
        validation_alias=AliasChoices(
            *(AliasPath("changes", "owner", "from", kind, "login") for kind in ("organization", "user"))
        ),
    )


def _rename_event(payload: object) -> Event | Ignored:
    was = _read(_Rename, payload)
    new = was.repository.full_name.lower()
    owner, _, name = new.partition("/")
    old = f"{was.owner or owner}/{was.name or name}".lower()
    if old == new:
        return Ignored("the name is the same")
    return Event(subject=SubjectRef(tracker=TRACKER, id=new), unprompted=True, renamed_from=old)


def _pull_event(payload: object) -> Event:
    return _topic_event(_read(_Change, payload), unprompted=True)  # each needs a check, asked for or not


def _issue_event(payload: object) -> Event | Ignored:
    change = _read(_Change, payload)
    if change.action == "opened" and not change.shows_a_debate:
        return Ignored("no debate asked for")
    return _topic_event(change, unprompted=change.shows_a_debate)


def _topic_event(change: _Change, unprompted: bool) -> Event:
    added = change.label.name if change.label and change.action == "labeled" else ""
    removed = change.label.name if change.label and change.action == "unlabeled" else ""
    needs_a_check = change.action in _NEEDING_A_CHECK or "base" in (change.changes or ())
    # While it was closed, another pull request may have left its own gate on the commit.
    is_routine = change.action != "reopened" and not is_request_label(added)
    routine = Routine(basis=change.topic.fingerprint, label_added=added or None, label_removed=removed or None)
    return Event(
        subject=change.subject,
        routine=routine if is_routine else None,
        urgency=Urgency.CHECK if needs_a_check or is_request_label(added) else Urgency.REST,
        unprompted=unprompted,
        actor=change.sender.person,
        at=change.topic.updated_at,
        request_label=printable(added) if is_request_label(added) else None,
    )


def _post_event(kind: Kind) -> Callable[[object], Event | Ignored]:
    def read(payload: object) -> Event | Ignored:
        change = _read(_PostChange, payload)
        post = change.post
        is_a_bots = (
            post.user.type == "Bot" or is_signed(post.body) or is_line_note(post.body)
        )  # with a token, we write as a person
        if is_a_bots and change.sender.id == post.user.id and change.action != "deleted":
            return Ignored("a bot's comment")
        # On an undebated subject only `/debate` matters, unless it is a pull request that a linked issue holds.
        may_ask = "/debate" in post.body.casefold() or change.shows_a_debate
        is_on_a_pull = kind is not Kind.COMMENT or change.topic.pull_request is not None
        return Event(
            subject=change.subject,
            routine=None if may_ask else Routine(),
            unprompted=(may_ask or is_on_a_pull) and might_be_command(post.body),
            actor=change.sender.person,
            at=post.at,
            edited_comment=kind.id(post.id) if change.action == "edited" and "body" in (change.changes or ()) else None,
        )

    return read


def _commit_event(payload: object) -> Event:
    """The code host finds the commit's pull requests, which the payload omits for forks. A queue's branch names one."""
    request = _read(_CheckRequest, payload)
    subject_id = commit_id(request.repository.full_name, request.commit.head_sha)
    queued = QUEUE_BRANCH.fullmatch(request.commit.head_ref)
    merges = IssueName(request.repository.full_name, int(queued[2])).id if queued else None
    return Event(
        subject=SubjectRef(tracker=TRACKER, id=subject_id), unprompted=True, merges=merges, urgency=Urgency.CHECK
    )


_TOPIC_ACTIONS = ("opened", "reopened", "edited", "closed", "labeled", "unlabeled")
_NEEDING_A_CHECK = ("opened", "reopened", "synchronize", "ready_for_review")
_POST_ACTIONS = ("created", "edited", "deleted")
_HANDLED: dict[str, tuple[Callable[[object], Event | Ignored], tuple[str, ...]]] = {
    "pull_request": (_pull_event, (*_TOPIC_ACTIONS, "synchronize", "ready_for_review", "converted_to_draft")),
    "issues": (_issue_event, (*_TOPIC_ACTIONS, "deleted", "transferred")),
    "issue_comment": (_post_event(Kind.COMMENT), _POST_ACTIONS),
    "pull_request_review": (_post_event(Kind.REVIEW), ("submitted", "edited")),
    "pull_request_review_comment": (_post_event(Kind.REVIEW_COMMENT), _POST_ACTIONS),
    "repository": (_rename_event, ("renamed", "transferred")),
    "merge_group": (_commit_event, ("checks_requested",)),
    "check_run": (_commit_event, ("rerequested",)),
    "check_suite": (_commit_event, ("rerequested",)),
}


def is_served(repository: str, patterns: Iterable[str]) -> bool:
    """Whether the operator's list, of `owner/name` and `owner/*`, allows a repository. An empty one allows all."""
    patterns = tuple(patterns)
    return not patterns or any(fnmatchcase(repository.lower(), pattern.lower()) for pattern in patterns)


class GitHubWebhook:
    def __init__(self, secret: str, repositories: Iterable[str] = ()) -> None:
        if not secret:
            raise DebatebotError("GitHub's deliveries can't be verified without GITHUB_WEBHOOK_SECRET.")
        self._secret = secret.encode()
        self._repositories = tuple(repositories)

    def __call__(self, body: bytes, headers: Mapping[str, str]) -> Event | Ignored:
        self._check_signature(body, headers.get("x-hub-signature-256", ""))
        payload = _decode(body)
        if not (event := headers.get("x-github-event")):
            raise BadPayload("The X-GitHub-Event header is missing.")
        if event not in _HANDLED:
            return Ignored("ping" if event == "ping" else "not an event that we use")
        read, actions = _HANDLED[event]
        envelope = _read(_Envelope, payload)
        if not is_served(envelope.repository.full_name, self._repositories):
            return Ignored("repository is not served")
        return read(payload) if envelope.action in actions else Ignored("not an action that we use")

    def _check_signature(self, body: bytes, signature: str) -> None:
        if not signature:
            raise BadSignature("The X-Hub-Signature-256 header is missing. Give the webhook a secret in GitHub.")
        expected = "sha256=" + hmac.new(self._secret, body, "sha256").hexdigest()
        if not (signature.isascii() and hmac.compare_digest(signature, expected)):
            raise BadSignature("The X-Hub-Signature-256 header doesn't match the body. Check GITHUB_WEBHOOK_SECRET.")


def _decode(body: bytes) -> object:
    """Goes by the signed bytes, not by the Content-Type header."""
    try:
        return json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
    except (ValueError, KeyError, RecursionError):
        raise BadPayload("The body is neither JSON nor a form with JSON in its `payload` field.") from None


def _read(shape: type[_Shape], payload: object) -> _Shape:
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its top level"
        raise BadPayload(f"The body is not a GitHub delivery: {place} is missing or malformed.") from None
