"""The hub behind HTTP, at an Enterprise Server's addresses: sign-in, REST, git, faults and signed webhooks."""

import base64
import gzip
import hmac
import json
import re
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal, get_args
from urllib.parse import parse_qsl, unquote, urlencode

from debatebot_workers.sandbox.delivery import Delivery
from debatebot_workers.sandbox.github import access, graph, rest_code, rest_threads
from debatebot_workers.sandbox.github.access import Caller
from debatebot_workers.sandbox.github.entities import Json, Refusal, Repo, User, not_found
from debatebot_workers.sandbox.github.hub import Hub
from debatebot_workers.sandbox.github.routes import Call, Route, first
from debatebot_workers.sandbox.github.views import stamp
from debatebot_workers.sandbox.server import HangUp, HttpRequest, HttpResponse, StandIn, json_response

Fault = Literal["rate_limit", "secondary_limit", "server_error", "lost_reply", "forbidden"]
_Work = Callable[[], HttpResponse]

_ROUTES = (*rest_threads.route, *rest_code.route)
_OTHERS = ("apps/get-repo-installation", "apps/create-installation-access-token", "users/get-authenticated", "graphql")
_GIT = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(?:info/refs\?service=)?git-upload-pack")
_UPLOAD = re.compile(r"/storage/([\w-]+)\?jwt=(\w+)&v=1")
_IN_REPOSITORY = re.compile(r"/api/v3/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)")


