"""A debate reads all that belongs to its subject, and only what the subject's readers may see."""

import pytest

from debatebot.core.history import Changed, Completed
from debatebot_workers.jobs.sweep import sweep
from debatebot_workers.sandbox.model import HttpError
from tests.support.pictures import opened, picture
from tests.support.reviewers import citing
from tests.support.seeding import ref_of, seeded

SECRET = "Project Nightjar"
DESIGN = "Exports are kept in a bucket for seven days."


@pytest.fixture(autouse=True)
def uploads(linear):
    linear.bot.configure(linear_uploads_url=linear.stand_in.uploads_url)


def record_of(thread):
    return thread.bot.services.store.load(ref_of(thread)).record


def parts_of(thread):
    return [(part.state, part.name) for part in record_of(thread).parts]


def everything_said(place, thread):
    sent = [call.shared + call.prompt for call in place.model.calls]
    return " ".join([*sent, *(comment.body for comment in thread.bot_comments), record_of(thread).model_dump_json()])


def test_reviewers_read_the_documents_relatives_and_project(linear):
    workspace = linear.stand_in
    parent = workspace.create_issue("Reporting", "Finance needs its data.")
    guide = workspace.add_document(workspace.team, "Storage guide", "Buckets are private by default.")
    attached = workspace.add_document(workspace.team, "Runbook", "Page the data team.")
    issue = linear.new_issue(description=f"Add a CSV export, as {guide.url} says.", parent=parent, project="Reports")
    issue.issue.project.content = "Every report ships by March."
    workspace.attach(issue.issue, attached.url)
    workspace.add_document(issue.issue, "Design", DESIGN)
    workspace.create_issue("Add the button", "It goes in the toolbar.", parent=issue.issue)
    workspace.create_issue("Send a fax", "Dropped.", parent=issue.issue, state="Canceled")

    issue.label()

    texts = (DESIGN, "private by default", "Page the data team", "Finance needs", "in the toolbar", "ships by March")
    assert all(text in review.shared for review in linear.reviews for text in texts)
    names = ["document “Design”", "document “Storage guide”", "document “Runbook”", "parent ENG-1", "sub-issue ENG-3"]
    assert parts_of(issue) == [("read", name) for name in (*names, "project “Reports”")]
    assert "Read: document “Design”" in " ".join(comment.body for comment in issue.bot_comments)


def test_a_private_teams_text_stays_out_of_a_public_teams_issue(linear):
    workspace = linear.stand_in
    board = workspace.add_team("BRD", "Board", "private")
    parent = workspace.create_issue(SECRET, SECRET, team=board, project=SECRET)
    documents = [workspace.add_document(home, SECRET, SECRET) for home in (board, parent, parent.project)]
    links = " ".join(f"https://linear.app/debatebot-sandbox/document/plan-{it.slug_id}" for it in documents)
    issue = linear.new_issue(description=f"Add a CSV export. {links}", parent=parent)
    workspace.create_issue(SECRET, SECRET, team=board, parent=issue.issue)

    issue.label()

    assert "nightjar" not in everything_said(linear, issue).lower()
    assert parts_of(issue) == [("unread", "a document"), ("unread", "a parent"), ("unread", "a sub-issue")]
    assert "Not read: a document, a parent, a sub-issue." in record_of(issue).notes


@pytest.mark.parametrize("shared", [False, True])
def test_a_private_team_reads_its_own_unless_the_issue_is_shared_with_others(linear, shared):
    board = linear.stand_in.add_team("BRD", "Board", "private")
    issue = linear.new_issue(team=board, parent=linear.stand_in.create_issue("Plan", SECRET, team=board))
    issue.issue.shared = shared
    issue.label("needs-debate:solo")
    assert (SECRET in everything_said(linear, issue)) is not shared


def test_each_part_is_bounded_and_so_are_all_together(linear):
    gone = "https://linear.app/debatebot-sandbox/document/old-0123456789ab"
    issue = linear.new_issue(description=f"See {gone}")
    for number in range(12):
        linear.stand_in.add_document(issue.issue, f"Part {number}", "Words and more words. " * 2000)
    issue.label()

    assert [state for state, _ in parts_of(issue)] == ["cut"] * 3 + ["unread"] * 10
    assert len(linear.reviews[0].shared) < 125_000


