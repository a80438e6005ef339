"""Tells a failed attempt at a command, which deserves an answer, from ordinary talk, which gets none."""

from debatebot.core.replies.decisions import FORMS
from debatebot.core.replies.lines import Cursor, NotUnderstood, shown
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.words import (
    EXCEPT,
    OTHER_VERB,
    PLEASANTRY,
    ROWS,
    VERB,
    VERBS,
    misspelling_of,
)

_ENDS = rf"(?=`?(?: ?[^\w ']|$| (?:{EXCEPT}|because|since|to|if|unless|and|thanks|please|too)\b))"
_ALL = r"all(?: of (?:them|these|those|it|the above)| (?:of )?(?:the |these |your )?(?:findings|rows|points|items))?"
_TARGET = rf"(?::| with| to| on)? `?(?:{ROWS}|{_ALL}){_ENDS}"
_SPEAKER = r"(?:i|we)(?:'d|'ll|'m| do| would| will| also| fully| all)?\b"
_LEAD = rf"(?:{PLEASANTRY}|👎|{_SPEAKER}|let's|so\b|and\b|[ ,.!:;(\[-])"
_NOT_AT_START = Pattern(rf"(?:{_LEAD}{{1,12}}+|.*?[.!] (?:(?:i|we) )?)({VERB}{_TARGET})(?![^.!]{{0,200}}\?)")
_SLASH_NOT_AT_START = Pattern(rf"{_LEAD}{{1,12}}+(/debate)\b")
_OTHER_WORD = Pattern(rf"(?:(?:i|we) )?({OTHER_VERB}|[a-z]{{4,11}}){_TARGET}")
_OTHER_WORD_LAST = Pattern(rf"{ROWS},? (?:(?:i|we) )?({OTHER_VERB}|[a-z]{{4,11}})(?: ?[,.!:;(-]|$| because\b)")
_OTHER_VERB = Pattern(OTHER_VERB)
_NO_ROWS = Pattern(
    rf"{VERB}(?: with| to| on)?(?: (?:{_ALL}|everything|(?:the )?rest|(?:the )?others|both|al|alll|ali|criticals?"
    rf"|(?:[^\W\d_][ .-]?|#)?[0-9]+|[cin][lio]){_ENDS}(?! ?%)| {EXCEPT} {ROWS})"
    rf"|(?:override|reject|defer|reopen)(?: ?:| to (?:#|\w+-)[0-9]|$)|agreed?[_-]?(?:all\b|{ROWS})"
    r"|agreed?(?:, | - )all$"
    rf"|all agreed?[.!]?$|agreed?:$|agreed?(?:,| -) (?:all )?(?:{EXCEPT} )?{ROWS}[.!]?$"
)
_ORDINARY_WORDS = {"refer", "defers", "rejects", "overrides", "reopens", "greed"}


def refuse_attempt(cursor: Cursor) -> None:
    """Raises if the line, which is no command, was probably meant as one."""
    if cursor.peek(_NO_ROWS):
        raise NotUnderstood(
            f"{shown(cursor.rest)} doesn't name rows by their IDs, which begin with C, I or N. Write `agree all`, "
            f"{FORMS}."
        )
    if found := cursor.peek(_OTHER_WORD) or cursor.peek(_OTHER_WORD_LAST):
        word = found[1].lower()
        if _OTHER_VERB.fullmatch(word) or (word not in (*_ORDINARY_WORDS, *VERBS) and misspelling_of(word, VERBS)):
            raise NotUnderstood(f"{shown(found[1])} is not a decision that I know. Write `agree all`, {FORMS}.")
    if found := cursor.peek(_NOT_AT_START) or cursor.peek(_SLASH_NOT_AT_START):
        command = "agree all" if found[1].lower().startswith("agree") and " all" in found[1].lower() else found[1]
        raise NotUnderstood(f"A command has to begin its line. If you meant one, start a line with {shown(command)}.")
