"""Whatever people do, and however its webhooks arrive, the gate is what a simple model of the rules says."""

import random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support.seeding import finish_debate

ROWS = ("C1", "C2", "I1")
rows = st.sampled_from(ROWS)
sayings = st.one_of(
    st.just(("agree all", None)),
    st.tuples(st.sampled_from(["agree {}", "override {}", "reject {}: not ours", "reopen {}"]), rows),
    st.tuples(st.sampled_from(["agree all except {}", "agree {} unless it is hard", "Is {} real?"]), rows),
    st.just(("/debate skip: hotfix", None)),
)
seeds = st.integers(0, 999)
people = st.sampled_from(["maintainer"] * 5 + ["outsider", "other_bot"])


class Rules:
    """The rules once more, written as plainly as possible and sharing no code with the product."""

    def __init__(self):
        self.decided, self.skip = {}, None  # by row: (comment, is it complete, is it an agreement)

    def hear(self, comment, form, row):
        if form == "agree all except {}" and self.decided.get(row, (None, None, True))[2]:
            self.decided[row] = (comment, False, False)
        if form.startswith("agree all"):
            self.decided = dict.fromkeys(ROWS, (comment, True, True)) | self.decided
        elif form in ("agree {}", "override {}", "reject {}: not ours"):
            self.decided[row] = (comment, form != "override {}", form == "agree {}")
        elif form == "reopen {}":
            self.decided.pop(row, None)
        elif form.startswith("/debate skip"):
            self.skip = comment

    def take_back(self, comment):
        self.decided = {row: it for row, it in self.decided.items() if it[0] is not comment}
        self.skip = None if self.skip is comment else self.skip

    @property
    def label(self):
        if self.skip:
            return "debate:skipped"
        return "debate:passed" if all(self.decided.get(row, (None, False))[1] for row in ROWS) else "debate:blocked"


class Conversation(RuleBasedStateMachine):
    def __init__(self, tracker, labels_seen):
        super().__init__()
        self.tracker, self.bot, self.labels_seen = tracker, tracker.bot, labels_seen
        self.issue, self.rules, self.comments = tracker.new_issue(), Rules(), []
        self.bot.take_deliveries()
        tracker.stand_in.add_label(self.issue.issue, "needs-debate", by=tracker.maintainer)
        self.webhooks = self.bot.take_deliveries()
        self.bot.deliver(self.webhooks)
        finish_debate(self.issue, " ".join(ROWS))

    @rule(said=st.lists(st.tuples(people, sayings), min_size=1, max_size=3), seed=seeds)
    def people_reply(self, said, seed):
        for person, (form, row) in said:
            self.comments.append(self.issue.write(form.format(row), by=getattr(self.tracker, person)))
            if person == "maintainer":
                self.rules.hear(self.comments[-1], form, row)
        self.deliver_haphazardly(seed)

    @rule(seed=seeds)
    def the_maintainer_decides_every_row(self, seed):
        self.people_reply([("maintainer", ("agree {}", row)) for row in ROWS], seed)

    @precondition(lambda self: self.comments)
    @rule(n=st.integers(0, 99), by_editing=st.booleans(), seed=seeds)
    def someone_takes_a_reply_back(self, n, by_editing, seed):
        comment = self.comments.pop(n % len(self.comments))
        if by_editing and comment.author is self.tracker.maintainer:
            self.tracker.stand_in.edit_comment(comment, "Never mind.")
        else:
            self.tracker.stand_in.delete_comment(comment)
        self.rules.take_back(comment)
        self.deliver_haphazardly(seed)

    @rule(seed=seeds)
    def someone_sets_the_label_by_hand(self, seed):
        self.tracker.stand_in.add_label(self.issue.issue, "debate:passed", by=self.tracker.maintainer)
        self.deliver_haphazardly(seed)

    def deliver_haphazardly(self, seed):
        """Any few of the webhooks so far, in any order: some twice, some late, and some never."""
        chance, queue = random.Random(seed), self.bot.services.queues.reconciles
        self.webhooks += self.bot.take_deliveries()
        while not queue.count:
            self.bot.deliver(chance.choices(self.webhooks, k=chance.randint(1, 3)))
        assert self.bot.work([queue]) == []

        assert self.issue.labels == {self.rules.label}
        if check := getattr(self.issue, "check", None):
            assert (check.state == "success") == (self.rules.label != "debate:blocked")
        self.labels_seen.add(self.rules.label)


def test_the_order_and_number_of_deliveries_never_change_the_gate(tracker):
    labels_seen = set()
    few = settings(max_examples=5, stateful_step_count=10)
    run_state_machine_as_test(lambda: Conversation(tracker, labels_seen), settings=few)
    assert labels_seen == {"debate:blocked", "debate:passed", "debate:skipped"}
