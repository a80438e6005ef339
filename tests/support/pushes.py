"""A debated pull request that goes on being pushed to, and what the stand-in model says of each push."""

from tests.support.github import FILES
from tests.support.panel import raised
from tests.support.reviewers import findings_for, raising
from tests.support.seeding import seeded

PATH = "shop/orders.py"


def file_of(lines):
    """`lines` is {number: text}. None is a line that was deleted."""
    return {PATH: "".join(f"{line}\n" for line in lines.values() if line is not None)}


def quote(text, path=PATH):
    return {"quote": text, "path": path, "line": 0}


def finding(severity, title, *quotes, repeats=""):
    return raised(
        severity, title, evidence=[quote(it) if isinstance(it, str) else it for it in quotes], repeats=repeats
    )


def saying(*findings, mended=(), undone=()):
    """`mended` is {row: quote}."""
    fixes = [(quote(it) if isinstance(it, str) else it) | {"row": row} for row, it in dict(mended).items()]
    return {"findings": list(findings), "existing_code": "", "mended": fixes, "undone": list(undone)}


class Pushing:
    """Its first commit makes line 20 `eval(text)`. `answer` is the review of a push, or a function of the call.

    With `debate=False` its record is seeded.
    """

    def __init__(self, github, rows="C1 I1", on_change="review", debate=True, **policy):
        self.github, self.bot, self.model = github, github.bot, github.model
        self.bot.configure({"policy": {"on_change": on_change, "promises": "off", **policy}})
        self.lines = dict(enumerate(FILES[PATH].splitlines(), 1)) | {20: "line_20 = eval(text)"}
        self.answer, self._panel = saying(), raising(findings_for(rows))
        self.model.answer = self._answer
        self.pull = github.new_issue()
        if debate:
            self.pull.reply("/debate")
        else:
            seeded(self.pull, rows)
        self.model.calls.clear()

    @property
    def reviews(self):
        return [call for call in self.model.calls if call.schema_name == "PushReview"]

    @property
    def check(self):
        return self.pull.check.state, self.pull.check.title

    def send(self, lines, **how):
        """Rewrites these lines, by number, without waiting for the bot. None deletes one."""
        self.lines |= lines
        return self.github.stand_in.push(self.pull.issue, file_of(self.lines), **how)

    def push(self, lines, answer=None, **how):
        """And waits until it has been reviewed."""
        self.answer, head = answer or saying(), self.send(lines, **how)
        self.bot.let_time_pass()
        return head

    def _answer(self, call):
        if call.schema_name == "PushReview":
            return self.answer(call) if callable(self.answer) else self.answer
        return self._panel(call)
