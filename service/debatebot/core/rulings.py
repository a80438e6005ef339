"""Applies a reply's commands to the rows: all of them, or none."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from string import ascii_uppercase

from debatebot.core.base import DebatebotError
from debatebot.core.commands import AgreeAll, Choose, Command, Decide, Decision, Explain, Keyword, Reopen, Skip
from debatebot.core.decisions import standing_decisions
from debatebot.core.gate import gate
from debatebot.core.history import History, Replied, Ruling, entries, rows_published_before
from debatebot.core.policy import Policy
from debatebot.core.record import Record, Severity
from debatebot.core.reviews import resolved_rows
from debatebot.core.subject import IssueLink

RowCommand = AgreeAll | Decide | Choose | Explain | Reopen
Issues = Mapping[str, IssueLink]  # those that exist, by how the reply refers to them


class Refused(DebatebotError):
    """Nothing of a reply counts. The message is plain text."""


def is_decision(command: Command) -> bool:
    return isinstance(command, RowCommand) or command in (Keyword.APPROVE, Keyword.ACCEPT)


def is_talk(commands: Sequence[Command], reply: Replied, history: History) -> bool:
    """`C2: ...` on its own is just a remark, unless C2 is waiting for its author's reason."""
    waiting = _waiting_for(reply, history)
    return all(isinstance(command, Explain) and not waiting.keys() & command.rows for command in commands)


def issues_named(commands: Sequence[Command], reply: Replied, history: History) -> list[str]:
    """The references that `rule` needs looked up. In `C2: ENG-42`, ENG-42 counts only if C2 is being deferred."""
    deferred = {row for row, it in _waiting_for(reply, history).items() if it.decision is Decision.DEFERRED}
    deferred.update(*(it.rows for it in commands if isinstance(it, Decide) and it.decision is Decision.DEFERRED))
    return [it.issue for it in commands if isinstance(it, Decide | Explain) and it.issue and deferred & set(it.rows)]


def rule(
    commands: Sequence[Command],
    reply: Replied,
    record: Record,
    history: History,
    issues: Issues,
    reserved: Collection[str] = (),
) -> tuple[Ruling, ...]:
    """Raises Refused. `agree all` passes over `reserved` rows, as an earlier decision on them is being checked."""
    table = _Table(reply, record, history, issues, reserved)
    for command in commands:
        if isinstance(command, RowCommand):
            table.apply(command)
    return table.rulings()


def check_author(commands: Sequence[Command], reply: Replied, record: Record, history: History, policy: Policy) -> None:
    """Where policy says so, someone else must set an author's Critical rows aside. `reply` has its rulings."""
    author = record.subject and record.subject.author
    if policy.authors_may_set_aside_critical or not author or author.id != reply.by.id:
        return
    critical = {row.id for row in record.rows if row.severity is Severity.CRITICAL}
    set_aside = {ruling.row for ruling in reply.rulings if ruling.decision not in (None, Decision.AGREED)}
    if any(isinstance(command, Skip) for command in commands):
        set_aside |= {it.row.id for it in gate(record, [*history, reply], policy).open_rows}
    if own := sorted(critical & set_aside):
        raise Refused(
            f"Policy doesn't let authors override, reject, defer or skip their own Critical rows ({', '.join(own)}). "
            "Agree to them, or ask someone else to decide."
        )


def _waiting_for(reply: Replied, history: History) -> dict[str, Ruling]:
    """The rulings that this person may complete: their unfinished ones, and those of the comment being edited."""
    return {
        row: it.ruling
        for row, it in standing_decisions(history).items()
        if it.reply.by.id == reply.by.id
        and it.ruling.decision is not Decision.AGREED
        and (it.ruling.lacks or it.reply.comment_id == reply.comment_id)
    }


