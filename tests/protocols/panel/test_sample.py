import asyncio
import subprocess

import jsonschema_rs
import pytest

from debatebot.core.record import Style
from debatebot_workers.engine import Engine
from debatebot_workers.engine.schemas import schema_of
from debatebot_workers.protocols.panel import run
from debatebot_workers.sandbox.sample import ISSUE_DESCRIPTION, ISSUE_TITLE, create_repository, sample_answer
from tests.support.briefs import SUBJECT, FilesInMemory, brief
from tests.support.models import ScriptedModels
from tests.support.panel import panel_answer


def git(folder, *command):
    return subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True, text=True).stdout


def strictly(answer):
    def checked(voice, request):
        given = answer(request.schema.__name__, request.prompt)
        jsonschema_rs.validate(schema_of(request.schema), given)
        return given

    return ScriptedModels(checked)


@pytest.mark.parametrize("style", Style)
def test_the_sample_answers_make_a_full_debate_with_every_quote_where_it_is_said_to_be(tmp_path, style):
    folder = create_repository(tmp_path / "shop")
    codebase = FilesInMemory({path: (folder / path).read_text() for path in git(folder, "ls-files").split()})
    subject = SUBJECT.model_copy(update={"title": ISSUE_TITLE, "description": ISSUE_DESCRIPTION})
    check = brief(subject=subject, codebase=codebase).check

    def uncorrected(evidence):
        assert check(evidence) == evidence.model_copy(update={"verified": True})
        return check(evidence)

    models = strictly(sample_answer)
    outcome = asyncio.run(
        run(brief(subject=subject, codebase=codebase, check=uncorrected, style=style), Engine(models))
    )

    assert [(row.id, row.consensus, row.escalated) for row in outcome.rows] == [
        ("C1", "unanimous", False),
        ("C2", "split", True),
        ("I1", "majority", False),
        ("I2", "majority", False),
        ("I3", "minority", False),
        ("N1", "minority", False),
    ]
    assert [change["after"] for change in outcome.details["position_changes"]] == ["conceded", "important"]
    assert (len(models.requests), outcome.notes) == (13, ())


def test_the_sample_repository_is_made_whatever_the_users_git_settings(tmp_path, monkeypatch):
    settings = tmp_path / "gitconfig"
    settings.write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[init]\ndefaultBranch = trunk\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))

    assert git(create_repository(tmp_path / "shop"), "log", "--format=%s", "main") == "Add the order service\n"


def test_there_is_no_sample_for_another_schema():
    with pytest.raises(KeyError):
        sample_answer("Unknown", "")


def test_agreeable_answers_give_rows_in_the_order_asked_for():
    findings = [("critical", "A"), ("critical", "B"), *(("important", title) for title in "CDEF"), ("consider", "G")]
    models = strictly(lambda schema_name, prompt: panel_answer(schema_name, prompt, findings))
    assert [(row.severity, row.title) for row in asyncio.run(run(brief(), Engine(models))).rows] == findings
