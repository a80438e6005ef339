"""Ask for a debate, read the record, reply, and watch the gate open."""

import secrets
import signal
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote

from debatebot.core.base import DebatebotError
from debatebot.core.case import Case
from debatebot.core.comments.layout import pieces, to_markdown
from debatebot.core.document import Paragraph
from debatebot.core.gate import Gate, gate
from debatebot.core.history import running
from debatebot.core.markdown import PLAIN
from debatebot.core.policy import Policy
from debatebot.core.record import Record
from debatebot.settings import load_settings
from debatebot.store import Store
from debatebot_workers.demo.model import demo_model
from debatebot_workers.demo.narrator import Narrator
from debatebot_workers.demo.stage import LinkedPull, Stage, github_stage, linear_stage
from debatebot_workers.sandbox.deployment import Deployment
from debatebot_workers.sandbox.github import GitHubStandIn
from debatebot_workers.sandbox.sample import create_repository

_PATIENCE_SECONDS = 3900  # the service gives up on a debate after an hour, and says why


def run_demo(to_the_code: bool, on_a_pull: bool) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwind, so that nothing is left running
    narrator = Narrator()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="debatebot-demo-")))
        model = stack.enter_context(demo_model(load_settings(), is_watched=sys.stdout.isatty()))
        repository = create_repository(folder / "sample")
        stage = stack.enter_context((github_stage if on_a_pull else linear_stage)(repository))
        pull = LinkedPull(stack.enter_context(GitHubStandIn()), repository) if to_the_code else None
        narrator.say("Starting the real receiver, Redis and workers, beside a stand-in tracker on this machine.")
        narrator.say(model.notice, "yellow")
        token = secrets.token_urlsafe(16)
        variables = (
            stage.variables | (pull.variables if pull else {}) | model.variables | {"DEBATEBOT_WEB_TOKEN": token}
        )
        service = stack.enter_context(Deployment(folder, variables, model.config + (pull.CONFIG if pull else "")))
        narrator.say(f"While the demo runs, its pages are at {service.url}/debates (sign in with {token}).")
        story = _Story(stage, pull, service, narrator)
        story.tell()
        narrator.linger(f"See each vote and the transcript at {story.page} (sign in with {token}).")
        narrator.say(f"\n{model.notice}", "yellow")


class _Story:
    def __init__(self, stage: Stage, pull: LinkedPull | None, service: Deployment, narrator: Narrator) -> None:
        self._stage, self._pull, self._service, self._narrator = stage, pull, service, narrator
        self._store = Store(service.redis)
        self._shown: set[str] = set()  # comment IDs and steps

    @property
    def page(self) -> str:
        return f"{self._service.url}/debates/{quote(self._case.subject.name)}"

    def tell(self) -> None:
        self._narrator.step(self._stage.ask_for_debate())
        self._follow()
        if self._case.record is None:
            raise DebatebotError("The demo's debate failed. The comment above says why.")
        self._show_the_evidence(self._case.record)
        while self._gate.is_shut:
            reply = self._narrator.ask_reply(self._suggestion())
            if reply is None:
                return
            if reply == "more":
                self._narrator.comment("\n\n".join(self._posts("record:").values()), unfold=True)
                continue
            before = self._gate
            self._stage.reply(reply)
            self._follow()
            if self._gate == before and not self._narrator.is_interactive:
                raise DebatebotError(f"The demo's reply changed nothing. {self._service.log[-2000:]}")
        self._narrator.step("The record has been updated in place:")
        self._narrator.comment(self._decision_table())
        self._narrator.step("The gate is open.")
        if self._pull:
            self._build(self._pull)

    def _build(self, pull: LinkedPull) -> None:
        for command in ("/debate revise", "/debate apply", "/debate brief"):
            self._narrator.pause()
            self._narrator.step(f"You reply: {command}")
            self._stage.reply(command)
            self._follow()
        for act in (partial(pull.open, self._case.subject.name), pull.mend):
            self._narrator.pause()
            self._narrator.step(act())
            self._service.wait_until(self._is_settled, _PATIENCE_SECONDS)
            summary, headline, passes = pull.check()
            self._narrator.comment(summary)
            self._narrator.say(headline, "green" if passes else "red")

    def _show_the_evidence(self, record: Record) -> None:
        """Shows two things that the record folds away: findings from beyond the scan, and refuted ones."""
        blocks = [block for section in record.sections for block in section.blocks]
        if found := [it for it in blocks if isinstance(it, Paragraph) and it.label == "Found by looking"]:
            self._narrator.step("The reviewers looked beyond the files that the scan gave them:")
            self._narrator.comment(to_markdown(pieces(found), PLAIN))
        for section in (it for it in record.sections if it.title == "Refuted Findings"):
            self._narrator.step("A finding was refuted by a quote, so it has no row:")
            self._narrator.comment(to_markdown(pieces(section.blocks), PLAIN))

    @property
    def _case(self) -> Case:
        case = self._store.load(self._stage.ref)
        if case is None:
            raise DebatebotError(f"The demo's debate never started. {self._service.log[-2000:]}")
        return case

    @property
    def _gate(self) -> Gate:
        return gate(self._case.record, self._case.history, Policy())

    def _suggestion(self) -> str:
        """The next reply, worked out from the open rows: a live model's rows differ from the samples'."""
        open_rows = {it.row.id: it.lacks for it in self._gate.open_rows}
        row = "C2" if "C2" in open_rows else next(iter(open_rows), None)
        if row is None:
            return "/debate"
        if open_rows[row] == "decision":
            return f"agree all except {row}"
        return f"override {row}: the endpoint is internal only"

    def _follow(self) -> None:
        """Carries webhooks until the service has nothing left to do, then shows what it posted."""
        self._service.wait_until(self._is_settled, _PATIENCE_SECONDS)
        for comment_id, text in self._posts().items():
            if comment_id not in self._shown:
                self._shown.add(comment_id)
                self._narrator.comment(text)
        self._narrator.say(self._stage.signs(), "red" if self._gate.is_shut else "green")

    def _is_settled(self) -> bool:
        was_idle, deliveries = self._service.is_idle(), self._stage.take_deliveries()
        self._service.deliver(self._stage.ref.tracker, deliveries)
        from_the_pull = self._pull.stand_in.take_deliveries() if self._pull else []
        self._service.deliver("github", from_the_pull)
        case = self._store.load(self._stage.ref)
        if request := case and running(case.history):
            for step in self._store.steps(request.debate_id):
                if request.debate_id + step not in self._shown:
                    self._shown.add(request.debate_id + step)
                    self._narrator.say(f"  {step}", "dim")
        return was_idle and not (deliveries or from_the_pull or request)

    def _posts(self, prefix: str = "") -> dict[str, str]:
        """Our comments by ID."""
        texts, posts = self._stage.comments(), self._case.desk.posts
        wanted = (post for key, post in posts.items() if key.startswith(prefix))
        return {post.comment_id: texts[post.comment_id] for post in wanted}

    def _decision_table(self) -> str:
        record = [text for text in self._posts("record:").values() if "Review Decision Record" in text][-1]
        return record[record.index("### Review Decision Record") :].partition("**Reply**")[0].partition("\n+++")[0]
