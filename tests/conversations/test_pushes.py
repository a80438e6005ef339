from debatebot_workers.jobs.sweep import sweep
from tests.support.github import FILES
from tests.support.pushes import PATH, Pushing, finding, saying

OPEN = ("success", "Every gating row is decided.")
PENDING = ("pending", "What is new is being reviewed.")
SAFE, LIMIT, DROP = "line_20 = int(user_text)", "page_limit = min(asked, 100)", "drop_table(orders_table)"


def decided(github, **details):
    work = Pushing(github, debate=False, **details)
    work.pull.reply("agree all")
    return work


def diff_in(call):
    return [line.partition("|")[2] for line in call.shared.splitlines() if "|+" in line or "|-" in line]


def test_five_pushes_come_to_an_open_gate(github):
    github.sign_in("token")  # the other tests here are an App's
    work = Pushing(github, "C1 I1 I2")
    pull = work.pull
    pull.reply("reject I2: the export is internal")

    first = work.push(
        {5: LIMIT, 30: DROP}, saying(finding("important", "It drops the table", DROP), mended={"I1": LIMIT})
    )
    assert work.check == ("failure", "C1 and I3 need a decision.")
    assert pull.decisions == {"I1": "resolved", "I2": "rejected"}
    assert f"**I1 is resolved** by [{first[:7]}]" in pull.last_bot_comment
    assert "**I3 is new** (Important): It drops the table" in pull.last_bot_comment

    again = [finding("important", "Anyone can export", SAFE, repeats="I2"), finding("important", "A late nit", LIMIT)]
    work.push({20: SAFE}, saying(*again, mended={"C1": SAFE}))
    assert work.check == ("failure", "C1 and I3 need a decision.")
    assert "Confirm with `agree C1`" in pull.table["C1"][-1]
    pull.reply("agree C1")

    work.push(
        {5: "line_5 = 5", 30: "archive_table(orders_table)"}, saying(mended={"I3": "archive_table(orders_table)"})
    )
    assert work.check == ("failure", "I1 needs a decision.")
    assert "**I1 is open again,**" in pull.last_bot_comment

    work.push({5: LIMIT}, saying(finding("critical", "Problem i2", LIMIT), mended={"I1": LIMIT}))
    assert work.check == OPEN

    comments = len(pull.bot_comments)
    last = work.push({35: "tidy_name = 35"})
    assert (work.check, pull.labels) == (OPEN, {"debate:passed"})
    assert (len(pull.bot_comments), len(pull.records)) == (comments, 1)
    assert pull.decisions == {"C1": "agreed", "I1": "resolved", "I2": "rejected", "I3": "resolved"}
    assert f"Reviewed up to [{last[:7]}]" in pull.record
    assert "This has changed" not in pull.record
    assert "No row for “A late nit”" in pull.record
    assert diff_in(work.reviews[-1]) == ["-line_35 = 35", "+tidy_name = 35"]


def test_a_burst_of_pushes_is_pending_until_it_is_quiet_and_is_reviewed_once(github):
    work = decided(github)
    for line in (3, 4):
        work.send({line: f"pushed_line = {line}"})
        github.bot.settle()
        assert (work.check, work.model.calls) == (PENDING, [])
    queued = github.stand_in.enqueue(work.pull.issue)
    github.bot.settle()
    assert github.stand_in.gate(queued).state == "pending"

    github.bot.let_time_pass()
    assert (work.check, github.stand_in.gate(queued).state) == (OPEN, "success")
    assert [len(diff_in(call)) for call in work.model.calls] == [4]


def test_a_rebase_that_leaves_the_diff_as_it_was_costs_nothing(github):
    work = decided(github)
    github.stand_in.commit(
        github.repository, {PATH: FILES[PATH].replace("line_2 = 2", "from_the_base = 2"), "new.py": "x\n"}
    )
    head = work.push({2: "from_the_base = 2"}, force=True)

    assert (work.check, work.model.calls) == (OPEN, [])
    assert f"Reviewed up to [{head[:7]}]" in work.pull.record


def test_a_new_base_is_reviewed_for_what_it_brings_into_the_diff(github):
    github.stand_in.commit(github.repository, {"VERSION": "1\n"}, "release")
    github.stand_in.commit(github.repository, {"shop/unreleased.py": f"{DROP}\n"})
    work = decided(github)
    work.answer = saying(
        finding("critical", "It drops the table", {"quote": DROP, "path": "shop/unreleased.py", "line": 1})
    )

    github.stand_in.retarget(work.pull.issue, "release")
    github.bot.settle()
    assert work.check == PENDING

    github.bot.let_time_pass()
    assert (work.check, diff_in(work.reviews[0])) == (("failure", "C2 needs a decision."), [f"+{DROP}"])


