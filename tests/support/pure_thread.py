"""An issue with no tracker and no Redis: whatever people do goes straight to `decide`, whose needs are met here.

Nothing is applied. What people would see is rendered from the case, by the functions that `apply` calls.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from debatebot.config import Limits
from debatebot.core.case import Case, Post
from debatebot.core.comments.record_comment import record_comments
from debatebot.core.decisions import standing_decisions
from debatebot.core.history import Completed, Failed, JobFailed, Published, Requested, Sorted, running
from debatebot.core.markdown import Dialect
from debatebot.core.policy import Policy
from debatebot.core.subject import Comment, IssueLink, Person, Subject, SubjectRef
from debatebot.trackers.base import Event, Member, Snapshot
from debatebot_workers.jobs.reconcile.decide import decide
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import (
    Allowance,
    Editor,
    FiledIssue,
    Membership,
    Need,
    OtherIssue,
    Rewritten,
    WrittenDescription,
)
from tests.support.record_table import decisions_in, table_in, unescaped
from tests.support.records import record_with

AUTHOR, MAINTAINER, OUTSIDER = (Person(id=name, name=name) for name in ("author", "maintainer", "outsider"))
_BOT = Person(id="bot", name="debatebot", is_bot=True)
_BEGAN_AT = datetime(2026, 1, 1, tzinfo=UTC)
_LIMITS = Limits()


class PureThread:
    """It starts with a record of these rows or, given None, with no debate."""

    subject = Subject(
        ref=SubjectRef(tracker="linear", id="1"),
        kind="issue",
        name="ENG-1",
        title="Export orders",
        description="Add a CSV export of all orders.",
        url="/1",
        author=AUTHOR,
    )

    def __init__(self, rows="C1 C2 I1", **policy):
        self.case = Case(subject=self.subject, policy=Policy(**policy))
        self.comments, self.non_members = [], {OUTSIDER}
        self.state = None  # in the tracker's workflow, if it has one
        self.limited_until = None  # everyone is over the hourly limit
        self.filed = []  # the issues that `decide` had filed
        self.plan, self.needs, self.said = None, [], ""  # of the last look
        self._seconds = 0
        if rows is not None:
            self.case.history.append(Requested(at=_BEGAN_AT, debate_id="first"))
            self._publish(record_with(rows, debate_id="first", revision=self.subject.revision))

    @property
    def facts(self):
        snapshot = Snapshot(subject=self.subject, updated_at=self._time, comments=self.comments, state=self.state)
        now = _BEGAN_AT + timedelta(hours=1)
        return Facts(event=Event(subject=self.subject.ref), snapshot=snapshot, now=now, seed="seed", limits=_LIMITS)

    @property
    def decisions(self):
        """As the history has them, each with its response."""
        return {
            row: (it.ruling.decision, it.ruling.response) for row, it in standing_decisions(self.case.history).items()
        }

    @property
    def labels(self):
        return {label} if (label := self.case.gate.label) else set()

    @property
    def record(self):
        return "\n".join(record_comments(self.case.record, self.case.history, self.case.policy, Dialect("details")))

    @property
    def table(self):
        return table_in(self.record)

    @property
    def decided(self):
        """As the record's table shows them."""
        return decisions_in(self.table)

    @property
    def answers(self):
        """All that the bot has said apart from its records, as it reads."""
        return [unescaped(it.body) for it in self.comments if it.author == _BOT]

    def write(self, text, by=MAINTAINER, **details):
        """Without a look."""
        at = self._tick()
        self.comments.append(Comment(id=f"comment-{self._seconds}", author=by, body=text, created_at=at, **details))
        return self.comments[-1]

    def reply(self, text, by=MAINTAINER, **details):
        comment = self.write(text, by, **details)
        self.look()
        return comment

    def edit(self, comment, text):
        edited = comment.model_copy(update={"body": text, "edited_at": self._tick()})
        self.comments = [edited if it.id == comment.id else it for it in self.comments]
        self.look()

    def delete(self, comment):
        self.comments = [it for it in self.comments if it.id != comment.id]
        self.look()

    def label(self, name="needs-debate", by=MAINTAINER):
        self.hear(actor=by, request_label=name)

    def rewrite(self, description):
        self.subject = self.subject.model_copy(update={"description": description})
        self.hear(actor=AUTHOR)

    def hear(self, **details):
        """A webhook of this moment."""
        self.look(event=Event(subject=self.subject.ref, at=self._tick(), **details))

    def sort(self, verdict, text="", which=0):
        """A model's word on one of the replies that it is reading."""
        said = {"at": self.facts.now, "key": self.case.desk.referrals[which].key}
        failed = verdict == "failed"
        self.case.history.append(
            JobFailed(**said, cause=text) if failed else Sorted(**said, verdict=verdict, text=text)
        )
        self.look()

    def finish_debate(self, rows="C1 C2 I1"):
        self._tick()
        debate_id = running(self.case.history).debate_id
        self._publish(record_with(rows, debate_id=debate_id, revision=self.subject.revision))
        self.look()

    def fail_debate(self):
        self.case.history.append(
            Failed(at=self._tick(), debate_id=running(self.case.history).debate_id, cause="It broke.")
        )
        self.look()

    def look(self, **changes):
        """Returns the plan, whose desk holds only what this look gave rise to."""
        facts = replace(self.facts, **changes)
        while isinstance(plan := decide(facts, self.case), Need):
            facts = facts.knowing(plan, self._meet(plan))
        self.plan, self.needs, outbox = plan, list(facts.results), plan.case.desk.outbox
        self.said = "\n\n".join(notice.body for notice in outbox)
        desk = plan.case.desk.model_copy(update={"outbox": [], "to_acknowledge": []})
        self.case = plan.case.model_copy(update={"desk": desk})
        for notice in outbox:
            post = Comment(id=notice.key, author=_BOT, body=notice.body, created_at=self._tick())
            self.comments = [*(it for it in self.comments if it.id != post.id), post]
            desk.posts[notice.key] = Post(comment_id=post.id, digest="")
        return plan

    def _meet(self, need):
        match need:
            case Membership(person=person):
                return None if person in self.non_members else Member(handles=(person.id,))
            case Editor(comment):
                return comment.author
            case OtherIssue(reference):
                return IssueLink(name=reference)
            case FiledIssue(issue=issue):
                self.filed.append(issue)
                return IssueLink(name="ENG-99")
            case WrittenDescription():
                return Rewritten(self.subject.revision, "revised")
            case Allowance():
                return self.limited_until
        raise AssertionError(need)

    def _publish(self, record):
        debate = {"at": self._time, "debate_id": record.debate_id}
        self.case.records = [*self.case.records, record.model_copy(update={"subject": self.subject.outline()})]
        self.case.history += [
            Completed(**debate, revision=record.revision),
            Published(**debate, rows=[row.id for row in record.rows]),
        ]

    @property
    def _time(self):
        """By the tracker's clock."""
        return _BEGAN_AT + timedelta(seconds=self._seconds)

    def _tick(self):
        self._seconds += 1
        return self._time


class PureIssue(PureThread):
    """A model reads each reply at once: no other words take a command back, and words alone are talk."""

    def look(self, **changes):
        plan = super().look(**changes)
        if referrals := self.case.desk.referrals:
            self.sort("stands" if referrals[0].commands else "talk")
        return plan