def test_a_quote_names_the_part_that_it_is_from(linear):
    issue = linear.new_issue()
    document = linear.stand_in.add_document(issue.issue, "Design", DESIGN)
    linear.model.answer = citing({"Seven days is too long": (DESIGN, "", 0)})
    issue.label()

    quote = record_of(issue).rows[0].evidence[0]
    assert (quote.verified, quote.place, quote.url) == (True, "document “Design”", document.url)
    assert document.url in issue.record


def swept(place):
    sweep(place.bot.services)
    place.bot.settle()


def test_an_edit_to_its_own_document_is_a_change(linear):
    linear.bot.configure({"policy": {"on_change": "reopen"}})
    guide = linear.stand_in.add_document(linear.stand_in.team, "Guide", "Be kind.")
    issue = linear.new_issue(description=f"Add an export. See {guide.url}")
    design = linear.stand_in.add_document(issue.issue, "Design", DESIGN)
    issue.label()
    issue.reply("agree all")

    linear.stand_in.edit_document(guide, "Be brief.")
    swept(linear)
    assert issue.labels == {"debate:passed"}

    linear.stand_in.edit_document(design, "Exports are kept for ever.")
    issue.issue.updated_at = issue.issue.created_at.replace(year=2020)  # so that only the document is recent
    issue.issue.comments[-1].created_at = issue.issue.updated_at
    swept(linear)
    assert issue.labels == {"debate:blocked"}

    linear.stand_in.edit_document(design, DESIGN)
    swept(linear)
    assert issue.labels == {"debate:passed"}


def test_what_an_older_release_debated_is_not_changed_by_having_documents(linear):
    linear.bot.configure({"policy": {"on_change": "reopen"}})
    issue = seeded(linear.new_issue())
    issue.reply("agree all")
    store = linear.bot.services.store
    with store.lease(ref_of(issue).key) as lease:
        case = store.load(ref_of(issue))
        unaware = {"documents": None}
        case.history = [
            it.model_copy(update=unaware) if isinstance(it, Completed | Changed) else it for it in case.history
        ]
        store.save(case, lease)

    linear.stand_in.add_document(issue.issue, "Design", DESIGN)
    swept(linear)

    assert issue.labels == {"debate:passed"}
    assert store.load(ref_of(issue)).history == case.history


def test_an_ordinary_look_at_an_issue_with_everything_is_one_request(linear):
    linear.bot.configure({"policy": {"hold_sub_issues": True}})
    issue = seeded(linear.new_issue(parent=seeded(linear.new_issue()).issue, project="Reports"))
    linear.stand_in.add_document(issue.issue, "Design", DESIGN)
    issue.reply("/debate status")
    linear.stand_in.calls.clear()
    issue.move("Todo")
    assert linear.stand_in.calls == ["issue"]


def test_a_file_that_the_issue_names_is_read_from_its_top(github):
    files = {
        "docs/export.md": "# Export\n\nRows stream in pages.\n",
        "big.txt": "A line of text.\n" * 5000,
        ".env": "A=b\n",
    }
    github.stand_in.commit(github.repository, files | {"conf/prod.pem": "key\n"})
    link = f"{github.stand_in.url}/acme/shop/blob/main/big.txt"
    issue = github.plain_issue(description=f"Follow `export.md`, {link} and conf/prod.pem, and add new/file.py.")
    issue.label()

    assert "3 | Rows stream in pages." in github.reviews[0].shared
    assert parts_of(issue) == [("read", "docs/export.md"), ("cut", "big.txt"), ("unread", "conf/prod.pem")]


def test_a_github_issue_is_read_with_its_relatives_in_the_same_repository(github):
    issue = github.plain_issue(parent=github.plain_issue("Reporting", "Finance needs its data.").issue)
    github.plain_issue("Add the button", "It goes in the toolbar.", parent=issue.issue)
    github.plain_issue(
        SECRET, SECRET, parent=issue.issue, repository=github.stand_in.add_repository("acme/board", {"a": "a"})
    )
    issue.label()

    assert parts_of(issue) == [("read", "parent acme/shop#1"), ("read", "sub-issue #3"), ("unread", "a sub-issue")]
    assert "in the toolbar" in github.reviews[0].shared
    assert SECRET not in everything_said(github, issue)


