"""Checks that the talk around a reply's commands doesn't qualify them or take them back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from debatebot.core.commands import AgreeAll, Command, Decide, Decision, Explain, Keyword, Reopen, Skip
from debatebot.core.replies.decisions import FORMS
from debatebot.core.replies.lines import Line, NotUnderstood, Place, shown
from debatebot.core.replies.misgivings import voices_misgiving
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.rows import row_id, rows_singled_out
from debatebot.core.replies.smalltalk import is_signature, is_small_talk
from debatebot.core.replies.words import (
    COURTESY,
    EXCEPT,
    MENTION,
    NAMED_ROW,
    OBJECTION,
    OTHER_VERB,
    RESERVATION,
    ROWS,
    URL,
    VERB,
    hedge_in,
)


@dataclass(frozen=True)
class Said:
    line: Line
    commands: Sequence[Command]  # none for talk


_REPORTS = Pattern(
    r"\b(?:say|says|said|saying|wrote|writes?|typed?|types|typing|repl(?:y|ied|ying) with|posted|comment(?:ed)?|example"
    r"|e\.g|syntax|options?|either|could|would|should|can|suggest\w*|propos\w+|plan(?:ning)? to|going to"
    r"|about to|asks?|will (?:send|post))\b"
)
_INTRODUCES = Pattern(
    r"\b(?:decisions?|decided|verdicts?|calls?|answers?|responses?|reply|take|review|follows|here|critical|important"
    r"|consider|findings|rows|rest|summary|update|so|thanks)\b"
)
_UNFINISHED = Pattern(
    r"\b(?:to|will|'ll|'d|might|may|must|just|simply|with|than|before|whether|that|they|you|who)$|\.\.\.$"
)
_HANDS_OVER = Pattern(r"\b(?:said|says|wrote|type|write|reply with|not|don't)$")
_RUNS_ON = Pattern(r"(?!(?:i|we|will|let's|going|starting|working|on it|cc|https?)\b)(?-i:[a-z])")
_OPENS_WITH_HEDGE = Pattern(rf"\W*+(?:{EXCEPT}|(?:only |but )?(?:if|unless|provided|assuming)\b(?! you\b))")
_DOUBTING_QUESTION = Pattern(
    r"\b(?:critical|important|findings?|rows?|really|sure|why|right|should|agree|what about)\b"
)
# Beside other decisions, `C2 no` and `C2 reject internal only` are attempts at one more.
_VERDICT = Pattern(
    rf"{ROWS}[ ,:=-]++(?:(?:(?:i|we) )?(?:(?:don't|do not|not) )?(?:{VERB}|{OTHER_VERB})|\S++(?: \S++)?$)"
)
_ASKS_SOMEONE = Pattern(
    rf"(?:{MENTION})[ ,:]*+(?:please |pls |(?:can|could) you )+"
    r"(?:reply|confirm|approve|decide|check|review|send|post)\b"
)


def check_context(reply: Sequence[Said]) -> None:
    commands = [command for said in reply for command in said.commands]
    if all(isinstance(command, Explain) for command in commands):
        return
    if any(said.line.place is Place.LOST for said in reply):
        raise NotUnderstood("An unclosed tag or a very deep list hides part of this reply. Send the command by itself.")
    for before, said in pairwise(reply):
        if said.commands and not before.commands:
            _check_lead_in(before.line, said)
        if before.commands and before.commands[-1] == AgreeAll() and not said.commands:
            _check_run_on(before.line, said.line)
    if any(isinstance(command, AgreeAll) for command in commands):
        _check_no_stray_row(reply, commands)
    _check_talk(reply, commands)
    if any(map(_opens_gate, commands)):
        _check_no_dropped_verdict(reply)
    if any(isinstance(command, AgreeAll) for command in commands):
        _check_only_small_talk(reply, sets_aside=any(map(_sets_aside, commands)))


def _check_lead_in(before: Line, said: Said) -> None:
    """Refuses a command that finishes another sentence: "You could write:", or "I don't think we should"."""
    line = said.line
    if before.place is not Place.BODY or line.follows_quote:
        return
    text = COURTESY.sub("", re.split(r"[.!?] ", before.folded)[-1]).strip()
    doubtful = hedge_in(text) or _REPORTS.search(text)
    if all(isinstance(command, Reopen) for command in said.commands):  # doubt is why people reopen
        governs: object = _HANDS_OVER.search(text.removesuffix(":"))
    elif text.endswith(":"):
        governs = doubtful or (re.search(r"\w", text) and not _INTRODUCES.search(text))
    else:
        runs_on = not line.starts_block and not text.endswith((".", "!", "?")) and not NAMED_ROW.search(text)
        left_open = not line.starts_block and any(before.folded.count(mark) % 2 for mark in '"~')
        asked_about = text.endswith("?") and line.folded.startswith(("`", '"'))
        governs = (
            left_open or asked_about or _HANDS_OVER.search(text) or (runs_on and (doubtful or _UNFINISHED.search(text)))
        )
    if governs:
        raise NotUnderstood(
            f"After {shown(before.text)}, I can't tell whether you mean {shown(line.text)}. If so, send it by itself."
        )


def _check_run_on(line: Line, after: Line) -> None:
    """Refuses a sentence that was wrapped at a bad place: "agree all / traffic is internal"."""
    is_one_sentence = line.folded.lower().endswith("all") and not after.starts_block and after.place is Place.BODY
    if is_one_sentence and _RUNS_ON.match(after.folded) and not COURTESY.match(after.folded):
        raise NotUnderstood(f"{shown(after.text)} seems to continue `agree all`. If you mean it, send it by itself.")


def _check_no_stray_row(reply: Sequence[Said], commands: Sequence[Command]) -> None:
    """`agree all` would cover a row that the writer singled out without deciding it."""
    decided = {row for command in commands for row in _rows_decided(command)}
    for row, words in _rows_mentioned(reply):
        if row not in decided:
            raise NotUnderstood(
                f"{shown(words)} mentions {row}, which `agree all` would cover. Write `agree all except {row}: reason` "
                "to leave it out, or `agree all` by itself to include it."
            )


def _check_no_dropped_verdict(reply: Sequence[Said]) -> None:
    for said in reply:
        if not said.commands and said.line.place is Place.BODY and _VERDICT.match(said.line.folded):
            raise NotUnderstood(f"{shown(said.line.text)} names a row but no decision. Write {FORMS}.")


def _check_only_small_talk(reply: Sequence[Said], sets_aside: bool) -> None:
    """`agree all` covers the most, so what follows it must be known to be harmless. What precedes it mustn't object.

    A misgiving before it is accounted for only if the reply goes on to set a row aside.
    """
    has_agreed, above = False, ""
    for said in reply:
        has_agreed = has_agreed or any(isinstance(command, AgreeAll) for command in said.commands)
        text = said.line.folded
        if not said.commands:
            if has_agreed and said.line.place is not Place.SIGNATURE:
                is_suspect: object = not is_signature(text, above)
            else:
                is_suspect = OBJECTION.search(text) or (not (has_agreed or sets_aside) and voices_misgiving(text))
            if is_suspect and not is_small_talk(text):
                raise NotUnderstood(
                    f"I can't tell whether {shown(said.line.text)} qualifies `agree all`. Send the command by itself "
                    "and the remark in a separate comment, or write `agree all except C2: reason`."
                )
        above = "" if said.commands else text


def _sets_aside(command: Command) -> bool:
    if isinstance(command, Decide):
        return command.decision is not Decision.AGREED
    return isinstance(command, AgreeAll) and bool(command.exceptions)


def _rows_decided(command: Command) -> Sequence[str]:
    if isinstance(command, AgreeAll):
        return [excepted.row for excepted in command.exceptions]
    return command.rows if isinstance(command, Decide | Reopen) else ()


def _rows_mentioned(reply: Sequence[Said]) -> Iterator[tuple[str, str]]:
    for said in reply:
        if not said.commands:
            yield from ((row, said.line.text) for row in _rows_in(said.line))
        for command in said.commands:
            if isinstance(command, Explain):
                yield from ((row, said.line.text) for row in command.rows)
            for reason in _reasons_of(command):
                yield from ((row, reason) for row in rows_singled_out(reason))


def _reasons_of(command: Command) -> Sequence[str]:
    if isinstance(command, AgreeAll):
        return list(dict.fromkeys(excepted.reason for excepted in command.exceptions if excepted.reason))
    if isinstance(command, Decide) and command.reason:
        return [command.reason]
    return [command.text] if isinstance(command, Explain) else []


def _rows_in(line: Line) -> list[str]:
    return [row_id(named[0]) for named in NAMED_ROW.finditer(URL.sub("", line.folded))]


def _opens_gate(command: Command) -> bool:
    return isinstance(command, AgreeAll | Decide | Skip) or command in (Keyword.APPROVE, Keyword.ACCEPT)


def _check_talk(reply: Sequence[Said], commands: Sequence[Command]) -> None:
    if not any(map(_opens_gate, commands)):
        return
    decided = {row for command in commands for row in _rows_decided(command)}
    agreed = {
        row for each in commands if isinstance(each, Decide) and each.decision is Decision.AGREED for row in each.rows
    }
    has_decided = has_agreed = False
    for said in reply:
        has_decided = has_decided or any(map(_opens_gate, said.commands))
        has_agreed = has_agreed or any(map(_is_agreement, said.commands))
        if all(isinstance(command, Explain) for command in said.commands):
            rows = set(_rows_in(said.line))
            if said.commands and not rows & agreed:
                continue
            is_about_other_rows = bool(rows) and not rows & decided
            if _casts_doubt(said.line, is_about_other_rows, after_decision=has_decided, after_agreement=has_agreed):
                raise NotUnderstood(
                    f"{shown(said.line.text)} may qualify your decision, and a decision can't carry a condition. "
                    "Send the command by itself and the remark in another comment, or name what you don't accept, "
                    "as in `agree all except C2: reason`."
                )


def _is_agreement(command: Command) -> bool:
    """Unlike other decisions it has no reason, so nothing accounts for a later "not" or "but"."""
    if isinstance(command, Decide):
        return command.decision is Decision.AGREED
    return _opens_gate(command) and not isinstance(command, Skip)


def _casts_doubt(line: Line, is_about_other_rows: bool, *, after_decision: bool, after_agreement: bool) -> bool:
    if is_small_talk(line.folded):
        return False
    text = COURTESY.sub(" ", URL.sub("", line.folded))
    if _OPENS_WITH_HEDGE.match(text) and (after_decision or not is_about_other_rows):
        return True
    if line.place is Place.SIGNATURE:  # legal footers are full of "not" and "if"
        return after_agreement and len(text) < 40 and hedge_in(text) is not None
    if is_about_other_rows:
        return False
    if RESERVATION.search(text) or "👎" in text or _ASKS_SOMEONE.search(line.folded):
        return True
    if after_decision and "?" in text and (len(text.split()) < 4 or _DOUBTING_QUESTION.search(text)):
        return True
    has_row = NAMED_ROW.search(text)
    return bool((after_agreement or has_row or (after_decision and len(text) < 30)) and hedge_in(text))