class _Table:
    """The table as one reply's commands leave it, one after the other."""

    def __init__(
        self, reply: Replied, record: Record, history: History, issues: Issues, reserved: Collection[str]
    ) -> None:
        self._reserved = reserved
        self._resolved = resolved_rows(record, history)
        self._options = {row.id: dict(zip(ascii_uppercase, row.options, strict=False)) for row in record.rows}
        self._issues = issues
        self._rows = [row.id for row in record.rows]
        self._readable = rows_published_before(history, reply.comment_id, reply.written_at)
        self._waiting = _waiting_for(reply, history)
        decided = standing_decisions(history).items()
        self._standing = {row: it.ruling for row, it in decided if it.reply.comment_id != reply.comment_id}
        self._made: dict[str, Ruling] = {}
        # Mending a typo in an old comment must not undo what was decided after it.
        replies = entries(history, Replied)
        first_version = next((n for n, it in enumerate(replies) if it.comment_id == reply.comment_id), len(replies))
        later = [it for n, it in enumerate(replies) if (it.written_at, n) > (reply.written_at, first_version)]
        self._overtaken = {ruling.row for it in later if it.comment_id != reply.comment_id for ruling in it.rulings}

    def rulings(self) -> tuple[Ruling, ...]:
        return tuple(self._made[row] for row in self._rows if row in self._made and row not in self._overtaken)

    def apply(self, command: RowCommand) -> None:
        match command:
            case AgreeAll():
                self._agree_all(command)
            case Decide(decision, rows, reason, issue):
                link = self._issue(issue)
                for row in self._named(rows):
                    note = self._note(row, reason) if decision is Decision.AGREED else reason
                    self._set(Ruling(row=row, decision=decision, reason=note, issue=link))
            case Choose():
                self._choose(command)
            case Reopen(rows):
                for row in self._named(rows):
                    self._set(Ruling(row=row, decision=None))
            case Explain(rows):
                for row in self._named(rows):
                    self._explain(row, command)

    def _agree_all(self, command: AgreeAll) -> None:
        readable = [row for row in self._rows if row in self._readable]
        if self._rows and not readable:
            raise Refused("This was written before the rows were published. Read them, then reply again.")
        excepted = self._named(exception.row for exception in command.exceptions)
        for exception in command.exceptions:
            current = self._standing.get(exception.row)
            if exception.row in self._reserved and not exception.reason:
                continue
            if current is None or current.decision in (None, Decision.AGREED):
                self._set(Ruling(row=exception.row, decision=Decision.OVERRIDE, reason=exception.reason))
            elif exception.reason and current.lacks == "reason":
                self._set(current.model_copy(update={"reason": exception.reason}))
        for row in (row for row in readable if row not in self._resolved):
            if row not in (*excepted, *self._reserved) and not (row in self._standing and self._standing[row].decision):
                self._set(Ruling(row=row, decision=Decision.AGREED))

    def _choose(self, command: Choose) -> None:
        for row in self._named(command.rows):
            if not self._options[row]:
                raise Refused(f"{row} has no options to choose from. Write `agree {row}: note`.")
            self._set(Ruling(row=row, decision=Decision.AGREED, reason=self._note(row, f"option {command.option}")))

    def _note(self, row: str, note: str | None) -> str | None:
        """A choice among the row's options is kept with the option's label, as a later debate may letter them anew."""
        chosen, options = re.match(r"option ([a-z])\b", note or "", re.IGNORECASE), self._options[row]
        if not (chosen and options):
            return note
        if (letter := chosen[1].upper()) not in options:
            raise Refused(f"{row} has no option {letter}. Its options are {', '.join(options)}.")
        return note if chosen.string[chosen.end() :].strip(" .") else f"option {letter}: {options[letter]}"

    def _explain(self, row: str, command: Explain) -> None:
        waiting = self._waiting.get(row)
        if waiting is None:
            raise Refused(
                f"There is a remark on {row} that isn't a decision. "
                f"Write `agree {row}`, or `override {row}: reason`, or put the remark in a comment of its own."
            )
        if command.is_question:
            raise Refused(f"A question is not a reason, so {row} is still open. Write `{row}: your reason`.")
        if waiting.decision is Decision.DEFERRED and command.issue:
            self._set(waiting.model_copy(update={"issue": self._issue(command.issue)}))
        else:
            self._set(waiting.model_copy(update={"reason": command.text}))

    def _set(self, ruling: Ruling) -> None:
        self._standing[ruling.row] = self._made[ruling.row] = ruling
        self._waiting.pop(ruling.row, None)
        if ruling.lacks:
            self._waiting[ruling.row] = ruling

    def _named(self, rows: Iterable[str]) -> list[str]:
        named = list(rows)
        if unknown := [row for row in named if row not in self._rows]:
            known = f"The rows are {', '.join(self._rows)}." if self._rows else "This record has no rows."
            raise Refused(f"There is no row {', '.join(unknown[:5])}. {known}")
        if unread := [row for row in named if row not in self._readable]:
            raise Refused(f"This was written before {', '.join(unread)} was published. Reply again in a new comment.")
        return named

    def _issue(self, reference: str | None) -> IssueLink | None:
        if reference is None:
            return None
        if link := self._issues.get(reference):
            return link
        raise Refused(f"I can't find another issue called {reference}. A row is deferred to an issue that exists.")
