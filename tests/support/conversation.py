"""A thread on a stand-in tracker, as the people in it see it. Every act waits for the bot to finish answering."""

from debatebot.trackers.github.markers import is_line_note
from tests.support.github import CHANGE, FILES
from tests.support.record_table import decisions_in, table_in, unescaped
from tests.support.reviewers import findings_for, raising


class Thread:
    def __init__(self, place, issue):
        self.place, self.issue = place, issue
        self.stand_in, self.bot = place.stand_in, place.bot
        self._written = set()  # people's comments

    @property
    def labels(self):
        return self.issue.labels

    @property
    def bot_comments(self):
        return [comment for comment in self.issue.comments if comment not in self._written]

    @property
    def last_bot_comment(self):
        """As it reads: without Markdown's escapes."""
        return unescaped(self.bot_comments[-1].body)

    @property
    def records(self):
        return [comment for comment in self.bot_comments if comment.body.startswith("## Debate Synthesis")]

    @property
    def record(self):
        return self.records[-1].body

    @property
    def table(self):
        """The latest record's cells, by row ID."""
        parts = self.bot_comments[self.bot_comments.index(self.records[-1]) :]
        return table_in("\n".join(comment.body for comment in parts))

    @property
    def decisions(self):
        return decisions_in(self.table)

    def write(self, text, by=None, **where):
        """Without waiting for the bot."""
        comment = self.stand_in.comment(self.issue, text, by=by or self.place.maintainer, **where)
        self._written.add(comment)
        return comment

    def reply(self, text, by=None, **where):
        comment = self.write(text, by, **where)
        self.bot.settle()
        return comment

    def edit(self, comment, text, by=None):
        self.stand_in.edit_comment(comment, text, by=by)
        self.bot.settle()

    def delete(self, comment):
        self.stand_in.delete_comment(comment)
        self.bot.settle()

    def label(self, name="needs-debate", by=None, **how):
        self.stand_in.add_label(self.issue, name, by=by or self.place.maintainer)
        self.bot.settle(**how)

    def unlabel(self, name):
        self.stand_in.remove_label(self.issue, name, by=self.place.maintainer)
        self.bot.settle()

    def rewrite(self, description, **how):
        self.stand_in.edit_issue(self.issue, description=description, by=self.place.author)
        self.bot.settle(**how)


class Place:
    """A tracker and its people. `outsider` may comment, but not decide."""

    def __init__(self, bot, model, stand_in):
        self.bot, self.model, self.stand_in = bot, model, stand_in

    @property
    def reviews(self):
        """What the panel's voices were asked."""
        return [call for call in self.model.calls if call.schema_name == "PanelReview"]

    def panel_raises(self, rows):
        self.model.answer = raising(findings_for(rows))

    def debated_issue(self, rows="C1 C2 I1", **details):
        self.panel_raises(rows)
        thread = self.new_issue(**details)
        thread.label()
        return thread

    def solo_reviewed_issue(self, **details):
        """For what is read for any protocol, at the cost of one model call. It raises no rows."""
        thread = self.new_issue(**details)
        thread.label("needs-debate:solo")
        return thread


class LinearThread(Thread):
    @property
    def state(self):
        return self.issue.state

    def move(self, state, **how):
        self.stand_in.move(self.issue, state, by=self.place.author)
        self.bot.settle(**how)


class LinearPlace(Place):
    comment_limit = 10_000
    creates_an_issue = "issueCreate"

    def __init__(self, bot, model, stand_in):
        super().__init__(bot, model, stand_in)
        self.author, self.maintainer = stand_in.add_user("author"), stand_in.add_user("maintainer")
        self.outsider, self.other_bot = stand_in.add_user("guest", guest=True), stand_in.add_user("helper", app=True)
        bot.trackers["linear"] = stand_in
        bot.configure(
            linear_api_url=stand_in.api_url,
            linear_api_key=stand_in.api_key,
            linear_webhook_secret=stand_in.webhook_secret,
        )

    def new_issue(self, title="Export orders", description="Add a CSV export of all orders.", **details):
        return LinearThread(self, self.stand_in.create_issue(title, description, **{"by": self.author} | details))

    plain_issue = new_issue

    def reference_to(self, thread):
        return thread.issue.identifier


class PullThread(Thread):
    """A pull request, or a GitHub issue."""

    @property
    def check(self):
        return self.stand_in.gate(self.issue)

    @property
    def bot_comments(self):
        return [comment for comment in super().bot_comments if comment.body and not is_line_note(comment.body)]

    def push(self, files, force=False, **how):
        self.stand_in.push(self.issue, files, by=self.issue.creator, force=force)
        self.bot.settle(**how)


class GitHubPlace(Place):
    comment_limit = 65_536
    creates_an_issue = "issues/create"

    def __init__(self, bot, model, stand_in, sign_in):
        super().__init__(bot, model, stand_in)
        self.author, self.maintainer = stand_in.add_user("author"), stand_in.add_user("maintainer")
        self.outsider, self.other_bot = stand_in.add_user("reader", "read"), stand_in.add_user("helper", bot=True)
        self.repository = stand_in.add_repository("acme/shop", FILES)
        bot.trackers["github"] = stand_in
        self.sign_in(sign_in)

    def sign_in(self, mode):
        github, as_app = self.stand_in, mode == "app"
        self.bot.configure(
            github_api_url=github.api_url,
            github_webhook_secret=github.webhook_secret,
            github_app_id=github.app_id if as_app else None,
            github_private_key=github.private_key if as_app else None,
            github_token=None if as_app else github.token,
        )

    def plain_issue(self, title="Export orders", description="Add a CSV export of all orders.", **details):
        return PullThread(self, self.stand_in.create_issue(title, description, by=self.author, **details))

    def new_issue(self, title="Export orders", description="Add a CSV export of all orders.", **details):
        """A pull request, which is what is usually debated here."""
        own_commit = {"number.txt": f"{self.repository.last_number + 1}\n"}  # or two would share a check
        details = {"by": self.author, "files": CHANGE | own_commit} | details
        return PullThread(self, self.stand_in.open_pull(title, description, **details))

    def open_pull(self, *text, **details):
        """And waits for the bot."""
        pull = self.new_issue(*text, **details)
        self.bot.settle()
        return pull

    def set_policy(self, text):
        self.stand_in.commit(self.repository, {".debatebot.toml": text})

    def reference_to(self, thread):
        return f"#{thread.issue.number}"
