from tests.support.pushes import Pushing, finding, quote, saying

RULE, DROP = "Never drop a table outside a migration.", "drop_table(orders_table)"


def test_a_debate_and_the_review_of_a_push_follow_the_rules_that_the_base_has_now(github):
    work = Pushing(github, "N1", debate=False)
    base = github.stand_in.commit(github.repository, {"shop/AGENTS.md": f"# Shop\n\n{RULE}\n"})

    work.push({30: DROP}, saying(finding("important", "It drops the table", DROP, quote(RULE, "shop/AGENTS.md"))))

    assert RULE in work.reviews[0].shared
    assert RULE in work.pull.record
    assert f"/blob/{base}/shop/AGENTS.md?plain=1#L3" in work.pull.record

    work.pull.reply("/debate")
    assert all(RULE in call.shared for call in github.reviews)
    assert github.reviews
