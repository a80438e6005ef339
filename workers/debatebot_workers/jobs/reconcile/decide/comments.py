"""Finds the comments that are new, edited or deleted, and has each one dealt with once."""

from collections.abc import Sequence

from debatebot.core.base import digest
from debatebot.core.case import Case
from debatebot.core.commands import Choose, Command, Decide, Decision, Explain, Keyword, Reading, Unclear
from debatebot.core.comments import answers
from debatebot.core.comments.proposals import no_options
from debatebot.core.decisions import standing_decisions, standing_skip
from debatebot.core.gate import Status
from debatebot.core.history import Deleted, Published, Replied, entries, reply_in
from debatebot.core.redaction import redact
from debatebot.core.rulings import is_talk
from debatebot.core.subject import Comment, Person
from debatebot_workers.jobs.reconcile.decide.holds import note_holds
from debatebot_workers.jobs.reconcile.decide.mentions import read_comment
from debatebot_workers.jobs.reconcile.decide.proposals import drop_proposal, propose, take_yes
from debatebot_workers.jobs.reconcile.decide.questions import thread_row
from debatebot_workers.jobs.reconcile.decide.referrals import LONGEST_KEPT, refer_for_check, refer_for_sorting
from debatebot_workers.jobs.reconcile.decide.replies import take_reply
from debatebot_workers.jobs.reconcile.facts import Facts
from debatebot_workers.jobs.reconcile.needs import Editor
from debatebot_workers.jobs.reconcile.plan import Plan

_ASIDES = ((Keyword.STATUS,), (Keyword.HELP,), (Keyword.BRIEF,))  # these leave a proposal standing
_NOBODY = Person(id="", name="an unknown editor", is_bot=True)


def changed_comments(facts: Facts, case: Case) -> list[Comment]:
    ours = {post.comment_id for post in case.desk.posts.values()}
    return [it for it in facts.snapshot.comments if it.id not in ours and case.desk.seen.get(it.id) != digest(it.body)]


def take_comment(facts: Facts, plan: Plan, comment: Comment) -> None:
    case = plan.case
    if case.desk.seen.get(comment.id) == digest(comment.body):  # it was just taken as a turn in a session
        return
    text = redact(comment.body)
    # Where nobody asked for a debate, "agree all" is meant for someone else.
    is_unasked = case.gate.status is Status.UNASKED and not any(issue.is_shut for issue in facts.links.issues)
    is_for_others = comment.author.is_bot or (is_unasked and "/debate" not in text.casefold())
    reading = Reading() if is_for_others else read_comment(case, text, thread_row(facts, case, comment))
    take_reading(facts, plan, comment, reading)


def take_reading(facts: Facts, plan: Plan, comment: Comment, reading: Reading) -> None:
    case = plan.case
    _drop_jobs(case, comment.id)
    if not (reading.is_yes and take_yes(facts, plan, comment, _as_reply(facts, case, comment))):
        if comment.id not in case.desk.seen and reading.has_words and reading.commands not in _ASIDES:
            drop_proposal(plan, comment.author.id)
        _route(facts, plan, comment, reading)
    if facts.snapshot.comment(comment.id):  # a turn with no comment would later look deleted
        case.desk.seen[comment.id] = digest(comment.body)


def _route(facts: Facts, plan: Plan, comment: Comment, reading: Reading) -> None:
    """Commands alone are recorded. A model reads commands among other words, and other words that are meant for us."""
    case, commands = plan.case, reading.commands
    was_reply, is_for_us = reply_in(case.history, comment.id) is not None, _is_for_us(facts, case, comment, reading)
    if not (commands or was_reply or is_for_us or reading.nearly):
        return
    reply = _as_reply(facts, case, comment)
    if isinstance(commands, Unclear):
        take_reply(facts, plan, reply, commands)
    elif is_talk(commands, reply, case.history) or (is_for_us and all(map(_asks, commands))):
        if reading.nearly and not is_for_us:
            take_reply(facts, plan, reply, reading.nearly)
        elif was_reply:  # an edit that leaves no commands takes back what the comment decided
            take_reply(facts, plan, reply, ())
        if is_for_us:
            refer_for_sorting(facts, plan, reply, thread_row(facts, case, comment))
    elif note := _choice_as_note(case, commands):
        propose(facts, plan, reply, [note], no_options(note.rows))
    elif reading.needs_a_check:
        refer_for_check(facts, plan, reply, commands)
    else:
        take_reply(facts, plan, reply, commands)


def _asks(command: Command) -> bool:
    return isinstance(command, Explain) and command.is_question


def _choice_as_note(case: Case, commands: Sequence[Command]) -> Decide | None:
    """A choice on rows that list no options, as an agreement with a note. Their text may still offer some."""
    without_options = {row.id for row in case.record.rows if not row.options} if case.record else set()
    match commands:
        case [Choose(rows, option)] if without_options.issuperset(rows):
            return Decide(Decision.AGREED, rows, f"option {option}")
    return None


def _is_for_us(facts: Facts, case: Case, comment: Comment, reading: Reading) -> bool:
    """Written after a record, and in one of our threads, mentioning us, or naming a row."""
    published = entries(case.history, Published)
    if not (reading.has_words and case.record and published and published[0].at <= comment.created_at):
        return False
    ours = {post.comment_id for post in case.desk.posts.values()}
    threads = {it.thread_id or it.id for it in facts.snapshot.comments if it.id in ours} | {*facts.snapshot.line_notes}
    return reading.mentions_bot or comment.thread_id in threads or any(it.id in reading.rows for it in case.record.rows)


def _drop_jobs(case: Case, comment_id: str) -> None:
    """What a model says of a comment is void once that is edited or deleted."""
    case.desk.referrals = [it for it in case.desk.referrals if it.reply.comment_id != comment_id]
    case.desk.short_jobs = [it for it in case.desk.short_jobs if it.reply.comment_id != comment_id]


def _as_reply(facts: Facts, case: Case, comment: Comment) -> Replied:
    return Replied(
        at=comment.edited_at or comment.created_at,
        comment_id=comment.id,
        by=_speaker(facts, case, comment),
        written_at=comment.created_at,
        text=redact(comment.body)[:LONGEST_KEPT],
        url=comment.url,
    )


def _speaker(facts: Facts, case: Case, comment: Comment) -> Person:
    """An edit counts as the editor's. A webhook names the editor only if it is about the latest edit."""
    if comment.edited_at is None and comment.id not in case.desk.seen:
        return comment.author
    event = facts.event
    if event.edited_comment == comment.id and event.actor and event.at and event.at == comment.edited_at:
        return event.actor
    return facts.get(Editor(comment)) or _NOBODY


def take_deletions(facts: Facts, plan: Plan) -> None:
    seen = plan.case.desk.seen
    for comment_id in sorted(seen.keys() - {comment.id for comment in facts.snapshot.comments}):
        del seen[comment_id]
        _drop_jobs(plan.case, comment_id)
        if reply_in(plan.case.history, comment_id):
            _take_back(facts, plan, comment_id)


def _take_back(facts: Facts, plan: Plan, comment_id: str) -> None:
    case = plan.case
    before, skip = case.gate, standing_skip(case.history)
    rows = [row for row, it in standing_decisions(case.history).items() if it.reply.rests_on(comment_id)]
    plan.add(Deleted(at=facts.now, comment_id=comment_id))
    note_holds(facts, plan)
    if case.gate.status is not before.status:
        was_skip = skip is not None and skip.rests_on(comment_id)
        plan.say(f"deleted:{comment_id}", answers.taken_back([] if was_skip else rows, case.gate, case.history))
