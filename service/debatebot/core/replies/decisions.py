"""The grammar of decisions.

line     = decision {[and] decision} {courtesy}
decision = "agree all" [except rows [reason] {rows [reason]}]
         | verb rows tail
         | rows ":" verb tail
         | rows ":" text
tail     = ["to" issue] [reason]
"""

from debatebot.core.commands import AgreeAll, Command, Decide, Decision, Excepted, Explain, Reopen
from debatebot.core.replies import issues, reasons
from debatebot.core.replies.folding import fold
from debatebot.core.replies.lines import Cursor, NotUnderstood, Place, shown
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.rows import rows_singled_out, take_rows
from debatebot.core.replies.words import (
    EMOJI,
    EXCEPT,
    NAMED_ROW,
    OTHER_VERB,
    PLEASANTRY,
    ROW,
    ROWS,
    VERB,
    VERBS,
    hedge_in,
    misspelling_of,
)

FORMS = "`agree C1`, `override C1: reason`, `reject C1: reason` or `defer C1`"

_DECISIONS = {"agr": Decision.AGREED, "ove": Decision.OVERRIDE, "rej": Decision.REJECTED, "def": Decision.DEFERRED}
_AGREE_ALL = Pattern(r"agreed?(?::| with| to| on)? `?all\b`?")
_VERB_FIRST = Pattern(
    rf"(agreed?(?= (?:with|to|on)\b)|{VERB})(?:(?<=[ed]) (?:with|to|on)\b)?`?:?"
    rf"(?= ?`?(?:(?:rows?|findings?|items?) )?[#\[]?{ROW})"
)
_ROWS_FIRST = Pattern(rf"\[?{ROWS}[`\]]?(?: ?(?::|-|=|→)|,? because\b| {VERB}(?: ?[^\w ']|$| because\b| to\b))")
_VERB = Pattern(rf" ?(?:{EMOJI}| )*+`?({VERB})`?")
_LONE_WORD = Pattern(r"([\w']{3,12})(?: ?[.!:-]|$)")
_OTHER_VERB = Pattern(OTHER_VERB)
_EXCEPT = Pattern(rf"[ ,.;:-]{{0,3}}(\()?{EXCEPT}:?")
_ANOTHER_EXCEPTION = Pattern(rf"[ ,;.]{{1,3}}(?:and )?(?:{EXCEPT} )?(?={ROW})(?!{ROWS} ?[:-] ?{VERB})")
_DESCRIBED_ROW = Pattern(
    r"^\d+$|\b(?:and|also|plus|nor|not(?: \w+ing)?|except|for|with) (?:the (?:[\w-]+ ){1,3}(?:ones?|findings?)"
    r"|the (?:rest|others))\b|^(?:and|also|plus|nor)\b|\b(?:thing|stuff|point|one|finding) (?:either|too|as well)\b"
)
_CLOSING_BRACKET = Pattern(r" ?\)")
_PUNCTUATION = Pattern(r" ?[^\w ']")
_SHORT_ROW = Pattern(r"[0-9]{1,2}\b")  # `agree C1 - 3` may be a range
_MORE_NUMBERS = Pattern(r"(?:[ ,&]|and)++[0-9]{1,2}(?: ?[^\w ]|$| and\b| too\b)")
_SPARES_LAST_ROW = Pattern(r" (?:is|was|seems|looks|stays|stands|remains|can|(?:still )?(?:fine|ok|okay|good))\b")
_SENTENCE = Pattern(r"[.!] (?=\w)")
_COMMAND = rf"(?:{VERB}|{ROWS} ?[:-]|{ROWS} {VERB})"
_JOINT = Pattern(rf"[ ,;.!&]*+(?:(?:and|then|also|but) )?(?:/debate )?(?={_COMMAND})")
_THANKED = r"(?:thanks|thank you|cheers),? (?-i:[A-Z][a-z]+)[.!]?$"
_CLOSING = Pattern(rf"(?!\.\.)(?:{_THANKED}|{PLEASANTRY}|[ ,;.!()\"'`*-]|and (?=thank))")


def starts_decision(cursor: Cursor) -> bool:
    return any(cursor.peek(start) for start in (_AGREE_ALL, _VERB_FIRST, _ROWS_FIRST))


