"""What the reviewers are shown, and what they cite."""

from typing import Literal, Protocol, Self

from pydantic import SecretStr

from debatebot.core.base import Frozen


class Tip(Frozen):
    """One version of a pull request's diff."""

    head: str
    base: str  # a branch
    fork: str = ""  # the commit at which the head leaves it


class Repository(Frozen):
    """Where to fetch code from."""

    name: str  # shown to people, so it holds no credentials and no local path
    url: str  # a git URL or a folder
    commit: str | None = None  # None is the tip of the default branch
    ref: str | None = None  # fetched to obtain `commit`, such as refs/pull/7/head
    base: str | None = None  # for a diff: the commit or branch that it is to be merged into
    since: Tip | None = None  # the version that was last reviewed; only what is new since is under review
    web_url: str | None = None  # permalinks are {web_url}/blob/{commit}/{path}
    token: SecretStr | None = None  # for the host in `url` alone


class Pin(Frozen):
    """The exact commit of a repository that a debate saw."""

    repository: str
    commit: str
    web_url: str | None = None


class Part(Frozen):
    """Something that belongs with a subject, such as a document or a sub-issue, and how much of it was read."""

    name: str
    url: str = ""
    state: Literal["read", "cut", "unread"] = "read"
    why: str = ""

    def cut(self, why: str) -> Self:
        return self.model_copy(update={"state": "cut", "why": why})

    def unread(self, why: str) -> Self:
        return self.model_copy(update={"state": "unread", "why": why})


class Image(Frozen):
    label: str  # we write it, so it is trusted: "image 2"
    media_type: str
    data: str  # base64
    width: int
    height: int

    @property
    def tokens(self) -> int:
        """One for each square of 28 pixels, as Claude counts."""
        return -(-self.width // 28) * -(-self.height // 28)


class Exhibit(Frozen):
    """A piece of untrusted text to put before a model."""

    title: str
    text: str
    essential: bool = False  # when room is short it is shortened, never dropped
    part: Part | None = None
    image: Image | None = None  # the picture that the text is about


class Evidence(Frozen):
    """A quote from the subject or, with a path, from the code."""

    quote: str
    path: str | None = None
    line: int | None = None
    verified: bool = False  # code found the quote where it is said to be
    url: str | None = None
    part: str | None = None  # the name of the part that it was found in, if not the subject's own text
    is_rule: bool = False  # it is given as one of the team's own rules

    @property
    def place(self) -> str:
        if self.path is None:
            return self.part or "the text"
        return f"{self.path}:{self.line}" if self.line else self.path


def letters(text: str) -> str:
    """For comparing quotes, whatever their spacing, case and markup."""
    return "".join(filter(str.isalnum, text.casefold()))


class Codebase(Protocol):
    """Read-only access to the pinned code. Whatever comes out has had its secrets redacted."""

    @property
    def pins(self) -> tuple[Pin, ...]:
        """Empty when the debate has no repository."""

    @property
    def tip(self) -> Tip | None:
        """None unless it is a change."""

    def search(self, query: str, limit: int = 3) -> list[Exhibit]:
        """The best excerpts for some words or symbols, with line numbers."""

    def read(self, path: str, line: int | None = None) -> Exhibit | None:
        """A bounded excerpt of a file, from its top or around a line. None if it is absent or unreadable."""

    def paths(self) -> list[str]:
        """Every readable file."""

    def check(self, evidence: Evidence) -> Evidence:
        """The same citation, verified and with its line corrected if the quote is in that file."""
