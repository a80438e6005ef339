import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debatebot.core.redaction import redact

# Put together here, so that this file holds nothing that a secret scanner would report.
RANDOM = "q7Zr4Lm9Xc2Vb8Nt5Kd1Hs6Wp3Jf0Gy4Ue7Ra9Tq"
TOKENS = [
    f"sk-ant-api03-{RANDOM}",
    f"lin_api_{RANDOM}",
    f"lin_oauth_{RANDOM}",
    f"ghp_{RANDOM[:36]}",
    f"github_pat_{RANDOM[:22]}_{RANDOM}",
    f"ghs_123456_eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"AKIA{RANDOM[:16].upper()}",
    f"sk-proj-{RANDOM}",
    f"xoxb-1234-{RANDOM}",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY = f"{BEGIN}\n{RANDOM}+/\n{RANDOM}\nq7Zr==\n{END}\n"


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:8])
def test_a_known_token_is_taken_out_whole(token):
    assert redact(f"Use {token}, then go.") == "Use [redacted], then go."
    assert json.loads(redact(json.dumps(f"first\n{token}"))) == "first\n[redacted]"


@pytest.mark.parametrize(
    "line",
    [
        "aws_secret_access_key = {}",
        'API_KEY: str = "{}"',
        '{{"clientSecret": "{}"}}',
        "password: {}",
        "postgres://app:{}@db/main",
        "redis://:{}@cache:6379",
        "Authorization: Bearer {}",
        "Authorization: token {}",
        "**API_KEY**: `{}`",
    ],
)
def test_a_secret_of_no_known_shape_is_recognised_by_its_place(line):
    assert redact(line.format(RANDOM)) == line.format("[redacted]")


@pytest.mark.parametrize("spell", [bytes.hex, base64.b64encode, base64.urlsafe_b64encode], ids=["hex", "base64", "url"])
def test_a_random_secret_is_caught_however_it_begins(spell):
    chance = random.Random(0)
    values = [spell(chance.randbytes(30)) for _ in range(1000)]
    lines = [f"WEBHOOK_SECRET={it if isinstance(it, str) else it.decode()}" for it in values]
    assert {redact(line) for line in lines} == {"WEBHOOK_SECRET=[redacted]"}


def test_a_jwt_is_looked_for_only_as_far_as_the_next_place_where_one_could_start():
    """Else the time grows with the square of such a run."""
    false_starts = "eyJ-_" * 5
    assert redact(f"{false_starts}eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}") == f"{false_starts}[redacted]"


def test_a_short_password_and_a_token_in_italics_are_caught():
    assert redact(f"Password={RANDOM[:10]}; _ghp_{RANDOM[:36]}_") == "Password=[redacted]; _[redacted]"


@pytest.mark.parametrize(
    "text",
    [KEY, json.dumps({"key": KEY}), "".join(f'  "{line}\\n" +\n' for line in KEY.splitlines()), KEY[:80]],
    ids=["plain", "json", "concatenated", "cut-off"],
)
def test_a_private_key_loses_its_body_and_keeps_its_lines(text):
    assert "q7Zr" not in redact(text)
    assert redact(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        'token = request.headers["Authorization"]',
        "password = make_password_with_sha256(raw)",
        'SECRET_KEY = "${DJANGO_SECRET_2}"',
        'token: "oauth2_access_token"',
        "secret = settings.oauth2_client_secret",
        "postgres://user:password@localhost and https://example.com:8080/a@b",
        "A Bearer token-based-authentication scheme; the task-ant-colony-optimisation-plan.",
        f'if line == "{BEGIN}":\n    return parse_the_private_key(line)',
        '{"token": 12345678901234567e10, "secret": -123456789012}',
        "private_key: /etc/ssl/private/server2_key",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    ],
)
def test_ordinary_code_and_prose_are_unharmed(text):
    assert redact(text) == text


PIECES = [*TOKENS, KEY, BEGIN, RANDOM, "token", "=", ":", '"', "'", "\\", "\n", " ", "://a:", "@b", "é", "Bearer "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(st.dictionaries(TEXTS, TEXTS | st.integers() | st.floats(allow_nan=False), max_size=3))
def test_json_stays_valid_and_lines_keep_their_numbers(value):
    text = json.dumps(value, indent=1)
    assert isinstance(json.loads(redact(text)), dict)
    assert redact(text).count("\n") == text.count("\n")
