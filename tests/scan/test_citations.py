import pytest

from debatebot.core.evidence import Evidence
from debatebot_workers.scan import check_evidence, open_codebase
from tests.support.repos import Repo

CODE = """def charge(card):
    # Retries are safe, because the
    # gateway drops duplicates.
    if card.kind == "debit":
        return gateway.send(card)
    audit(card)
    return gateway.send(card)
"""
SPEC = "## Plan\n\n- Tokens are **never** rotated, and the user's\n  [session store](https://example.com) keeps `them`."


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    folder = tmp_path_factory.mktemp("citations")
    repo = Repo(folder / "api", {"pay/card.py": CODE, "send.c": "if (n > 0) {\n  sent += n;\n}\n"})
    with open_codebase([repo.remote()], folder / "cache", 1000) as codebase:
        yield codebase


@pytest.mark.parametrize(
    ("quote", "path", "cited", "line"),
    [
        ("return gateway.send(card)", "pay/card.py", 8, 7),
        ("return  gateway.send( card )", "./pay/card.py", 4, 5),
        ("6 |     audit(card)\n7 |     return gateway.send(card)", "pay/card.py:1-7", None, 6),
        ("if card.kind == “debit”:", "card.py", 400, 4),
        ("```python\ndef charge(card):\n    ...\n    audit(card)\n```", "b/pay/card.py", None, 1),
        ("Retries are safe, because the gateway drops duplicates", "pay/card.py", -1, 2),
    ],
)
def test_a_quote_of_code_is_found_and_its_place_corrected(code, quote, path, cited, line):
    url = f"https://github.com/acme/api/blob/{code.pins[0].commit}/pay/card.py#L{line}"
    found = check_evidence(Evidence(quote=quote, path=path, line=cited), [], code)
    assert found == Evidence(quote=quote, path="pay/card.py", line=line, verified=True, url=url)


@pytest.mark.parametrize("path", [None, "spec.md"])
@pytest.mark.parametrize("quote", ["tokens are never rotated", "“the user’s session store keeps them.”"])
def test_a_quote_of_the_text_is_found_as_a_reader_sees_it(opened, quote, path):
    found = check_evidence(Evidence(quote=quote, path=path, line=3), ["Title", SPEC], opened())
    assert found == Evidence(quote=quote, verified=True)


@pytest.mark.parametrize(
    ("quote", "path"),
    [
        ('if card.kind != "debit":', "pay/card.py"),
        ("return gateway.send(card)", "pay/other.py"),
        ("audit(card) ... def charge(card)", "pay/card.py"),
        ("return", "pay/card.py"),
        ("", None),
        ("Tokens are rotated", None),
        ("T...o...k...e...n...s...a...r...e...rotated", None),
    ],
)
def test_an_invented_or_trivial_quote_is_unverified_whatever_it_claims(code, quote, path):
    claim = Evidence(quote=quote, path=path, line=4, verified=True, url="https://example.com")
    assert check_evidence(claim, [SPEC], code) == Evidence(quote=quote, path=path, line=4)


@pytest.mark.parametrize(
    ("quote", "line", "verified"), [("sent += n;", 2, True), ("sent += n;", 1, False), ("}", 3, False)]
)
def test_a_short_quote_holds_only_as_the_whole_line_that_it_cites(code, quote, line, verified):
    assert check_evidence(Evidence(quote=quote, path="send.c", line=line), [], code).verified is verified


def test_a_quote_of_the_diff_that_names_no_file_is_given_its_file(repo, opened):
    repo.commit({"pay/card.py": CODE, "pay/bank.py": "transfer(account, amount)\n"})
    code = opened(repo.pull_request({"pay/card.py": CODE.replace("def charge(card)", "def charge(card, retry)")}))

    added, removed, elsewhere = (
        check_evidence(Evidence(quote=quote), [], code)
        for quote in ("def charge(card, retry):", "def charge(card):", "transfer(account, amount)")
    )
    assert (added.place, removed.place) == ("pay/card.py:1", "pay/card.py")
    assert (added.verified, removed.verified, elsewhere.verified) == (True, True, False)
