"""Makes a GitHub App, or takes a token, and points its webhook at us."""

import re
import secrets

from debatebot.core.base import DebatebotError
from debatebot.trackers.base import TrackerUnavailable
from debatebot.trackers.github import admin, setup
from debatebot.trackers.github.errors import Forbidden, Missing
from debatebot.trackers.github.names import Site
from debatebot_workers.onboarding import manual_steps
from debatebot_workers.onboarding.connections import (
    app_admin,
    default_github_repository,
    token_api,
    token_login,
    webhook_url,
)
from debatebot_workers.onboarding.init.app_page import PAGE_FILE, AppPage, code_in, pending_state
from debatebot_workers.onboarding.init.interview import Interview

_SECRET = "GITHUB_WEBHOOK_SECRET"
_RESUME = "run `debatebot init --github-redirect 'ADDRESS'` within the hour"


def set_up_app(interview: Interview) -> None:
    url = _begin(interview)
    if not (interview.settings.github_app_id or interview.settings.github_private_key):
        _create_app(interview)
    with app_admin(interview.settings) as app:
        registration = app.registration()
        interview.keep("GITHUB_APP_ID", "GITHUB_PRIVATE_KEY")
        interview.say("ok", f"Signed in as the App {registration.name}.")
        try:
            app.point_webhook(url, interview.secret(_SECRET))
        except Missing:
            raise DebatebotError("The App's webhook is off. In its settings, under Webhook, tick Active.") from None
        interview.say("ok", f"Its webhook goes to {url}")
        if interview.flags.adr_pull_requests and registration.permissions.get("contents") != "write":
            interview.to_do("In the App's settings, under Permissions & events, set Contents to Read and write.")
        if not app.installations():
            interview.say("NEXT", f"Install it on your repositories: {registration.install_url}")


def set_up_token(interview: Interview) -> None:
    if interview.settings.is_github_app:
        raise DebatebotError("An App is set up, and wins over a token. Remove GITHUB_APP_ID and GITHUB_PRIVATE_KEY.")
    url = _begin(interview)
    interview.sign_in("GITHUB_TOKEN", manual_steps.GITHUB_TOKEN, token_login)
    secret, repository = interview.secret(_SECRET), default_github_repository(interview.settings)
    if repository and _put_webhook(interview, repository, url, secret):
        interview.say("ok", f"The webhook of {repository} goes to {url}")
    else:
        steps = manual_steps.github_webhook(interview.settings, repository or "OWNER/NAME")
        interview.say("NEXT", f"Add a webhook to each repository that lacks one. {steps}")


def _begin(interview: Interview) -> str:
    """Settles which GitHub it is, and returns where its webhooks are to go."""
    if host := interview.flags.github_host:
        interview.save(GITHUB_API_URL=_api_url(host))
    interview.keep("GITHUB_API_URL")
    if not (url := webhook_url(interview.settings, "github")):
        raise DebatebotError("The webhook needs the public address.")
    return url


def _api_url(host: str) -> str:
    if not (found := re.fullmatch(r"(https?://)?([\w.-]+(?::\d+)?)(?:/api/v3)?/?", host.strip().lower())):
        raise DebatebotError("--github-host takes a host's name, such as github.example.com or acme.ghe.com.")
    scheme, name = found[1] or "https://", found[2]
    if hosted := re.fullmatch(r"(?:api\.|www\.)?(github\.com|[\w-]+\.ghe\.com)", name):
        return f"https://api.{hosted[1]}"
    return f"{scheme}{name}/api/v3"


def _put_webhook(interview: Interview, repository: str, url: str, secret: str) -> bool:
    with token_api(interview.settings) as api:
        hooks = admin.webhooks_at(api, repository, url, f"{interview.former_url}/webhooks/github")
        if hooks is None:
            return False
        try:
            admin.put_webhook(api, repository, hooks[0] if hooks else None, url, secret)
        except (Forbidden, Missing):
            return False
    return True


def _create_app(interview: Interview) -> None:
    address = interview.flags.github_redirect
    code = code_in(address, pending_state()) if address else _code_from_browser(interview)
    try:
        app = setup.convert(Site(interview.settings.github_api_url), code)
    except TrackerUnavailable as error:
        raise DebatebotError(f"{error} Copy the address that your browser ended at, and {_RESUME}.") from None
    made = {"GITHUB_APP_ID": str(app.id), "GITHUB_PRIVATE_KEY": app.pem.get_secret_value().strip()}
    if app.webhook_secret and _SECRET not in interview.variables:
        made[_SECRET] = app.webhook_secret.get_secret_value()
    interview.save(**made)  # in one write: GitHub shows the key only once
    PAGE_FILE.unlink(missing_ok=True)
    interview.say("ok", "Made the App, and saved its key in .env.")


def _code_from_browser(interview: Interview) -> str:
    with AppPage() as page:
        is_redefined = interview.flags.org or interview.flags.adr_pull_requests is not None
        if interview.interactive or is_redefined or not pending_state():
            _write_page(interview, page)
        if interview.interactive:
            interview.say("", f"Open {page.link}")
            interview.say("", f"No browser here? Copy {PAGE_FILE} to a computer that has one, and open it there.")
            interview.say("", "Waiting. If GitHub sends you to a page that doesn't load, paste its address here.")
            page.open_in_browser()
        while interview.interactive and (address := page.next_address()):
            try:
                return code_in(address, page.state)
            except DebatebotError as error:
                interview.say("FAIL", str(error))
    raise DebatebotError(
        f"Open {PAGE_FILE} in a browser, on any computer. GitHub will make the App, and send you to a page that "
        f"doesn't load. Copy that page's address, and {_RESUME}."
    )


def _write_page(interview: Interview, page: AppPage) -> None:
    flags, settings = interview.flags, interview.settings
    question = "Organisation that owns the repositories (Enter for your own account)"
    organisation = _account(flags.org) if flags.org else interview.ask_until(question, _account, "")
    may_propose = flags.adr_pull_requests
    if may_propose is None:
        may_propose = interview.confirm("May it open pull requests with decision records (ADRs)? That lets it push")
    name = f"debatebot-{organisation or secrets.token_hex(2)}"  # an App's name must be unique on GitHub
    page.write(
        setup.registration_url(Site(settings.github_api_url), organisation, page.state),
        organisation or "your own account",
        setup.manifest(name, str(settings.debatebot_public_url), page.url, may_propose),
    )


def _account(name: str) -> str:
    name = name.strip().removeprefix("@")
    if not re.fullmatch(r"[\w-]*", name, re.ASCII):
        raise DebatebotError("Give the organisation's name as its address has it: acme, for github.com/acme.")
    return name
