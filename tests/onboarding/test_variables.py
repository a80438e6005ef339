import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debatebot.settings import file_variables, load_settings, misspellings
from debatebot_workers.onboarding.init.env_file import update_env_file


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("LINEAR_APIKEY", "LINEAR_API_KEY"),
        ("LINEAR-API-KEY", "LINEAR_API_KEY"),
        ("DEBATEBOT_REPOS", "DEBATEBOT_REPO"),
        ("DEBATEBOT_REPOSITORY", "DEBATEBOT_REPO"),
        ("DEBATE_BOT_CONFIG", "DEBATEBOT_CONFIG"),
        ("DEBATEBOT_REDIS_URL", "REDIS_URL"),
        ("REDSI_URL", "REDIS_URL"),
        ("ANTROPIC_API_KEY", "ANTHROPIC_API_KEY"),
        ("GITHUB_WEBHOOK_SECERT", "GITHUB_WEBHOOK_SECRET"),
    ],
)
def test_a_misspelt_variable_is_named_with_the_right_one(typed, meant):
    assert misspellings({typed: "x"}) == [f"{typed} is not a setting, so it is ignored. Did you mean {meant}?"]


def test_other_programs_variables_get_no_warning():
    names = """
        GITHUB_ACTIONS GITHUB_ACTOR_ID GITHUB_GRAPHQL_URL GITHUB_SERVER_URL GITHUB_REPOSITORY GH_TOKEN OLD_GITHUB_TOKEN
        GITLAB_TOKEN GITLAB_WEBHOOK_SECRET ANTHROPIC_MODEL ANTHROPIC_AUTH_TOKEN ANTHROPIC_ADMIN_KEY OPENAI_ORG_ID
        REDIS_HOST REDIS_PORT REDIS_TLS_URL DEBATEBOT_REFERENCE_DIR DEBATEBOT_PORT DEBATEBOT_SERVICE_HOST
    """
    assert misspellings(dict.fromkeys(names.split(), "x")) == []
    assert misspellings({"REDIS_URI": "theirs", "REDIS_URL": "ours"}) == []


def test_loading_warns_of_the_file_and_the_environment_without_their_values(terminal, caplog):
    Path(".env").write_text("LINEAR_APIKEY=hush-hush\n")
    terminal.export(DEBATEBOT_REPOS="acme/api")
    load_settings()

    assert "Did you mean LINEAR_API_KEY?" in caplog.text
    assert "Did you mean DEBATEBOT_REPO?" in caplog.text
    assert "hush" not in caplog.text


def test_a_config_pasted_from_a_web_page_loads(terminal):
    Path("pasted.toml").write_text('[policy]\nstyle\xa0=\xa0"terse"\n', encoding="utf-8")
    terminal.export(DEBATEBOT_CONFIG="pasted.toml")
    assert load_settings().config.policy.style == "terse"


def test_changing_a_variable_leaves_the_rest_of_the_file(tmp_path):
    path = tmp_path / ".env"
    path.write_bytes('# a=1\r\nexport A = "x # y"  # why\r\n\r\nB= # fill in\r\nC="1\r\n2"\r\nD=4'.encode("utf-16"))
    update_env_file(path, {"A": "new", "B": "filled", "E": "5"})
    assert path.read_text() == '# a=1\nexport A =new  # why\n\nB=filled # fill in\nC="1\n2"\nD=4\nE=5\n'


@given(st.lists(st.text("ab#$'\"\\\n é={}", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=3))
def test_whatever_is_saved_reads_back(values):
    with tempfile.TemporaryDirectory() as folder:
        for value in values:
            update_env_file(Path(folder, ".env"), {"A": value, "B": "b"})
            assert file_variables(Path(folder, ".env")) == {"A": value, "B": "b"}
