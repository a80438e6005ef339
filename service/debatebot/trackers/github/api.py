"""Signed-in, paged and typed calls to GitHub, shared by the tracker and the code host."""

import logging
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, urlsplit

from pydantic import SecretStr

from debatebot.core.evidence import Repository
from debatebot.core.subject import Person
from debatebot.trackers.base import RateLimited, TrackerError, TrackerUnavailable
from debatebot.trackers.github import overview, wire
from debatebot.trackers.github.errors import Forbidden, Reply, rate_limited, refusal
from debatebot.trackers.github.names import PUBLIC_API, REPOSITORY, TRACKER, IssueName, Site
from debatebot.trackers.github.signin import App, Installations, NotInstalled, Token
from debatebot.trackers.github.transport import JSON, Model, Query, Transport, decode, parse
from debatebot.trackers.rate_limits import Throttle

log = logging.getLogger(__name__)

PAGE = 100
_NEXT_PAGE = re.compile(r'<([^>]*)>;\s*rel="next"')
_Value = TypeVar("_Value")


class GitHubApi:
    """One for each thread. Paths are relative to a repository, whose name also picks the App's installation.

    A read with `reuse` takes the last answer to the same question, if there was one since `close`.
    """

    def __init__(
        self,
        credentials: Token | App,
        api_url: str = PUBLIC_API,
        throttle: Throttle | None = None,
        writes_per_minute: int | None = None,
    ) -> None:
        self._throttle, self._writes_per_minute = throttle, writes_per_minute
        self.site = Site(api_url.rstrip("/"))
        self._transport = Transport(self.site)
        self._hint = credentials.hint
        self._source = Installations(credentials, self._transport) if isinstance(credentials, App) else credentials
        self._answers: dict[tuple[str, str, str], object] = {}
        self._overviews: dict[str, overview.Overview] = {}  # the latest of each repository

    def get(self, model: type[Model], repository: str, path: str, *, reuse: bool = False, **query: str) -> Model:
        def ask() -> Model:
            return parse(model, self.call("GET", repository, path, query=query))

        return self._remember((repository.lower(), path, str(query)), ask, reuse)

    def pages(
        self, model: type[Model], repository: str, path: str, *, under: str = "", reuse: bool = False, **query: Any
    ) -> list[Model]:
        """Every item of a list, which some replies wrap `under` a key."""

        def ask() -> list[Model]:
            return [parse(model, item) for item in self._items(repository, path, under, query)]

        return self._remember((repository.lower(), path, str(query)), ask, reuse)

    def changed_files(self, repository: str, number: int, head: str, base: str) -> list[wire.ChangedFile]:
        """Listed once for each head and base that a pull request is seen to have."""
        path = f"/pulls/{number}/files"
        key = (repository.lower(), path, f"{base}...{head}")
        return self._remember(key, lambda: self.pages(wire.ChangedFile, repository, path), reuse=True)

    def call(self, method: str, repository: str, path: str, body: object = None, query: Query | None = None) -> Any:
        return decode(self._send(method, _address(repository, path), repository, query, body))

    def get_elsewhere(self, model: type[Model], home: str | None, repository: str, path: str) -> Model:
        """Reads from any repository with the access that we have at `home`, or with a stranger's."""
        return parse(model, decode(self._send("GET", _address(repository, path), home)))

    def rendered(self, repository: str, path: str, as_stranger: bool) -> str:
        """An issue's or a pull request's description, as HTML."""

        def ask() -> str:
            home = None if as_stranger else repository
            reply = self._send("GET", _address(repository, path), home, accept="application/vnd.github.full+json")
            return parse(wire.Issue, decode(reply)).body_html

        return self._remember((repository.lower(), path, "rendered"), ask, reuse=True)

    def graphql(self, repository: str, document: str, **variables: object) -> dict[str, Any]:
        """The data, in which whatever is gone or hidden is null."""
        return self._graphql(repository, document, variables, may_have_gaps=True)

    def read_overview(self, name: IssueName, pull: wire.Pull) -> overview.Overview | None:
        """None unless all of it was answered: a part that is hidden from us would read like one that is absent."""
        self._overviews.pop(name.repository, None)
        variables = overview.variables(name, pull, self.app_id(name.repository))
        try:
            data = self._graphql(name.repository, overview.QUERY, variables, may_have_gaps=False)
            found = (data["repository"] or {}) | {"pull": pull, "viewer": data.get("viewer")}
            self._overviews[name.repository] = parse(overview.Overview, found)
        except RateLimited:
            raise
        except TrackerError as error:
            log.info("%s is read with several requests in place of one. %s", name.id, error)
        return self.last_overview(name.repository)

    def last_overview(self, repository: str) -> overview.Overview | None:
        return self._overviews.get(repository.lower())

    def forget(self, repository: str, path: str) -> None:
        """To be called before a write that changes what a path lists, as its reply may be lost."""
        self._answers = {key: value for key, value in self._answers.items() if key[:2] != (repository.lower(), path)}

    def app_id(self, repository: str) -> int | None:
        """None when we sign in with a token."""
        return self._source.on(repository.lower()).app_id if isinstance(self._source, Installations) else None

    def is_ours(self, repository: str, author: Person) -> bool:
        login = self.login(repository)
        return author.name.lower() == login.lower() if login else author.is_bot

    def login(self, repository: str) -> str | None:
        """Whose name is on what we write. None if GitHub won't say, which happens only to a bot's token."""
        if isinstance(self._source, Installations):
            return f"{self._source.on(repository.lower()).app_slug}[bot]"
        if (seen := self.last_overview(repository)) and seen.login:
            return seen.login
        return self._remember(("", "/user", ""), lambda: self._ask_login(repository), reuse=True)

    def source(self, repo: wire.Repo) -> Repository:
        """Its address comes from our settings and not from a reply, because the token goes there."""
        web_url = f"{self.site.web_url}/{repo.full_name}"
        try:
            token = SecretStr(self._token(repo.full_name))
        except NotInstalled:
            token = None
        return Repository(name=repo.full_name, url=f"{web_url}.git", web_url=web_url, token=token)

    def close(self) -> None:
        """Ends a job. The next call connects again, and tokens are kept."""
        self._answers.clear()
        self._overviews.clear()
        self._transport.close()

    def _graphql(self, repository: str, document: str, variables: object, may_have_gaps: bool) -> dict[str, Any]:
        body = {"query": document, "variables": variables}
        with self._turn(repository, is_write=document.startswith("mutation")):
            reply = self._exchange("POST", self.site.graphql_url, repository, None, body, JSON)
            answer = decode(reply)
            errors = answer.get("errors") or ()
            if any(error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for error in errors):
                raise rate_limited(reply)
        if any("something went wrong" in error.get("message", "").lower() for error in errors):
            raise TrackerUnavailable(f"GitHub's GraphQL API failed ({reply.message}).")
        if not answer.get("data") or (errors and not may_have_gaps):
            raise TrackerError(f"GitHub's GraphQL API refused ({reply.message}).")
        return cast("dict[str, Any]", answer["data"])

    def _ask_login(self, repository: str) -> str | None:
        try:
            return parse(wire.User, decode(self._send("GET", "/user", repository))).login
        except Forbidden:
            pass
        try:
            return str(self.graphql(repository, "query { viewer { login } }")["viewer"]["login"])
        except TrackerUnavailable:
            raise
        except TrackerError:
            return None

    def _remember(self, key: tuple[str, str, str], ask: Callable[[], _Value], reuse: bool) -> _Value:
        if not reuse or key not in self._answers:
            self._answers.pop(key, None)  # if it is gone now, the old answer must go too
            self._answers[key] = ask()
        return cast("_Value", self._answers[key])

    def _items(self, repository: str, path: str, under: str, query: Query) -> list[object]:
        items: list[object] = []
        query = {**query, "per_page": PAGE}
        while True:
            reply = self._send("GET", _address(repository, path), repository, query)
            page = decode(reply)
            page = page.get(under) if isinstance(page, dict) else page
            if not isinstance(page, list):
                raise TrackerError(f"GitHub's reply to {path} is not a list. Check GITHUB_API_URL.")
            items += page
            link = _NEXT_PAGE.search(reply.headers.get("link", ""))
            if not link or not page:
                return items
            query = dict(parse_qsl(urlsplit(link[1]).query))  # only its query: the link doesn't choose the host

    def _token(self, repository: str) -> str:
        return self._source.value if isinstance(self._source, Token) else self._source.token(repository.lower())

    def _send(
        self,
        method: str,
        path: str,
        home: str | None,
        query: Query | None = None,
        body: object = None,
        accept: str = JSON,
    ) -> Reply:
        with self._turn(home, is_write=method != "GET"):
            return self._exchange(method, path, home, query, body, accept)

    def _turn(self, home: str | None, is_write: bool) -> AbstractContextManager[None]:
        """An App has an allowance for each account that it is installed on. Anonymous requests aren't counted."""
        if not (self._throttle and home):
            return nullcontext()
        account = home.partition("/")[0].lower() if isinstance(self._source, Installations) else ""
        return self._throttle.request(TRACKER, account, self._writes_per_minute if is_write else None)

    def _exchange(
        self, method: str, path: str, home: str | None, query: Query | None, body: object, accept: str
    ) -> Reply:
        reply = self._transport.send(method, path, home and self._token(home), query, body, accept)
        if reply.status == 401 and home and isinstance(self._source, Installations):
            self._source.forget(home.lower())  # a 401 means that nothing was done, so even a write can go again
            reply = self._transport.send(method, path, self._token(home), query, body, accept)
        if reply.status >= 300:
            raise refusal(method, path, reply, self._hint)
        return reply


def _address(repository: str, path: str) -> str:
    if not re.fullmatch(REPOSITORY, repository):
        raise TrackerError(f"{repository!r} doesn't name a GitHub repository, as owner/name does.")
    return f"/repos/{repository}{path}"