def upload(place, content):
    return place.stand_in.upload(*([place.repository] if hasattr(place, "repository") else []), content)


def test_images_reach_the_reviewers_and_only_from_the_trackers_own_host(tracker):
    mock_up, broken = upload(tracker, picture(3136, 100)), upload(tracker, b"<html>Sign in</html>")
    elsewhere = f"{tracker.model.url}/0b1f7c5e-52c6-4b0e-9d57-3a4c1e8f2a10.png"
    issue = tracker.plain_issue(description=f"Like ![the dialog]({mock_up})\n\n![]({broken})\n\n![]({elsewhere})")
    issue.label()

    assert {opened(image).size for review in tracker.reviews for image in review.images} == {(1568, 50)}
    assert "the dialog" in tracker.reviews[0].shared
    assert [(part.name, part.why) for part in record_of(issue).parts] == [
        ("image 1 in the description", ""),
        ("image 2 in the description", "it isn't a whole PNG, JPEG, GIF or WebP file"),
        ("image 3 in the description", "it isn't on the tracker's own host"),
    ]


def test_a_public_issue_cannot_borrow_a_private_repositorys_image(github):
    board = github.stand_in.add_repository("acme/board", {"a": "a"})
    board.private, github.repository.private = True, False
    urls = [github.stand_in.upload(repo, picture()) for repo in (github.repository, board)]
    issue = github.plain_issue(description=" ".join(f"![]({url})" for url in urls))
    issue.label("needs-debate:solo")
    assert [state for state, _ in parts_of(issue)] == ["read", "unread"]


@pytest.mark.parametrize("provider", ["claude", "openai"])
@pytest.mark.parametrize("takes_images", [True, False])
def test_a_model_that_refuses_images_reads_the_text(linear, provider, takes_images):
    if provider == "openai":
        config = {"models": {"standard": "openai:local", "context_window": 100_000}}
        linear.bot.configure(config, anthropic_api_key=None, openai_base_url=f"{linear.model.url}/v1")
    answer, refusal = linear.model.answer, HttpError(400, "image input is not supported")
    linear.model.answer = lambda call: refusal if call.images and not takes_images else answer(call)
    issue = linear.new_issue()
    linear.stand_in.add_document(issue.issue, "Design", f"![flow]({upload(linear, picture())})")
    issue.label()

    assert issue.labels == {"debate:blocked"}
    assert ("read" if takes_images else "unread", "image 1 in document “Design”") in parts_of(issue)
    assert bool(linear.reviews[-1].images) is takes_images


def test_images_can_be_turned_off(linear):
    linear.bot.configure({"models": {"images": False}})
    issue = linear.solo_reviewed_issue(description=f"Like ![this]({upload(linear, picture())})")
    assert [part.why for part in record_of(issue).parts] == ["models.images is off"]


def spec_and_pull(linear, github, **details):
    spec = linear.new_issue("Export", SECRET, **details)
    linear.stand_in.add_document(spec.issue, "Design", DESIGN)
    seeded(spec).reply("agree C1\noverride C2: the endpoint is internal")
    work = linear.new_issue("Add the button", "It goes in the toolbar.", parent=spec.issue, **details)
    return github.new_issue(description=f"Fixes {work.issue.identifier}")


def test_a_pull_requests_reviewers_get_its_spec_and_the_decisions(linear, github):
    github.repository.private = True
    pull = spec_and_pull(linear, github)
    pull.label()

    shown = github.reviews[0].shared
    assert all(text in shown for text in ("in the toolbar", SECRET, DESIGN, "Agreed, so it is part of the spec"))
    assert "Settled (override): the endpoint is internal" in shown
    assert "Not decided yet." in shown


@pytest.mark.parametrize(("repository", "team"), [("public", "public"), ("private", "private")])
def test_a_spec_stays_out_of_a_pull_request_with_more_readers(linear, github, repository, team):
    github.repository.private = repository == "private"
    pull = spec_and_pull(linear, github, team=linear.stand_in.add_team("BRD", "Board", team))
    pull.label()

    said = everything_said(github, pull)
    assert not any(text in said for text in (SECRET, DESIGN, "toolbar", "add-the-button", "endpoint is internal"))
    assert parts_of(pull) == [("unread", "spec BRD-2")]
