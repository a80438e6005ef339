"""Pure threads whose debates are really held: in this process, by a scripted model, and as soon as they are due."""

import asyncio

from debatebot.core.history import Requested, running
from debatebot.core.reviews import reviewed_tip
from debatebot.settings import Settings
from debatebot_workers.debate import hold_debate
from debatebot_workers.debate.review import ReviewOrder, hold_review
from debatebot_workers.engine import Engine
from debatebot_workers.jobs.orders import Code, write_order
from debatebot_workers.jobs.review import standings
from debatebot_workers.jobs.services import Services
from debatebot_workers.sandbox.model import Call
from tests.support.github import FILES
from tests.support.models import ScriptedModels
from tests.support.pure_pull import PurePull
from tests.support.pure_thread import PureIssue
from tests.support.pushes import PATH, file_of, saying
from tests.support.repos import Repo
from tests.support.reviewers import findings_for, raising


class _NothingElse:
    """The clients and the store of a subject that has no relatives and no code host."""

    host = None

    def tracker(self, name):
        return self

    def related(self, snapshot):
        return []

    def load(self, ref):
        return None


class Reviewers:
    """`answer` is what the stand-in model would be given."""

    def __init__(self, data_dir):
        self.answer, self.calls = raising(findings_for("C1 C2 I1")), []
        self._settings = Settings(debatebot_data_dir=data_dir)

    def debate(self, thread, request):
        def note_lines(pins, lines):
            thread.case.desk.debated_lines = list(lines)

        order = self._order(thread, request)
        return asyncio.run(hold_debate(order, thread.repositories, self._engine(), self._settings, note_lines))

    def review(self, pull, request):
        case, record = pull.case, pull.case.record
        plain = self._order(pull, Requested(at=request.at, debate_id=request.review_id, protocol=record.protocol))
        order = ReviewOrder(**dict(plain), standings=tuple(standings(case, record)))
        new = pull.repository.model_copy(update={"since": reviewed_tip(record, case.history)})
        return asyncio.run(hold_review(order, record, new, self._engine(), self._settings))

    def asked(self, schema_name):
        return [call for call in self.calls if call.schema_name == schema_name]

    def _order(self, thread, request):
        config = self._settings.config.model_copy(update={"policy": thread.case.policy})
        settings = self._settings.model_copy(update={"config": config})
        services = Services(settings, store=_NothingElse(), queues=None, relations=None, throttle=None)
        return write_order(request, thread.facts.snapshot, thread.case, Code([]), _NothingElse(), services)

    def _engine(self):
        def answer(voice, request):
            schema = {"title": request.schema.__name__}
            call = Call("scripted", request.system, request.shared, request.prompt, schema, max_tokens=0)
            self.calls.append(call)
            return self.answer(call)

        return Engine(ScriptedModels(answer))


class ReviewedIssue(PureIssue):
    """Nobody has asked for a debate yet."""

    repositories = ()

    def __init__(self, reviewers, **details):
        self.reviewers = reviewers
        super().__init__(None, **details)

    def look(self, **changes):
        plan = super().look(**changes)
        if request := running(self.case.history):
            self._tick()
            self._publish(self.reviewers.debate(self, request))
            self.look()
        return plan


class ReviewedPull(ReviewedIssue, PurePull):
    """In a real repository. Its first commit makes line 20 `eval(text)`, and `command` has it debated.

    No reply can cover the rows that a review adds, since only `apply` publishes those.
    """

    def __init__(self, reviewers, folder, rows="C1 I1", command="/debate", on_change="review"):
        self._repo, self._lines = Repo(folder, FILES), dict(enumerate(FILES[PATH].splitlines(), 1))
        self._repo.git("switch", "--quiet", "--create", "work")
        self.review, panel = saying(), raising(findings_for(rows))
        reviewers.answer = lambda call: self.review if call.schema_name == "PushReview" else panel(call)
        super().__init__(reviewers, head=self.commit({20: "line_20 = eval(text)"}), on_change=on_change, promises="off")
        self.reply(command)

    @property
    def repository(self):
        return self._repo.remote(commit=self.head, ref="refs/heads/work", base=self.base)

    @property
    def repositories(self):
        return [self.repository]

    def commit(self, lines, files=()):
        """Rewrites these lines, by number. None deletes one."""
        self._lines |= lines
        return self._repo.commit(file_of(self._lines) | dict(files))

    def push(self, lines, review=None, files=()):
        self.review = review or saying()
        self.reviewers.calls.clear()
        super().push(self.commit(lines, files))

    def look(self, **changes):
        plan = super().look(**changes)
        if request := self.case.gate.review:
            self.case.records[-1], reviewed = self.reviewers.review(self, request)
            self.case.history.append(reviewed)
            self.look()
        return plan