def take_decisions(cursor: Cursor) -> list[Command]:
    """Reads to the end of the line. Empty when it was only a remark on a row, such as `C2: thanks`."""
    commands: list[Command] = []
    while True:
        start = cursor.position
        command = _take_decision(cursor)
        follows_decision = commands and not isinstance(commands[-1], Explain)
        if (follows_decision and isinstance(command, Explain)) or (not command and (commands or not cursor.at_end)):
            raise NotUnderstood(f"{shown(cursor.line.text[start:])} names a row but no decision. Write {FORMS}.")
        commands += [command] if command else []
        end = cursor.position
        if not cursor.at_end and cursor.take(_JOINT) and starts_decision(cursor):
            continue
        cursor.position = end
        take_closing(cursor)
        return commands


def take_closing(cursor: Cursor) -> None:
    """Only courtesies and emoji may follow a command on its line."""
    start = cursor.position
    while not cursor.at_end and (closing := cursor.take(_CLOSING)):
        if hedge_in(closing[0]) and "@" not in closing[0]:
            cursor.position = closing.start()
            break
    if cursor.at_end:
        return
    said = shown(cursor.line.text[:start])
    if cursor.line.folded[cursor.position] == "?":
        raise NotUnderstood(f"{shown(cursor.line.text)} is a question. If you mean it, write {said} by itself.")
    raise NotUnderstood(
        f"I didn't understand {shown(cursor.line.text[start:])} after {said}. A decision can't carry a condition. "
        "Name rows by ID, put a reason after a colon and other remarks in another comment, "
        "as in `agree all except C2: reason`."
    )


def _take_decision(cursor: Cursor) -> Command | None:
    if cursor.take(_AGREE_ALL):
        return AgreeAll(_take_exceptions(cursor))
    if verb := cursor.take(_VERB_FIRST):
        is_deferral = verb[1].lower().startswith("def")
        if verb[0].lower().endswith((" to", " to:")) and is_deferral:
            raise NotUnderstood("Name the row first and the issue second, as in `defer I3 to ENG-42`.")
        rows = take_rows(cursor, to_makes_range=not is_deferral)
        return _take_tail(cursor, verb[1], rows, verb_first=True)
    return _take_rows_first(cursor)


def _take_rows_first(cursor: Cursor) -> Command | None:
    rows = take_rows(cursor)
    starts_compound = cursor.in_compound
    separated = cursor.take(reasons.SEPARATOR)
    if (verb := cursor.peek(_VERB)) and not Cursor(cursor.line, verb.end()).in_compound:
        cursor.take(_VERB)
        return _take_tail(cursor, verb[1], rows, verb_first=False)
    if _tries_a_verb(cursor) or not separated or cursor.line.place is Place.TABLE:
        raise NotUnderstood(
            f"{shown(cursor.rest)} is not a decision on {rows[0]}. Write {FORMS.replace('C1', rows[0])}."
        )
    explanation = _explanation(cursor, rows)
    return None if starts_compound else explanation  # "C1-related changes are in"


def _tries_a_verb(cursor: Cursor) -> bool:
    word = cursor.peek(_LONE_WORD)
    if not word or Cursor(cursor.line, word.end(1)).in_compound:
        return False
    return bool(_OTHER_VERB.fullmatch(word[1]) or misspelling_of(word[1], VERBS))


def _explanation(cursor: Cursor, rows: tuple[str, ...]) -> Explain | None:
    text = reasons.take_until_command(cursor)
    if reasons.is_question(text):
        return Explain(rows, text, is_question=True)
    if reasons.is_reason(text) and not reasons.is_condition(text):
        return Explain(rows, text, issue=issues.as_reference(text, cursor))
    return None


