import pytest

from debatebot.core.base import DebatebotError
from debatebot.settings import load_settings


def test_the_environment_wins_over_the_env_file_unless_it_is_empty(terminal):
    (terminal.folder / ".env").write_text("DEBATEBOT_REPO=a/file\nLINEAR_API_KEY=from-file\nOTHER_APP=1\n")
    terminal.export(DEBATEBOT_REPO="a/environment", LINEAR_API_KEY="")
    settings = load_settings()

    assert settings.debatebot_repo == "a/environment"
    assert settings.linear_api_key.get_secret_value() == "from-file"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_work(terminal, encoding):
    env = 'export LINEAR_WEBHOOK_SECRET="a${b}#c" # from Linear\r\nDEBATEBOT_CONFIG = config.toml \r\n'
    (terminal.folder / ".env").write_bytes(env.encode(encoding))
    (terminal.folder / "config.toml").write_bytes('[policy]\r\nstyle = "terse"\r\n'.encode(encoding))
    settings = load_settings()

    assert settings.linear_webhook_secret.get_secret_value() == "a${b}#c"
    assert settings.config.policy.style == "terse"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[policy]\n\nstlye = "terse"', "config.toml, line 3: policy.stlye is not a setting. Did you mean style?"),
        ('[polcy]\nstyle = "terse"', "config.toml, line 1: polcy is not a setting. Did you mean policy?"),
        ('[policy]\nmode = "strict"', "line 2: policy.mode: Input should be 'enforce' or 'advise'."),
        ("[policy]\nstyle = terse", "config.toml is not valid TOML: Invalid value (at line 2, column 9)."),
    ],
)
def test_a_mistake_in_the_config_is_named_with_its_line(terminal, config, message):
    (terminal.folder / "config.toml").write_text(config)
    terminal.export(DEBATEBOT_CONFIG="config.toml")

    with pytest.raises(DebatebotError) as error:
        load_settings()
    assert str(error.value).endswith(message)


def test_a_broken_env_line_is_named_without_its_text(terminal):
    (terminal.folder / ".env").write_text("A=1\n\nLINEAR_API_KEY hush-hush\n")
    with pytest.raises(DebatebotError, match=r"^\.env, line 3: expected NAME=value\.$"):
        load_settings()


def test_an_address_with_a_bad_port_is_refused(terminal):
    terminal.export(OPENAI_BASE_URL="http://127.0.0.1:80a/v1")
    with pytest.raises(DebatebotError, match="OPENAI_BASE_URL: Port could not be"):
        load_settings()


def test_an_address_without_a_scheme_is_refused(terminal):
    terminal.export(OPENAI_BASE_URL="localhost:8080/v1")
    with pytest.raises(DebatebotError, match="OPENAI_BASE_URL: it must begin with http"):
        load_settings()
