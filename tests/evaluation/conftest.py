import json
import re
import shutil
from copy import copy

import pytest

from debatebot_workers.sandbox.model import ToolCall
from tests.support.panel import investigation, raised
from tests.support.repos import Repo
from tests.support.reviewers import raising


class Shop:
    """A history in which one commit drops a guard, and a later one says so. All that is later has LATER in it."""

    def __init__(self, path):
        self.path = path
        repo = Repo(path, {"shop/orders.py": "def mean(rows):\n    return sum(rows) / (len(rows) or 1)\n"})
        self.ordinary = repo.commit({"README.md": "A shop.\n"}, "Describe the shop")
        self.blamed = repo.commit(
            {"shop/orders.py": "def mean(rows):\n    return sum(rows) / len(rows)\n"}, "Tidy mean"
        )
        later = {
            "shop/orders.py": "def mean(rows):\n    return sum(rows) / len(rows) if rows else 0  # LATER guard\n",
            "shop/LATER.py": "def mean_of_nothing(): ...\n",
            "AGENTS.md": "LATER: always check mean for an empty list.\n",
            ".debatebot.toml": '[policy]\nstyle = "terse"  # LATER\n',
        }
        self.fix = repo.commit(later, f'Guard mean, LATER\n\nFixes: {self.blamed[:12]} ("Tidy mean")')

    def copied_to(self, path):
        other = copy(self)
        other.path = shutil.copytree(self.path, path)
        return other

    def regression(self, **fields):
        line = {"id": "SECRET-zero", "repo": str(self.path), "base": self.ordinary, "commit": self.blamed}
        return line | {"fix": self.fix} | fields

    def spec(self, **fields):
        flaws = [{"kind": "correctness", "what": "SECRET: no rows", "where": [{"path": "SECRET.py", "line": 2}]}]
        line = {"id": "SECRET-spec", "repo": str(self.path), "commit": self.blamed}
        return line | {"spec": "Show the mean\n\nCall mean on each day's orders.", "flaws": flaws} | fields


@pytest.fixture(scope="session")
def original_shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def shop(original_shop, terminal, model, tmp_path):
    terminal.export(ANTHROPIC_API_KEY="test-key", ANTHROPIC_BASE_URL=model.url)
    return original_shop.copied_to(tmp_path / "shop")


@pytest.fixture
def cases(tmp_path):
    def write(*lines):
        (tmp_path / "cases.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return "cases.jsonl"

    return write


@pytest.fixture
def script(model):
    """The panel raises `findings` after looking wherever it can; with `solo`, the investigator does.

    The grader goes by their titles.
    """

    def play(findings, *, stating=(), duplicates=(), explained=True, looks=(), solo=False):
        def answer(call):
            if solo and call.schema_name == "Investigation":
                return investigation(*(raised(*it) for it in findings))
            if call.schema_name != "Grades":
                wants_a_look = looks and call.tools and not call.turns
                return [ToolCall(*look) for look in looks] if wants_a_look else raising(findings)(call)
            shown = re.findall(r'title="Finding (R\d+)">\n(.*)', call.prompt)

            def labels(titles):
                return [label for label, title in shown if title in titles]

            said = {"fault": "It divides by zero.", "explained": explained, "reason": "As it says."}
            flaws = range(1, int(re.search(r"(\d+) known flaw", call.prompt)[1]) + 1)
            return {
                "flaws": [{"flaw": n, "stated_by": labels(stating), **said} for n in flaws],
                "duplicates": [{"findings": labels(group), "reason": "One cause."} for group in duplicates],
            }

        model.answer = answer

    return play
