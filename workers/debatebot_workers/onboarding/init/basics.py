"""The steps that don't depend on a tracker."""

import ipaddress
import re
import subprocess
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from debatebot.core.base import DebatebotError
from debatebot.files import write_text
from debatebot.settings import ENV_FILE, Settings, with_config
from debatebot_workers.models import check_models, is_configured
from debatebot_workers.models.clouds import AWS_KEYS, CLOUDS, Cloud, cloud_of
from debatebot_workers.onboarding.init.interview import Interview
from debatebot_workers.onboarding.output import heading
from debatebot_workers.scan import parse_repository
from debatebot_workers.scan.repositories import is_remote

_CONFIG = "debatebot.toml"
_NEEDS_ADDRESS = (
    "Webhooks need a public HTTPS address that forwards to port 8000 here. For a trial, run "
    "`cloudflared tunnel --url http://127.0.0.1:8000` in another terminal, and use the address that it prints."
)


def write_files(interview: Interview) -> None:
    """Unlike other steps, this ends the run if it fails: none of them could save its work."""
    heading("Files")
    interview.save()
    interview.secret("DEBATEBOT_WEB_TOKEN")
    interview.keep("REDIS_URL", "DEBATEBOT_DATA_DIR", "DEBATEBOT_CONFIG")
    interview.say("ok", f"{ENV_FILE} holds the settings and secrets. Only you can read it.")
    if _git_would_add(ENV_FILE):
        interview.say("note", f"This folder is in a git repository. Add {ENV_FILE} to its .gitignore.")
    path = interview.settings.debatebot_config or Path(_CONFIG)
    if not path.exists():
        write_text(path, files(__package__).joinpath(_CONFIG).read_text(encoding="utf-8"))
    if not interview.settings.debatebot_config:
        interview.save(DEBATEBOT_CONFIG=_CONFIG)
    try:
        with_config(interview.settings)
        interview.say("ok", f"{path.name} is the config. Nothing in it needs changing to start.")
    except DebatebotError as error:
        interview.to_do(str(error))


def choose_model(interview: Interview) -> None:
    if interview.interactive and not is_configured(interview.settings):
        _ask_for_model(interview)
    if cloud := cloud_of(interview.settings):
        _set_up_cloud(interview, cloud)
    settings = with_config(interview.settings)
    check_models(settings)
    if settings.openai_base_url:
        interview.keep("OPENAI_BASE_URL", "OPENAI_API_KEY")
    if cloud:
        interview.say("ok", f"Using Claude on {cloud.title}. `debatebot doctor` tries each model.")
    else:
        interview.keep("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
        interview.say("ok", "Using Claude." if settings.anthropic_api_key else f"Using {settings.openai_base_url}")


def choose_address(interview: Interview, linear: bool, github: bool) -> None:
    settings, usual = interview.settings, Settings()
    on_github_com = github and not interview.flags.github_host and settings.github_api_url == usual.github_api_url
    must_be_public = on_github_com or (linear and settings.linear_api_url == usual.linear_api_url)

    def accept(answer: str) -> None:
        interview.save(DEBATEBOT_PUBLIC_URL=_base_address(answer, must_be_public))

    if given := interview.flags.url or settings.debatebot_public_url:
        accept(given)
    elif interview.interactive:
        interview.say("", _NEEDS_ADDRESS)
        interview.ask_until("Address", accept)
    else:
        raise DebatebotError(f"Give --url. {_NEEDS_ADDRESS}")
    interview.say("ok", f"Webhooks will come to {interview.settings.debatebot_public_url}")


def choose_repository(interview: Interview) -> None:
    def accept(spec: str) -> None:
        if spec:
            repository = parse_repository(spec)
            interview.save(DEBATEBOT_REPO=spec if is_remote(repository) else repository.url)

    if interview.flags.repo:
        accept(interview.flags.repo)
    elif not (interview.settings.debatebot_repo or interview.is_rerun):
        interview.ask_until("Repository (owner/name, a git URL or a folder; Enter for none)", accept, "")
    interview.keep("DEBATEBOT_REPO")
    if spec := interview.settings.debatebot_repo:
        interview.say("ok", f"Reviewers will read {parse_repository(spec).name}.")
    else:
        interview.say("note", "There is no default repository, so Linear issues get no code. To name one, give --repo.")


def _ask_for_model(interview: Interview) -> None:
    interview.say("", "For Claude, make a key at https://console.anthropic.com/settings/keys")
    if key := interview.ask("ANTHROPIC_API_KEY (hidden; Enter for your own cloud or server)", "", hidden=True):
        interview.save(ANTHROPIC_API_KEY=key)
        return

    def accept(answer: str) -> None:
        if answer.lower() in CLOUDS:
            interview.save(DEBATEBOT_CLOUD=answer.lower())
        else:
            interview.save(OPENAI_BASE_URL=answer)

    interview.ask_until("bedrock, vertex, or an OpenAI-compatible address such as http://127.0.0.1:8080/v1", accept)
    if interview.settings.debatebot_cloud:
        return
    if key := interview.ask("OPENAI_API_KEY (hidden; Enter for none)", "", hidden=True):
        interview.save(OPENAI_API_KEY=key)


def _set_up_cloud(interview: Interview, cloud: Cloud) -> None:
    for name, example in cloud.required.items():
        if name not in interview.variables and (answer := interview.ask(f"{name}, such as {example}")):
            interview.save(**{name: answer})
    expiring = AWS_KEYS if "AWS_SESSION_TOKEN" in interview.variables else ()
    interview.keep(*(name for name in cloud.variables if name not in expiring))
    if set(expiring) & set(cloud.sign_in):
        interview.say("note", "This shell's AWS keys expire, so they aren't saved. Use a role or a profile.")
    elif not interview.variables.keys() & cloud.sign_in:
        interview.say("note", f"This machine's own {cloud.title} sign-in will be used. docs/models.md has more.")


def _base_address(text: str, must_be_public: bool) -> str:
    url = re.sub(r"(/webhooks(/linear|/github)?)?/*$", "", text.strip())
    url = url if "://" in url else f"https://{url}"
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/[\w./~%-]*)?", url):
        raise DebatebotError("That is not an address such as https://debatebot.example.com")
    if must_be_public and not (url.startswith("https://") and _is_public(urlsplit(url).hostname or "")):
        raise DebatebotError(f"The tracker can't deliver to {url}. {_NEEDS_ADDRESS}")
    return url


def _is_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith((".localhost", ".local", ".internal"))


def _git_would_add(path: Path) -> bool:
    try:
        asked = subprocess.run(["git", "check-ignore", "--quiet", path], stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return False
    return asked.returncode == 1  # 0 means that git ignores it, and 128 that there is no repository
