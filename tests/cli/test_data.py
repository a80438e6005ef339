import codecs
import gzip
import json
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from debatebot.core.gate import gate
from debatebot.core.record_file import RecordFile
from debatebot.core.subject import SubjectRef
from debatebot.store import connect
from debatebot_workers.processes.local_redis import LocalRedis
from tests.support.seeding import finish_debate, seeded
from tests.support.stored import everything_in

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPORT = FIXTURES / "export.jsonl"
HEADER, PULL, ISSUE, END = LINES = EXPORT.read_text().splitlines(keepends=True)
PULL_REF, ISSUE_REF = (SubjectRef(**json.loads(line)["case"]["subject"]["ref"]) for line in (PULL, ISSUE))


@pytest.fixture
def run(terminal, bot, redis_url):
    terminal.export(REDIS_URL=redis_url)
    return terminal.run


@pytest.fixture
def imported(run):
    assert run("import", EXPORT).out == "Read 2 subjects: 2 added.\n"


def holds(now, then):
    """A later version may add fields, but must keep each that was there."""
    if isinstance(then, dict):
        return all(key == "seconds_left" or (key in now and holds(now[key], then[key])) for key in then)
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def cases_in(export):
    return [json.loads(line) for line in export.splitlines()[1:-1]]


def change(bot, ref, edit):
    store = bot.services.store
    with store.lease(ref.key) as lease:
        case = store.load(ref)
        edit(case)
        store.save(case, lease)


def age(bot, days):
    def backdate(case):
        at = datetime.now(UTC) - timedelta(days=days)
        case.history = [entry.model_copy(update={"at": at}) for entry in case.history]

    for ref in bot.services.store.refs():
        change(bot, ref, backdate)


def test_a_case_stored_in_format_1_opens_whole(bot):
    stored = (FIXTURES / "case.json").read_bytes()
    bot.redis.set(f"debatebot:case:{ISSUE_REF.key}", stored)
    case = bot.services.store.load(ISSUE_REF)

    assert holds(case.model_dump(mode="json"), json.loads(stored))
    assert [it.row.id for it in gate(case.record, case.history, case.policy).open_rows] == ["I1", "I3"]


def test_a_record_saved_in_format_1_opens_whole():
    saved = (FIXTURES / "record.json").read_text(encoding="utf-8")
    assert holds(json.loads(RecordFile.from_json(saved, "record.json").to_json()), json.loads(saved))


def test_an_export_in_format_1_comes_back_whole_with_its_indexes(run, imported, bot):
    assert holds(cases_in(run("export").out), cases_in("".join(LINES)))
    assert [it.source for it in bot.services.relations.precedents("sample")] == ["ENG-1"]
    assert bot.services.relations.watchers(ISSUE_REF) == {PULL_REF}
    assert run("import", EXPORT).out == "Read 2 subjects: 2 already here.\n"


def test_a_backup_mends_a_lost_record_and_later_replies_still_count(run, bot, linear):
    issue = seeded(linear.new_issue(), "C1 I1")
    assert run("export", "backup.jsonl").code == 0
    assert stat.S_IMODE(Path("backup.jsonl").stat().st_mode) == 0o600
    issue.reply("agree C1")
    bot.redis.flushall()
    issue.reply("/debate status")

    assert run("import", "backup.jsonl").out == "Read 1 subject: 1 updated.\n"
    issue.reply("agree I1")
    assert issue.labels == {"debate:passed"}


def test_the_local_redis_is_used_whether_or_not_it_is_running(terminal):
    local = LocalRedis(terminal.folder / "data")
    assert terminal.run("import", "-", stdin="".join(LINES)).code == 0
    assert not local.answers()

    with local.running() as url:
        assert len(cases_in(terminal.run("export").out)) == 2
        assert connect(url).ping()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-16"),
        lambda text: text.replace("\\u00eb", "ë").rstrip().encode(),
    ],
    ids=["Notepad", "PowerShell", "jq"],
)
def test_an_export_that_another_program_saved_reads_the_same(run, saved):
    Path("saved.jsonl").write_bytes(saved("".join(LINES)))
    assert run("import", "saved.jsonl").code == 0
    assert holds(cases_in(run("export").out), cases_in("".join(LINES)))


