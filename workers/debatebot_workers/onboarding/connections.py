"""What `init` and `doctor` both need of a tracker: its admin API, its webhook address and the default repository."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from debatebot.core.toml import BadConfig
from debatebot.settings import Settings
from debatebot.trackers.github.admin import AppAdmin, token_owner
from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.names import Site
from debatebot.trackers.github.signin import App, Token
from debatebot.trackers.github.transport import Transport
from debatebot.trackers.linear.admin import LinearAdmin
from debatebot.trackers.linear.api import LinearApi
from debatebot.trackers.linear.sign_in import sign_in_from
from debatebot_workers.scan.repositories import host_of, is_remote, parse_repository


def webhook_url(settings: Settings, tracker: str) -> str | None:
    return settings.debatebot_public_url and f"{settings.debatebot_public_url}/webhooks/{tracker}"


def default_github_repository(settings: Settings) -> str | None:
    """`owner/name`, if DEBATEBOT_REPO is on our GitHub."""
    if not (spec := settings.debatebot_repo) or not is_remote(repository := parse_repository(spec)):
        return None
    our_host = urlsplit(Site(settings.github_api_url).web_url).hostname
    return repository.name if repository.name == spec or host_of(repository) == our_host else None


@contextmanager
def linear_admin(settings: Settings) -> Iterator[LinearAdmin]:
    if not (sign_in := sign_in_from(settings)):
        raise BadConfig("There is no sign-in for Linear. Set LINEAR_API_KEY.")
    with closing(LinearApi(settings.linear_api_url, sign_in)) as api:
        yield LinearAdmin(api)


@contextmanager
def app_admin(settings: Settings) -> Iterator[AppAdmin]:
    if not (settings.github_app_id and settings.github_private_key):
        raise BadConfig("GITHUB_APP_ID and GITHUB_PRIVATE_KEY go together, and only one of them is set.")
    with closing(Transport(Site(settings.github_api_url))) as transport:
        yield AppAdmin(App(settings.github_app_id, settings.github_private_key.get_secret_value()), transport)


def token_api(settings: Settings) -> closing[GitHubApi]:
    return closing(GitHubApi(_token(settings), settings.github_api_url))


def token_login(settings: Settings) -> str:
    with closing(Transport(Site(settings.github_api_url))) as transport:
        return token_owner(_token(settings), transport)


def _token(settings: Settings) -> Token:
    return Token(settings.github_token.get_secret_value() if settings.github_token else "")