def _take_exceptions(cursor: Cursor) -> tuple[Excepted, ...]:
    if not (opening := cursor.take(_EXCEPT)):
        return ()
    exceptions: dict[str, Excepted] = {}
    while True:
        if not (rows := take_rows(cursor)):
            instead = f", not {shown(cursor.rest)}" if cursor.rest.strip(" .)") else ""
            raise NotUnderstood(f"`except` needs the IDs of rows{instead}. Write `agree all except C2: reason`.")
        words = reasons.take_words(cursor)
        if words and opening[1] and words.count(")") > words.count("("):
            words, _, after = words.rpartition(")")
            cursor.position -= len(after)
        reason = reasons.as_reason(words, f"agree all except {rows[0]}")
        _refuse_rows_in(words if reason is None else None, rows)
        if words and (described := _DESCRIBED_ROW.search(fold(words))):
            raise NotUnderstood(
                f"Name every exception by its ID, not as {shown(words[described.start() :])}: "
                "`agree all except C2, I3`."
            )
        exceptions |= {row: Excepted(row, reason) for row in rows}
        if not cursor.take(_ANOTHER_EXCEPTION):
            cursor.take(_CLOSING_BRACKET)
            return tuple(exceptions.values())


def _refuse_rows_in(words: str | None, rows: tuple[str, ...]) -> None:
    """Words that aren't kept as a reason mustn't take a row's name with them."""
    for named in NAMED_ROW.finditer(fold(words or "")):
        if named[0].upper() not in rows:
            raise NotUnderstood(f"I can't tell what {shown(words or '')} decides. Give each row its own line: {FORMS}.")


def _take_tail(cursor: Cursor, verb: str, rows: tuple[str, ...], *, verb_first: bool) -> Command:
    """A verb that follows its rows may only be a remark's first word: "C1: rejected, expired and revoked tokens"."""
    decision = _DECISIONS.get(verb[:3].lower())
    if decision is None:
        if not cursor.in_compound and (verb_first or cursor.peek(_PUNCTUATION) or cursor.peek(reasons.SEPARATOR)):
            _skip_remark(cursor, rows)
        return Reopen(rows)
    if decision is Decision.AGREED:
        return Decide(decision, rows, _take_note(cursor, rows))
    if decision is Decision.DEFERRED:
        return _take_deferral(cursor, rows)
    words = reasons.take_words(cursor) or reasons.take_stock_reason(cursor)
    reason = reasons.as_reason(words, f"{verb.lower()} {rows[0]}")
    _refuse_rows_in(words if reason is None else None, rows)
    return Decide(decision, rows, reason)


def _skip_remark(cursor: Cursor, rows: tuple[str, ...]) -> None:
    """Any words may follow `reopen`, as refusing it would leave the gate open, unless they may change the rows."""
    may_change_rows = cursor.peek(_MORE_NUMBERS) or (len(rows) > 1 and cursor.peek(_SPARES_LAST_ROW))
    words = reasons.take_until_command(cursor)
    if may_change_rows or any(row not in rows for row in rows_singled_out(words)):
        raise NotUnderstood(
            f"I can't tell which rows {shown(words)} reopens. List them first: `reopen C1, C2: reason`."
        )


def _take_deferral(cursor: Cursor, rows: tuple[str, ...]) -> Decide:
    issue = issues.take_issue(cursor, rows[0])
    words = reasons.take_words(cursor) or reasons.take_stock_reason(cursor)
    if words and not issue:
        if issue := issues.as_reference(words, cursor):
            return Decide(Decision.DEFERRED, rows, issue=issue)
        issues.refuse_duplicate(words, rows[0])
    reason = reasons.as_remark(words, f"defer {rows[0]}")  # "waiting on the new API" is a fine reason to defer
    _refuse_rows_in(words if reason is None else None, rows)
    if words and reason is None and hedge_in(fold(words)):
        raise NotUnderstood(f"{shown(words)} leaves the deferral in doubt. If you mean it, write `defer {rows[0]}`.")
    return Decide(Decision.DEFERRED, rows, reason, issue)


def _take_note(cursor: Cursor, rows: tuple[str, ...]) -> str | None:
    """A remark on an agreement, such as how it will be fixed. One that qualifies it is refused."""
    note = reasons.take_words(cursor)
    if note is None and not cursor.peek(_JOINT) and cursor.take(_SENTENCE):
        note = reasons.take_until_command(cursor)
    if not note:
        return None
    _refuse_rows_in(note, rows)
    if hedge_in(fold(note)) or reasons.is_question(note) or _SHORT_ROW.match(fold(note)):
        raise NotUnderstood(
            f"{shown(note)} may qualify your agreement, and a decision can't carry a condition. "
            f"Write `agree {rows[0]}` by itself, or `override {rows[0]}: reason`."
        )
    return note if reasons.says_something(note) else None