BAD_FILES = {
    "is empty": [],
    "line 1: it is in format 2, and this version reads up to 1. Upgrade": [HEADER.replace('t":1', 't":2'), PULL],
    "line 3: it is in format 2": [HEADER, PULL, ISSUE.replace('"format":1', '"format":2'), END],
    "line 3: this version doesn't know the field case.x": [HEADER, PULL, ISSUE.replace('"desk"', '"x":1,"desk"'), END],
    "line 1: this isn't how a file made by `debatebot export` begins": LINES[1:],
    "is cut short: it stops at line 3": LINES[:3],
    "line 3: it is cut short": [HEADER, PULL, ISSUE[:5000]],
    "line 3: it counts 2 cases, but the file holds 1": [HEADER, PULL, END],
    "line 3: acme/shop#1 is on line 2 too": [HEADER, PULL, PULL, END],
    "line 5: there is more after the end": LINES * 2,
    "line 3: case.records.0.rows.0.id: String should": [HEADER, PULL, ISSUE.replace('"id":"C1"', '"id":"X"'), END],
    "line 3: case: a time in the history has no time zone": [HEADER, PULL, ISSUE.replace('Z"', '"'), END],
    "line 3: NaN isn't a number": [HEADER, PULL, ISSUE.replace('"overall":2.8', '"overall":NaN'), END],
    "line 3: this isn't UTF-8 text": [HEADER, PULL, ISSUE.replace("\\u00eb", "ë"), END],
    "line 1: this isn't UTF-8 text. If the file is compressed": [gzip.compress(PULL.encode()).decode("latin-1")],
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused_with_its_line_before_anything_is_written(run, bot, fault):
    Path("bad.jsonl").write_bytes("".join(BAD_FILES[fault]).encode("latin-1"))
    result = run("import", "bad.jsonl")

    assert (result.code, bot.redis.dbsize()) == (2, 0)
    assert fault in result.err


def test_import_replaces_an_older_case_but_a_newer_or_different_one_only_when_told_to(run, imported, bot):
    change(bot, PULL_REF, lambda case: case.history.pop())
    change(bot, ISSUE_REF, lambda case: case.history.append(case.history[0]))
    result = run("import", EXPORT)
    assert (result.code, "1 updated, 1 newer here" in result.out) == (0, True)
    assert "Kept ENG-1: the stored record is newer" in result.out

    change(bot, ISSUE_REF, lambda case: case.history.reverse())
    kept = bot.services.store.load(ISSUE_REF)
    assert run("import", EXPORT).code == 1
    assert bot.services.store.load(ISSUE_REF) == kept

    assert run("import", EXPORT, "--overwrite").code == 0
    assert holds(cases_in(run("export").out), cases_in("".join(LINES)))


def test_a_damaged_case_is_named_and_the_rest_are_exported(run, imported, bot):
    bot.redis.set("debatebot:case:linear:damaged", "{")
    result = run("export")
    assert (result.code, len(cases_in(result.out)), "Left out linear:damaged" in result.err) == (1, 2, True)

    assert run("forget", "linear:damaged").code == 0
    assert run("export").code == 0


def test_an_export_that_fails_leaves_the_last_one_alone(terminal):
    Path("backup.jsonl").write_text("last night's")
    terminal.export(REDIS_URL=f"unix://{terminal.folder}/nothing.sock")
    result = terminal.run("export", "backup.jsonl", "--force")

    assert (result.code, "Can't use the Redis at REDIS_URL" in result.err) == (2, True)
    assert Path("backup.jsonl").read_text() == "last night's"


def test_forget_leaves_no_trace_in_redis_and_the_gate_shut(run, bot, linear, github):
    linear.panel_raises("C1")
    issue = linear.new_issue()
    issue.label(debates=False)
    finish_debate(issue, "C1")
    pull = github.new_issue(description="Fixes ENG-1")
    pull.reply("/debate")
    pull.reply("override C1: a private reason")
    issue.reply("agree all")
    debate_id = bot.services.store.load(PULL_REF).record.debate_id
    pull.write("/debate status")
    bot.deliver(bot.take_deliveries())

    result = run("forget", "acme/shop#1")

    assert "the gate counts as shut" in result.out
    traces = ("acme/shop#1", debate_id, "a private reason")
    assert [it[:80] for it in everything_in(bot.redis) if any(trace in it for trace in traces)] == []
    assert [ref.tracker for ref in bot.services.store.refs()] == ["linear"]
    (claims,) = bot.redis.keys("debatebot:spend:person:*")  # those of other subjects still count toward the hour
    assert bot.redis.zcard(claims) == 1
    pull.push({"more.md": "more\n"})
    assert pull.check.state == "failure"


def test_forget_stops_a_running_debate_and_deletes_its_answers_so_far(run, bot, linear, monkeypatch):
    monkeypatch.setattr("debatebot_workers.jobs.long_job._CANCEL_POLL_SECONDS", 0.02)
    answer, stalled, forgotten = linear.model.answer, threading.Event(), threading.Event()

    def stall_at_the_end(call):
        if call.schema_name == "PanelSynthesis":
            stalled.set()
            forgotten.wait(30)
        return answer(call)

    linear.model.answer = stall_at_the_end
    linear.new_issue().label(debates=False)
    with ThreadPoolExecutor() as background:
        debating = background.submit(bot.work, [bot.services.queues.debates])
        assert stalled.wait(30)
        assert any("Problem c1" in it for it in everything_in(bot.redis))
        assert run("forget", "ENG-1").code == 0
        forgotten.set()

    assert debating.result() == []
    assert not any("Problem c1" in it for it in everything_in(bot.redis))


@pytest.mark.parametrize(
    ("reference", "left"),
    [
        ("eng-1", [PULL_REF]),
        (json.loads(ISSUE)["case"]["subject"]["url"].rpartition("/")[0] + "/an-earlier-title#comment-1", [PULL_REF]),
        (json.loads(PULL)["case"]["subject"]["url"] + "/files", [ISSUE_REF]),
        (json.loads(PULL)["case"]["subject"]["url"] + "0", [PULL_REF, ISSUE_REF]),
        ("ENG-10", [PULL_REF, ISSUE_REF]),
    ],
    ids=["name", "issue URL", "pull URL", "another URL", "another name"],
)
def test_forget_takes_a_name_or_a_url_and_never_guesses(run, imported, bot, reference, left):
    assert run("forget", reference).code == (0 if len(left) == 1 else 2)
    assert set(bot.services.store.refs()) == set(left)


def test_prune_deletes_only_what_is_old_and_waits_on_nobody(run, terminal, bot, linear, github):
    for _ in ("ENG-1", "ENG-2"):
        linear.solo_reviewed_issue()
    linear.debated_issue(rows="C1")
    github.open_pull(description="Fixes ENG-2")
    Path("config.toml").write_text("[retention]\nrecord_days = 100\n")
    age(bot, days=101)
    assert "Would delete 0 subjects and 1 other transcript" in run("prune", "--dry-run").out

    terminal.export(DEBATEBOT_CONFIG="config.toml")
    assert "Would delete ENG-1." in run("prune", "--dry-run").out
    age(bot, days=99)
    assert run("prune").out == "Deleted 0 subjects and 1 other transcript.\n"
    age(bot, days=101)
    assert run("prune").out.splitlines()[::2] == ["Deleted ENG-1.", "Kept 3 old subjects still waiting on someone."]

    store = bot.services.store
    assert {store.load(ref).subject.name for ref in store.refs()} == {"ENG-2", "ENG-3", "acme/shop#1"}


def test_an_empty_store_does_not_replace_a_backup(run, terminal):
    assert [run("export", "empty.jsonl").code for _ in range(2)] == [0, 0]
    (backup := terminal.folder / "backup.jsonl").write_bytes(EXPORT.read_bytes())

    result = run("export", backup.name)

    assert (result.code, backup.read_bytes()) == (2, EXPORT.read_bytes())
    assert "The Redis at REDIS_URL has nothing to export, so backup.jsonl is left as it was." in result.err
