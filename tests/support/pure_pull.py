"""A pull request with no tracker, no Redis and no git. A commit is any text."""

from dataclasses import replace

from debatebot.core.evidence import Repository, Tip
from debatebot.core.history import Reviewed, ReviewFailed, running
from debatebot.core.record import Fix
from debatebot.core.subject import SubjectRef
from debatebot.trackers.host import ChangedPaths, PullRequest
from debatebot_workers.jobs.reconcile.decide.check_report import check_report
from debatebot_workers.jobs.reconcile.facts import Links
from debatebot_workers.jobs.reconcile.needs import PullCommits, PullPaths
from tests.support.pure_thread import AUTHOR, PureIssue
from tests.support.pushes import PATH


class PurePull(PureIssue):
    """It changes two lines of one file."""

    def __init__(self, rows="C1 C2 I1", *, by=AUTHOR, draft=False, head="a", **policy):
        ref = SubjectRef(tracker="github", id="acme/shop#1")
        own = {"ref": ref, "kind": "pull_request", "name": ref.id, "author": by, "head": head}
        self.subject = self.subject.model_copy(update=own)
        self.base, self.draft, self.closed, self.links = "main", draft, False, Links()
        super().__init__(rows, **policy)
        self.look()

    @property
    def head(self):
        return self.subject.head

    @head.setter
    def head(self, head):
        self.subject = self.subject.model_copy(update={"head": head})

    @property
    def repository(self):
        return Repository(name="acme/shop", url="")

    @property
    def facts(self):
        facts, place = super().facts, {"id": "1", "repository": "acme/shop", "number": 1, "url": "", "head_branch": "x"}
        pull = PullRequest(**place, head=self.head, base_branch=self.base, open=not self.closed, lines=2)
        own = {"closed": self.closed, "draft": self.draft, "repository": self.repository}
        return replace(facts, pull=pull, snapshot=facts.snapshot.model_copy(update=own), links=self.links)

    @property
    def status(self):
        return self.case.gate.status

    @property
    def check(self):
        facts = self.facts
        return check_report(facts, self.case, facts.pull)

    def push(self, head):
        self.head = head
        self.look()

    def retarget(self, base):
        self.base = base
        self.look()

    def ready(self):
        self.draft = False
        self.hear(actor=self.subject.author)

    def finish_review(self, fixed=()):
        if request := self.case.gate.review:
            record, fix = self.case.record, {"fixed": Fix(commit=request.head)}
            rows = tuple(row.model_copy(update=fix) if row.id in fixed else row for row in record.rows)
            tip = Tip(head=request.head, base=request.base)
            self.case.records[-1] = record.model_copy(update={"rows": rows, "reviewed": tip})
            ended = {"at": self.facts.now, "review_id": request.review_id}
            self.case.history.append(Reviewed(**ended, head=request.head, revision="", fixed=fixed))
        self.look()

    def fail(self):
        """Whichever is running, a debate or a review."""
        if running(self.case.history):
            self.fail_debate()
        elif request := self.case.gate.review:
            self.case.history.append(ReviewFailed(at=self.facts.now, review_id=request.review_id, cause="It broke."))
        self.look()

    def _meet(self, need):
        match need:
            case PullCommits():
                return ()
            case PullPaths():
                return ChangedPaths(paths={PATH}, complete=True)
        return super()._meet(need)

    def _publish(self, record):
        tip = record.reviewed or Tip(head=self.head, base=self.base)
        super()._publish(record.model_copy(update={"reviewed": tip}))