def test_a_force_push_back_to_an_earlier_head_takes_its_fixes_out(github):
    work = Pushing(github, debate=False)
    earlier = work.pull.issue.head
    work.push({5: LIMIT, 20: SAFE}, saying(mended={"C1": SAFE, "I1": LIMIT}))
    confirmation = work.pull.reply("agree all")
    assert work.check == OPEN

    work.answer = saying()
    github.stand_in.reset(work.pull.issue, earlier)
    github.bot.let_time_pass()
    assert work.check == ("failure", "C1 and I1 need a decision.")

    work.pull.edit(confirmation, "agree all, thanks")
    assert work.pull.decisions == {}


def test_a_push_during_a_review_is_reviewed_too(github):
    work = decided(github)

    def push_meanwhile(call):
        work.answer = saying()
        work.send({30: DROP})
        github.bot.reconcile_now()
        return saying()

    work.push({3: "pushed_line = 3"}, push_meanwhile)
    assert work.check == PENDING

    github.bot.let_time_pass()
    assert (work.check, f"+{DROP}" in diff_in(work.reviews[-1])) == (OPEN, True)


def test_a_push_whose_webhook_is_lost_during_a_review_does_not_pass_with_it(github):
    work = decided(github)

    def push_unheard(call):
        work.send({30: DROP})
        github.stand_in.take_deliveries()
        return saying()

    work.push({3: "pushed_line = 3"}, push_unheard)
    assert work.check == PENDING


def test_a_reply_written_before_new_rows_were_published_does_not_cover_them(github):
    work = Pushing(github, debate=False)

    def reply_meanwhile(call):
        work.pull.write("agree all")
        return saying(finding("important", "It drops the table", DROP))

    work.push({30: DROP}, reply_meanwhile)
    assert work.check == ("failure", "I2 needs a decision.")

    work.pull.reply("agree all")
    assert work.check == OPEN


def test_a_failed_review_leaves_the_gate_shut_until_someone_asks_again(github):
    work = decided(github)
    work.push({30: DROP}, lambda call: "not an answer")
    calls = len(work.model.calls)
    sweep(github.bot.services)
    github.bot.let_time_pass()

    assert (work.check, len(work.model.calls)) == (("failure", "What is new hasn't been reviewed."), calls)
    assert "The review failed. The Investigator gave no review." in work.pull.last_bot_comment

    work.answer = saying()
    work.pull.reply("/debate review")
    assert work.check == OPEN


def test_a_review_whose_job_is_lost_is_queued_again_by_the_sweep(github):
    work = decided(github)
    work.send({30: DROP})
    github.bot.settle()
    queue = github.bot.services.queues.debates
    for job_id in queue.scheduled_job_registry.get_job_ids():
        queue.fetch_job(job_id).delete()

    sweep(github.bot.services)
    github.bot.let_time_pass()
    assert (work.check, len(work.reviews)) == (OPEN, 1)


def test_keep_names_the_commits_that_nobody_reviewed_and_reviews_them_when_asked(github):
    work = decided(github, on_change="keep")
    work.pull.reply("/debate review")
    assert "Nothing has been pushed" in work.pull.last_bot_comment

    heads = [work.send({3: "pushed_line = 3"}), work.push({30: DROP})]
    named = work.pull.record.partition("Nobody has reviewed")[2].partition("\n")[0]
    assert (work.check, work.model.calls, named.count("/commit/")) == (OPEN, [], 2)
    assert all(head[:7] in named for head in heads)

    work.pull.reply("/debate review", by=github.outsider)
    assert work.model.calls == []

    work.answer = saying(finding("important", "It drops the table", DROP))
    work.pull.reply("/debate review")
    assert work.check == ("failure", "I2 needs a decision.")
    assert "Nobody has reviewed" not in work.pull.record


def test_pushes_have_an_hourly_limit_that_leaves_people_their_own(github):
    work = decided(github)
    github.bot.configure(
        {"policy": {"on_change": "review", "promises": "off"}, "limits": {"debates_per_person_per_hour": 1}}
    )
    work.push({3: "pushed_line = 3"})
    work.push({}, force=True)
    assert work.check == OPEN

    work.push({4: "pushed_line = 4"})
    assert (work.check[0], len(work.reviews)) == ("failure", 1)
    assert "the limit of 1 an hour" in work.pull.last_bot_comment

    work.pull.reply("/debate review", by=github.author)
    assert work.check == OPEN
