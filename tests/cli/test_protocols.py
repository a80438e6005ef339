import json
import re

import pytest

from tests.support import moderated, perspectives
from tests.support.council import FILES, SLUG, UNRESOLVED, VAGUE, deliberating
from tests.support.repos import Repo, write_files

COUNCIL = ("debate", "spec.md", "--protocol", "council")
ADR = f"docs/adr/0004-{SLUG}.md"


@pytest.fixture(autouse=True)
def spec(terminal, model):
    terminal.export(ANTHROPIC_API_KEY="test-key", ANTHROPIC_BASE_URL=model.url)
    (terminal.folder / "spec.md").write_text(f"# Should we shard?\n\n{moderated.PASSAGE}\n")
    model.answer = deliberating()


@pytest.fixture
def shop(terminal):
    return Repo(terminal.folder / "shop", FILES | {"docs/adr/0003-use-postgres.md": "# 3. Use Postgres\n"})


def written(repo):
    return [line[3:] for line in repo.git("status", "--porcelain", "--untracked-files=all").splitlines()]


@pytest.mark.parametrize(
    ("flags", "reviewers"),
    [
        (["--piece", "Newsletter"], {"reader", "sorkin", "hemingway"}),
        (["--reviewers", "reader, Mom,hemingway"], {"reader", "mom", "hemingway"}),
    ],
)
def test_the_piece_or_a_list_chooses_the_moderated_reviewers(terminal, model, flags, reviewers):
    model.answer = moderated.Script()
    record = json.loads(terminal.run("debate", "spec.md", "--protocol", "moderated", "--json", *flags).out)

    assert set(record["voices"]) - {"moderator"} == reviewers


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--piece essay", "The panel protocol has no option `piece`. It belongs to moderated."),
        ("--protocol council --reviewers mom", "The council protocol has no option `reviewers`."),
        ("--protocol moderated --piece sonnet", "no kind of piece called “sonnet”"),
        ("--protocol moderated --reviewers mom,reader", "takes 3 to 8 reviewers"),
        ("--protocol perspectives --approve --repo .", "nothing for --approve to write"),
        ("--protocol council --approve", "needs --repo with a folder"),
        ("--protocol council --approve --repo file:///nowhere", "needs --repo with a folder"),
        ("--report spec.md", "would overwrite the text that is debated"),
        ("--report nowhere/report.md", "Can't save to nowhere/report.md"),
        ("--report out --save out", "both name out"),
    ],
)
def test_a_flag_that_cannot_work_is_refused_before_anything_is_paid_for(terminal, model, flags, cause):
    result = terminal.run("debate", "spec.md", *flags.split())

    assert (result.code, model.calls) == (2, [])
    assert cause in result.err


@pytest.mark.parametrize(
    ("protocol", "path", "name"),
    [("perspectives", ".", "discussion.md"), ("council", ".", "debate.md"), ("council", "notes.md", "notes.md")],
)
def test_the_report_is_saved_as_markdown(terminal, model, protocol, path, name):
    model.answer = perspectives.Script() if protocol == "perspectives" else deliberating()
    result = terminal.run("debate", "spec.md", "--protocol", protocol, "--report", path)

    assert result.out.startswith("## Debate Synthesis")
    assert (terminal.folder / name).read_text() == result.out


def test_a_script_gets_the_clarifying_question_and_answers_with_a_flag(terminal, model):
    model.answer = deliberating(framer=VAGUE)
    asked = terminal.run(*COUNCIL, "--save", "record.json")

    assert (asked.code, asked.out) == (3, "")
    assert VAGUE["clarifying_question"] in asked.err
    assert not (terminal.folder / "record.json").exists()

    assert terminal.run(*COUNCIL, "--answer", "Only the orders table.").code == 0
    assert "Only the orders table." in model.calls[1].shared


@pytest.mark.parametrize(("typed", "code"), [("Only the orders table.\n", 0), ("", 3)])
def test_a_person_at_a_terminal_is_asked_the_question(terminal, model, typed, code):
    model.answer = deliberating(framer=VAGUE)
    result = terminal.run(*COUNCIL, stdin=typed, typed=True)

    assert result.code == code
    assert "Your answer:" in result.err
    assert typed.strip() in model.calls[-1].shared


def test_approve_writes_the_three_files_once_and_agrees_the_row(terminal, shop):
    first = terminal.run(*COUNCIL, "--repo", "shop", "--approve", "--json")
    adr, deliberation, index = written(shop)

    assert (first.code, json.loads(first.out)["gate"]) == (0, "passed")
    assert (adr, index) == (ADR, "docs/deliberations/index.md")
    assert re.fullmatch(rf"docs/deliberations/\d{{4}}-\d\d-\d\d-01-{SLUG}\.md", deliberation)

    again = terminal.run(*COUNCIL, "--repo", "shop", "--approve")
    assert f"Nothing was written.\n`{ADR}` already records this decision." in again.err
    assert len(written(shop)) == 3


def test_approve_writes_nothing_when_the_council_is_unresolved(terminal, model, shop):
    model.answer = deliberating(synthesizer=UNRESOLVED)
    result = terminal.run(*COUNCIL, "--repo", "shop", "--approve", "--json")

    assert (result.code, json.loads(result.out)["gate"], written(shop)) == (0, "blocked", [])
    assert "Nothing was written. The council is unresolved" in result.err


@pytest.mark.parametrize("obstacle", ["link", "file"])
def test_files_that_cannot_all_be_written_leave_none_and_the_record_is_kept(terminal, shop, obstacle):
    elsewhere = write_files(terminal.folder / "elsewhere", {"index.md": "Mine."})
    place = shop.path / "docs/deliberations"
    place.symlink_to(elsewhere) if obstacle == "link" else place.touch()
    result = terminal.run(*COUNCIL, "--repo", "shop", "--approve", "--save", "record.json")

    assert (result.code, written(shop)) == (2, ["docs/deliberations"])
    assert "Nothing was written." in result.err
    assert [file.read_text() for file in elsewhere.iterdir()] == ["Mine."]
    assert (terminal.folder / "record.json").exists()


def test_a_saved_record_is_approved_later_in_the_repository_that_was_debated(terminal, shop, monkeypatch):
    terminal.run(*COUNCIL, "--repo", "shop", "--save", "record.json")
    record = terminal.folder / "record.json"

    namesake = Repo(terminal.folder / "other/shop", {"README.md": "Another shop."})
    monkeypatch.chdir(namesake.path)
    elsewhere = terminal.run("reply", record, "/debate approve")
    assert (elsewhere.code, written(namesake)) == (0, [])
    assert "Run this in the folder of shop" in elsewhere.err
    assert "## Consequences" in elsewhere.out

    monkeypatch.chdir(shop.path)
    assert (terminal.run("reply", record, "agree all").code, written(shop)) == (0, [])
    assert (terminal.run("reply", record, "/debate approve\nreject I1: not now").code, written(shop)) == (0, [])
    assert terminal.run("reply", record, "/debate approve").code == 0
    assert written(shop)[0] == ADR


@pytest.mark.parametrize(
    ("protocol", "reply", "cause"),
    [("perspectives", "/debate approve", "nothing to approve"), ("council", "/debate accept", "only on a tracker")],
)
def test_a_reply_with_nothing_to_act_on_says_so(terminal, model, protocol, reply, cause):
    model.answer = perspectives.Script() if protocol == "perspectives" else deliberating()
    terminal.run("debate", "spec.md", "--protocol", protocol, "--save", "record.json")
    result = terminal.run("reply", "record.json", reply)

    assert result.code == 2
    assert cause in result.err
