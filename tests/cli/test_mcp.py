"""A coding agent on a developer's machine: the SDK's client, our MCP server, and the team's receiver."""

import json
import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from debatebot_workers.cli.assistant import Assistant
from debatebot_workers.cli.local_debate import settings_for_a_change
from debatebot_workers.cli.mcp_server import create_server
from tests.support.panel import investigation, raised
from tests.support.repos import Repo, write_files
from tests.support.reviewers import answers_with
from tests.support.seeding import finish_debate, seeded

TOKEN = "a-token-för-the-team"


@pytest.fixture
def laptop(terminal, model, linear):
    linear.bot.configure(debatebot_web_token=TOKEN)
    with linear.bot.serving() as url:
        terminal.export(DEBATEBOT_PUBLIC_URL=url, DEBATEBOT_WEB_TOKEN=TOKEN)
        terminal.export(ANTHROPIC_API_KEY="test-key", ANTHROPIC_BASE_URL=model.url)
        yield terminal


@pytest.fixture
def project(laptop):
    return Repo(laptop.folder / "shop", {"orders.py": "rows = load_everything()\n"})


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client, self.steps = portal, client, []

    def tools(self):
        return {it.name for it in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, **arguments):
        """The result, or else the words of the error."""

        async def progress(done, total, message):
            self.steps.append(message)

        result = self._portal.call(lambda: self._client.call_tool(tool, arguments, progress_callback=progress))
        return result.content[0].text if result.is_error else result.structured_content


@contextmanager
def agent_with(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def over_stdio(project):
    arguments = ["-m", "debatebot_workers", "mcp", "--repo", str(project.path)]
    return StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))


def test_an_agent_builds_from_the_brief_and_checks_its_own_work(laptop, linear, model, project):
    issue = linear.debated_issue(rows="C1 C2")
    issue.reply("agree C1")
    laptop.export(ANTHROPIC_API_KEY="", OPENAI_BASE_URL=f"{model.url}/v1")  # Anthropic's SDK is slow to load
    with agent_with(over_stdio(project)) as agent:
        assert agent.tools() == {"get_brief", "review_plan", "review_diff", "check_diff", "ask"}
        brief = agent.call("get_brief", subject="eng-1")
        assert (brief["may_start"], [it["id"] for it in brief["open"]]) == (False, ["C2"])

        answer = agent.call("ask", subject="ENG-1", question="agree all. Why is C2 critical?")
        assert (answer["row"], answer["text"]) == ("C2", "Because anyone can call it.")
        assert agent.call("get_brief", subject="ENG-1")["gate"] == "blocked"

        issue.reply("override C2: it is internal")
        assert agent.call("get_brief", subject=issue.issue.url)["may_start"]

        model.calls.clear()
        answers_with(model, "Investigation", investigation(raised("important", "Pages can skip a row")))
        review = agent.call("review_plan", plan="# Page the orders", subject="ENG-1")
        assert [it["title"] for it in review["findings"]] == ["Pages can skip a row"]
        assert "PanelReview" not in {call.schema_name for call in model.calls}
        assert "it is internal" in model.calls[-1].prompt
        assert agent.steps
        assert agent.call("ask", subject=review["record"], question="Why I1?")["row"] == "I1"
        assert "Page the orders" in model.calls[-1].prompt

        write_files(project.path, {"orders.py": "rows = load_in_pages(size=100)\n"})
        assert agent.call("review_diff", description="Page them")["verdict"] == "REVISE"
        assert "+rows = load_in_pages" in model.calls[-1].prompt

        for quote, status in (("load_in_pages(size=100)", "addressed"), ("made_up_by_the_model()", "unclear")):
            said = {"promise": "P1", "status": "addressed", "remark": "", "path": "orders.py", "line": 1}
            answers_with(model, "PromiseCheck", {"judgements": [said | {"quote": quote}]})
            check = agent.call("check_diff", subject="ENG-1")
            assert [(it["row"], it["status"]) for it in check["criteria"]] == [("C1", status)]

    assert project.git("status", "--porcelain").split() == ["M", "orders.py"]


def test_an_agent_is_told_what_went_wrong_and_stopped_by_the_days_cap(laptop, model, project, monkeypatch):
    (config := laptop.folder / "config.toml").write_text("[limits]\nday_dollars = 0.001\n")
    laptop.export(DEBATEBOT_CONFIG=str(config))
    monkeypatch.chdir(project.path)
    with agent_with(create_server(Assistant(settings_for_a_change(), laptop.folder))) as agent:
        assert "Nothing is stored about ENG-9" in agent.call("get_brief", subject="ENG-9")
        assert "is empty" in agent.call("review_plan", plan=" ")
        assert "HEAD" in agent.call("review_diff")
        assert "limits.day_dollars" in agent.call("review_plan", plan="# Page the orders")
    assert model.calls == []


def test_a_pull_requests_brief_holds_its_issues(laptop, linear, github):
    seeded(linear.new_issue(), "C1")
    github.open_pull(description="Fixes ENG-1")

    brief = json.loads(laptop.run("brief", "acme/shop#1", "--json").out)

    assert (brief["gate"], brief["may_start"]) == ("unasked", False)
    assert [it["open"][0]["title"] for it in brief["linked"]] == ["Problem c1"]


def test_a_sub_issues_brief_waits_on_its_parent_though_nobody_has_touched_it(laptop, linear):
    linear.bot.configure({"policy": {"hold_sub_issues": True}})
    parent = linear.new_issue()
    linear.new_issue(parent=linear.new_issue(parent=parent.issue).issue)
    linear.bot.settle()
    parent.label(debates=False)
    finish_debate(parent)
    linear.new_issue(parent=parent.issue)
    linear.bot.settle()

    for name in ("ENG-2", "ENG-3", "ENG-4"):
        brief = json.loads(laptop.run("brief", name, "--json").out)
        assert (brief["may_start"], [it["name"] for it in brief["waits_on"]]) == (False, ["ENG-1"])
    assert "It waits on [ENG-1]" in laptop.run("brief", "ENG-2").out

    parent.reply("agree all")
    assert json.loads(laptop.run("brief", "ENG-3", "--json").out)["may_start"]


def test_the_route_only_reads_and_only_with_the_token(laptop, linear):
    seeded(linear.new_issue())
    client, bearer = linear.bot.client, {"Authorization": f"Bearer {TOKEN}".encode()}
    assert client.get("/api/brief?subject=ENG-1").status_code == 401
    assert client.post("/api/brief?subject=ENG-1", headers=bearer).status_code == 405
    assert client.get("/api/brief", headers=bearer).status_code == 400

    laptop.export(DEBATEBOT_WEB_TOKEN="another")
    assert "refused DEBATEBOT_WEB_TOKEN" in laptop.run("brief", "ENG-1").err


def test_a_server_with_no_token_has_no_route(terminal, linear):
    with linear.bot.serving() as url:
        terminal.export(DEBATEBOT_PUBLIC_URL=url, DEBATEBOT_WEB_TOKEN=TOKEN)
        assert "answered 404" in terminal.run("brief", "ENG-1").err


def test_beside_the_service_the_brief_comes_from_its_store(terminal, linear, redis_url):
    seeded(linear.new_issue(), "C1")
    terminal.export(REDIS_URL=redis_url)
    assert "Problem c1" in terminal.run("brief", "ENG-1").out
