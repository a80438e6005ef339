"""Everything the operator sets: the environment, `.env` and the TOML config. Read once, then passed in."""

import io
import os
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from debatebot.config import Config
from debatebot.core.base import Frozen
from debatebot.core.toml import BadConfig, parse_toml
from debatebot.files import read_text


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "debatebot")


class Environment(Frozen):
    """A field for each variable, in lower case."""

    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    openai_base_url: str | None = None
    openai_api_key: SecretStr | None = None
    redis_url: SecretStr | None = None
    linear_api_key: SecretStr | None = None
    linear_client_id: str | None = None
    linear_client_secret: SecretStr | None = None
    linear_webhook_secret: SecretStr | None = None
    linear_api_url: str = "https://api.linear.app/graphql"
    github_token: SecretStr | None = None
    github_app_id: str | None = None
    github_private_key: SecretStr | None = None
    github_webhook_secret: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    debatebot_repo: str | None = None
    debatebot_data_dir: Path = Field(default_factory=_default_data_dir)
    debatebot_config: Path | None = None
    debatebot_web_token: SecretStr | None = None

    @field_validator("anthropic_base_url", "openai_base_url", "linear_api_url", "github_api_url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("it must begin with http:// or https:// and name a host")
        return url and url.rstrip("/")

    @field_validator("debatebot_data_dir", "debatebot_config")
    @classmethod
    def _is_absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()


class Settings(Environment):
    """Building one directly reads nothing from the machine; `load_settings` does."""

    config: Config = Config()


class _Variables(BaseSettings, Environment):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore")


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """The environment wins over `.env`. An empty variable counts as unset."""
    given = _read_env_file(env_file) | EnvSettingsSource(_Variables)()
    values = {name: value.strip() for name, value in given.items() if name in Environment.model_fields}
    try:
        settings = Settings(**{name: value for name, value in values.items() if value})
    except ValidationError as error:
        faults = (f"{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}." for e in error.errors())
        raise BadConfig("\n".join(faults)) from None  # the cause would print the value, which may be secret
    if path := settings.debatebot_config:
        return settings.model_copy(update={"config": parse_toml(read_text(path), Config, str(path))})
    return settings


def _read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    text = read_text(path)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            blank_lines = len(binding.original.string) - len(binding.original.string.lstrip("\n"))
            raise BadConfig(f"{path}, line {binding.original.line + blank_lines}: expected NAME=value.")
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)  # a secret may hold ${...}
    return {name.lower(): value for name, value in values.items() if value}
