"""Whatever people do, and however its webhooks arrive, the gate is what a simple model of the rules says."""

import random

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

ROWS = ("C1", "C2", "I1")
rows = st.sampled_from(ROWS)
sayings = st.one_of(
    st.just(("agree all", None)),
    st.tuples(st.sampled_from(["agree {}", "override {}", "reject {}: not ours", "reopen {}"]), rows),
    st.tuples(st.sampled_from(["agree all except {}", "agree {} unless it is hard", "Is {} real?"]), rows),
    st.just(("/debate skip: hotfix", None)),
)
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


@pytest.mark.parametrize("place", ["linear", "github"])
def test_the_order_and_number_of_deliveries_never_change_the_gate(place, request):
    tracker = request.getfixturevalue(place)
    bot, labels_seen = tracker.bot, set()

    class Conversation(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.issue, self.rules, self.comments = tracker.new_issue(), Rules(), []
            bot.take_deliveries()
            tracker.stand_in.add_label(self.issue.issue, "needs-debate", by=tracker.maintainer)
            self.webhooks = bot.take_deliveries()
            bot.deliver(self.webhooks)
            bot.settle()

        @rule(said=st.lists(st.tuples(people, sayings), min_size=1, max_size=3), seed=st.integers(0, 999))
        def people_reply(self, said, seed):
            for person, (form, row) in said:
                self.comments.append(self.issue.write(form.format(row), by=getattr(tracker, person)))
                if person == "maintainer":
                    self.rules.hear(self.comments[-1], form, row)
            self.deliver_haphazardly(seed)

        @precondition(lambda self: self.comments)
        @rule(n=st.integers(0, 99), by_editing=st.booleans(), seed=st.integers(0, 999))
        def someone_takes_a_reply_back(self, n, by_editing, seed):
            comment = self.comments.pop(n % len(self.comments))
            if by_editing and comment.author is tracker.maintainer:
                tracker.stand_in.edit_comment(comment, "Never mind.")
            else:
                tracker.stand_in.delete_comment(comment)
            self.rules.take_back(comment)
            self.deliver_haphazardly(seed)

        @rule(seed=st.integers(0, 999))
        def the_maintainer_decides_every_row(self, seed):
            self.people_reply([("maintainer", ("agree {}", row)) for row in ROWS], seed)

        @rule(seed=st.integers(0, 999))
        def someone_sets_the_label_by_hand(self, seed):
            tracker.stand_in.add_label(self.issue.issue, "debate:passed", by=tracker.maintainer)
            self.deliver_haphazardly(seed)

        def deliver_haphazardly(self, seed):
            """Any few of the webhooks so far, in any order: some twice, some late, and some never."""
            chance = random.Random(seed)
            self.webhooks += bot.take_deliveries()
            while not bot.services.queues.reconciles.count:
                bot.deliver(chance.choices(self.webhooks, k=chance.randint(1, 3)))
            assert bot.work([bot.services.queues.reconciles]) == []

            assert self.issue.labels == {self.rules.label}
            if place == "github":
                assert (self.issue.check.state == "success") == (self.rules.label != "debate:blocked")
            labels_seen.add(self.rules.label)

    run_state_machine_as_test(Conversation, settings=settings(max_examples=5, stateful_step_count=10))
    assert labels_seen == {"debate:blocked", "debate:passed", "debate:skipped"}