class GitHubStandIn(Hub, StandIn):
    """Takes both sign-ins at once: `token`, which acts as `owner`, and `app_id` with `private_key`, as `bot`."""

    app_id = str(access.APP_ID)

    def __init__(self) -> None:
        super().__init__()
        self.token = access.new_token("ghp")
        self.webhook_secret = access.new_token("sandbox")
        self.permissions = dict(access.PERMISSIONS)  # of the App and of the token
        self.token_seconds = 3600  # how long a new installation token lasts
        self.form_encoded = False  # how webhooks are sent
        self.calls: list[str] = []  # by GitHub's names for its operations, such as issues/create-comment
        self.writes: list[str] = []  # the method of each call that would change something
        self.limit_seconds = 1  # how long a rate limit is said to last
        self._expiries: dict[str, float] = {}
        self._faults: list[tuple[str, Fault]] = []
        self._uploads: dict[str, tuple[Repo, bytes]] = {}  # by UUID
        self._signature = uuid.uuid4().hex  # in the signed links to uploads

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._folder.cleanup()

    @property
    def api_url(self) -> str:
        return self.views.api

    @property
    def private_key(self) -> str:
        return access.app_key_pem()

    def installation_token(self) -> str:
        with self.lock:
            token = access.new_token(f"ghs_{self.app_id}")
            self._expiries[token] = time.time() + self.token_seconds
            return token

    def expire_tokens(self) -> None:
        """Ends every installation token now, before the time that it was given."""
        with self.lock:
            self._expiries.clear()

    def upload(self, repo: Repo, content: bytes) -> str:
        """The URL of a file that is pasted into a post. Only a browser's session can fetch that one."""
        name = str(uuid.uuid4())
        self._uploads[name] = repo, content
        return f"{self.url}/user-attachments/assets/{name}"

    def take_deliveries(self) -> list[Delivery]:
        """The webhooks for every change since the last call, oldest first."""
        with self.lock:
            unsent, self._unsent = self._unsent, []
        return [self._signed(event, payload) for event, payload in unsent]

    def fail_next(self, operation: str, how: Fault, times: int = 1) -> None:
        """Fails the next requests for an operation. A lost reply is the only fault that lets the write happen."""
        known = [*_OTHERS, *(route.name for route in _ROUTES)]
        if operation not in known or how not in get_args(Fault):
            raise ValueError(f"Expected one of {sorted(known)} and one of {get_args(Fault)}.")
        with self.lock:
            self._faults += [(operation, how)] * times

    def respond(self, request: HttpRequest) -> HttpResponse:
        try:
            if found := _GIT.fullmatch(request.path):
                return self._serve_git(request, found[1])
            if (found := _UPLOAD.fullmatch(request.path)) and found[2] == self._signature:
                return HttpResponse(400) if token_of(request) else HttpResponse(200, self._uploads[found[1]][1])
            with self.lock:
                operation, work = self._operation(request)
                is_query = operation == "graphql" and not json.loads(request.body)["query"].startswith("mutation")
                if request.method != "GET" and not is_query and not operation.startswith("apps/"):
                    self.writes.append(request.method)
                return self._serve(operation, work)
        except Refusal as refusal:
            body = {"message": str(refusal), "documentation_url": "https://docs.github.com/rest"}
            return json_response(body, refusal.status, refusal.headers)

    def _serve(self, operation: str, work: _Work) -> HttpResponse:
        self.calls.append(operation)
        fault = next((how for name, how in self._faults if name == operation), None)
        if fault is None:
            return work()
        self._faults.remove((operation, fault))
        if fault == "lost_reply":
            work()
            raise HangUp
        if fault == "server_error":
            return HttpResponse(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"})
        if fault == "secondary_limit":
            raise Refusal(403, "You have exceeded a secondary rate limit.", {"Retry-After": str(self.limit_seconds)})
        if fault == "rate_limit":
            reset = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + self.limit_seconds)}
            raise Refusal(403, "API rate limit exceeded.", reset | {"X-RateLimit-Limit": "5000"})
        raise Refusal(403, "Resource not accessible by integration")

    def _operation(self, request: HttpRequest) -> tuple[str, _Work]:
        path, token = request.path.partition("?")[0], token_of(request)
        if (request.method, path) == ("POST", f"/api/v3/app/installations/{access.INSTALLATION_ID}/access_tokens"):
            return "apps/create-installation-access-token", lambda: self._mint(token)
        if (request.method, path) == ("GET", "/api/v3/user"):
            return "users/get-authenticated", lambda: self._profile(self._caller(token))
        if (request.method, path) == ("POST", "/api/graphql"):
            return "graphql", lambda: self._graphql(self._caller(token), request)
        if not (found := _IN_REPOSITORY.fullmatch(path)):
            raise not_found()
        name, rest = found[1] or found[2], found[3]
        if (request.method, rest) == ("GET", "/installation"):
            return "apps/get-repo-installation", lambda: self._installation(token, name)
        route = first([each for each in _ROUTES if each.method == request.method and each.pattern.fullmatch(rest)])
        return route.name, lambda: self._rest(request, route, name, rest)

    def _rest(self, request: HttpRequest, route: Route, name: str, path: str) -> HttpResponse:
        caller, repo, query = self._caller(token_of(request)), self._repo(name), request.path.partition("?")[2]
        if not caller.sees(repo):
            raise not_found()
        if name.lower() not in (repo.name.lower(), str(repo.id)):
            raise self._moved(repo, f"{path}?{query}".rstrip("?"), request.method)
        found = route.pattern.fullmatch(path)
        arguments = {key: unquote(value) for key, value in (found.groupdict() if found else {}).items()}
        is_pull = any(str(pull.number) == arguments.get("number") for pull in repo.pulls)
        permission = "pull_requests" if is_pull else route.permission
        caller.require(repo, permission, "read" if request.method == "GET" else "write")
        user = caller.user or User("stranger", "none")
        call = Call(self, repo, user, path, arguments, dict(parse_qsl(query)), json.loads(request.body or "{}"))
        answer = route.handle(call)
        if isinstance(answer, dict) and ".full+json" in request.headers.get("accept", ""):
            answer |= {"body_html": self._images_in(answer.get("body") or "", caller)}
        return json_response(answer, route.status, call.headers)

    def _images_in(self, body: str, caller: Caller) -> str:
        """As much of a rendered post as we need: signed links to the uploads that the caller may see."""
        names = (name for name, (repo, _) in self._uploads.items() if name in body and caller.sees(repo))
        return "".join(f'<img src="{self.url}/storage/{name}?jwt={self._signature}&amp;v=1">' for name in names)

    def _serve_git(self, request: HttpRequest, name: str) -> HttpResponse:
        token = token_of(request)
        if token and not request.headers["authorization"].lower().startswith("basic "):
            token = "git takes no bearer token"
        try:
            caller, repo = self._caller(token), self._repo(name)
            caller.require(repo, "contents", "read")
        except Refusal as refusal:
            if token and refusal.status != 401:
                raise
            return HttpResponse(401, b"Invalid username or token.", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        body = gzip.decompress(request.body) if request.headers.get("content-encoding") == "gzip" else request.body
        is_first = request.method == "GET"
        pack = repo.git.upload_pack(None if is_first else body, request.headers.get("git-protocol", ""))
        kind = "advertisement" if is_first else "result"
        return HttpResponse(200, pack, {"Content-Type": f"application/x-git-upload-pack-{kind}"})

    def _caller(self, token: str) -> Caller:
        if not token:
            return Caller(None, False, {})
        if token == self.token:
            return Caller(self.owner, False, self.permissions)
        if self._expiries.get(token, 0) > time.time():
            return Caller(self.bot, True, self.permissions)
        raise Refusal(401, "Bad credentials")

    def _repo(self, name: str) -> Repo:
        current = [repo for repo in self.repositories if name.lower() in (repo.name.lower(), str(repo.id))]
        return first(current + [repo for repo in self.repositories if name.lower() in repo.former_names])

    def _moved(self, repo: Repo, path: str, method: str) -> Refusal:
        location = {"Location": f"{self.api_url}/repositories/{repo.id}{path}"}
        return Refusal(301 if method == "GET" else 307, "Moved Permanently", location)

    def _installation(self, token: str, name: str) -> HttpResponse:
        access.check_jwt(token)
        if not self._repo(name).installed:
            raise not_found()
        slug = self.bot.name.removesuffix("[bot]")
        return json_response(self.views.installation(access.INSTALLATION_ID, access.APP_ID, slug, self.permissions))

    def _mint(self, token: str) -> HttpResponse:
        access.check_jwt(token)
        made = self.installation_token()
        expiry = stamp(datetime.fromtimestamp(self._expiries[made], UTC))
        return json_response({"token": made, "expires_at": expiry, "permissions": self.permissions}, 201)

    def _profile(self, caller: Caller) -> HttpResponse:
        if caller.is_app:
            raise Refusal(403, "Resource not accessible by integration")
        return json_response(self.views.profile(_signed_in(caller)))

    def _graphql(self, caller: Caller, request: HttpRequest) -> HttpResponse:
        return json_response(graph.answer(self, caller, _signed_in(caller), json.loads(request.body)))

    def _signed(self, event: str, payload: Json) -> Delivery:
        text = json.dumps(payload | {"installation": {"id": access.INSTALLATION_ID}}, separators=(",", ":"))
        body = (urlencode({"payload": text}) if self.form_encoded else text).encode()
        headers = {
            "content-type": "application/x-www-form-urlencoded" if self.form_encoded else "application/json",
            "x-github-delivery": str(uuid.uuid4()),
            "x-github-event": event,
            "x-hub-signature-256": "sha256=" + hmac.new(self.webhook_secret.encode(), body, "sha256").hexdigest(),
        }
        return Delivery(body, headers)


def _signed_in(caller: Caller) -> User:
    if caller.user is None:
        raise Refusal(401, "Requires authentication")
    return caller.user


def token_of(request: HttpRequest) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value
    name, _, password = base64.b64decode(value).decode().partition(":")
    return password or name
