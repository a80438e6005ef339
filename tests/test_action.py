"""action.yml, with its scripts run as a runner runs them. This environment stands in for the one that it installs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.repos import Repo, write_files

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SCRIPTS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")


def needs(program):
    return shutil.which(program) or pytest.skip(f"needs {program} on PATH")


class Job:
    """Of a pull request that brings modules and settings of its own, which leave `ran` behind if they are used."""

    def __init__(self, folder, model):
        needs("jq")
        self.temp, self.ran = folder / "temp", folder / "ran"
        repo = Repo(folder / "checkout", {"orders.py": "total = 1\n"})
        base = repo.git("rev-parse", "HEAD")
        modules = dict.fromkeys(("sitecustomize.py", "typer.py", "json.py"), f"open({str(self.ran)!r}, 'w')\n")
        head = repo.commit(modules | {".env": "DEBATEBOT_CONFIG=missing.toml\n", ".debatebot.toml": "no policy"})
        event = {"pull_request": {"title": f'Formulas"; $(touch {self.ran})', "body": None}}
        write_files(self.temp, {"event.json": json.dumps(event), "summary": "", "output": ""})
        (self.temp / "debatebot-venv").symlink_to(sys.prefix)
        self.context = {f"inputs.{name}": it.get("default", "") for name, it in ACTION["inputs"].items()} | {
            "runner.temp": str(self.temp),
            "github.event.pull_request.base.sha": base,
            "github.event.pull_request.head.sha": head,
        }
        self.variables = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(repo.path),
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_WORKSPACE": str(repo.path),
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
        }

    @property
    def summary(self):
        return (self.temp / "summary").read_text()

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())

    def replace_debatebot(self, program):
        venv = self.temp / "debatebot-venv"
        venv.unlink()
        write_files(venv, {"bin/debatebot": program})
        (venv / "bin" / "python").symlink_to(sys.executable)

    def run(self, step_id):
        step = SCRIPTS[step_id]
        context = self.context | {f"steps.review.outputs.{name}": value for name, value in self.outputs.items()}

        def filled(text):
            return EXPRESSION.sub(lambda found: context[found[1]], text)

        return subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=filled(step["working-directory"]),
            env=self.variables | {name: filled(value) for name, value in step["env"].items()},
        ).returncode


@pytest.fixture
def job(tmp_path, model):
    return Job(tmp_path, model)


def test_a_pull_request_is_reviewed_into_the_summary_and_sarif_and_none_of_it_is_run(job):
    assert job.run("review") == 0

    assert re.match(r"## Debate Synthesis: \w{7}\.\.\.\w{7} — Formulas", job.summary)
    assert "Problem c1" in job.summary
    results = json.loads(Path(job.outputs["sarif"]).read_text())["runs"][0]["results"]
    assert "Problem c1" in results[0]["message"]["text"] + results[1]["message"]["text"]
    assert not job.ran.exists()

    assert (job.outputs["gate"], job.run("gate")) == ("blocked", 4)
    job.context["inputs.check"] = "false"
    assert job.run("gate") == 0


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("github.event.pull_request.head.sha", "", "give the diff input"),
        ("inputs.diff", "missing...HEAD", "The log of the step has the cause"),
    ],
)
def test_a_review_that_cannot_be_held_fails_the_job_and_says_so(job, model, name, value, cause):
    job.context[name] = value
    assert (job.run("review"), job.outputs, model.calls) == (1, {}, [])
    assert cause in job.summary


def test_with_no_key_and_no_other_model_the_job_fails_and_speaks_of_forks(job):
    del job.variables["OPENAI_BASE_URL"]
    assert (job.run("review"), job.outputs) == (1, {})
    assert "forks" in job.summary


@pytest.mark.parametrize(("key", "cloud"), [("test-key", ""), ("", "bedrock"), ("", "vertex")])
def test_anthropics_key_is_handed_on_and_a_cloud_needs_none(job, key, cloud):
    job.replace_debatebot("import json, os; print(json.dumps(dict(os.environ)))")
    del job.variables["OPENAI_BASE_URL"]
    job.context["inputs.anthropic-api-key"], job.variables["DEBATEBOT_CLOUD"] = key, cloud

    assert job.run("review") == 0
    given = json.loads(job.summary)
    assert (given["ANTHROPIC_API_KEY"], given["DEBATEBOT_CLOUD"]) == (key, cloud)


def test_no_script_holds_an_expression_or_starts_in_the_checkout():
    assert [name for name, step in SCRIPTS.items() if "${{" in step["run"]] == []
    assert {step["working-directory"] for step in SCRIPTS.values()} == {"${{ runner.temp }}"}


def test_it_passes_actionlint_and_so_does_the_manuals_workflow(tmp_path):
    """actionlint checks only an action's metadata, so its steps are also given to it as a workflow's."""
    pasted = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "terminal.md").read_text(), re.DOTALL)[1]
    steps = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"review": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    files = {
        "action.yml": (ROOT / "action.yml").read_text(),
        ".github/workflows/pasted.yml": pasted.replace("OWNER/debatebot@COMMIT", "./"),
        ".github/workflows/steps.yml": yaml.safe_dump(steps),
    }
    done = subprocess.run([needs("actionlint")], cwd=Repo(tmp_path, files).path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
