"""Where a reason starts and ends, and whether it is one."""

import re

from debatebot.core.replies.folding import fold
from debatebot.core.replies.lines import Cursor, NotUnderstood, shown
from debatebot.core.replies.markdown import IMAGE
from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.stalling import is_holding, is_request
from debatebot.core.replies.words import (
    CONDITION,
    COURTESY,
    MENTION,
    OTHER_VERB,
    ROW,
    ROWS,
    VERB,
)

_BECAUSE = r"(?:because\b|since\b|as\b(?! (?:long|soon|if|well|of)\b)|reason ?:)"
SEPARATOR = Pattern(rf"`? ?(?:(?:-*>|=>?|→|:|-++)(?: ?{_BECAUSE})?|[,.]? ?{_BECAUSE}) ?")
_BRACKETED = Pattern(r" ?\(([^()]*+)\)")
_TARGET = rf"(?::| with| to| on)? `?(?:{ROW}|all\b)"
# Quotations and code are matched only to be stepped over.
_NEXT_COMMAND = Pattern(
    r"`[^`]*+`?|\"[^\"]*+\"?|(?<!\w)'[^']*+'?|\([^()]*+\)"
    rf"|(?P<boundary>[,;.!] ?(?:(?:and|then|also|but) )?(?=(?:{VERB}|{OTHER_VERB}){_TARGET}|{ROWS} ?(?::|- )|/debate\b)"
    rf"| and (?={VERB} {ROWS} ?(?::|$)))"
    rf"|(?P<buried>\b{VERB} {ROWS} ?:)"
)
_QUESTION = Pattern(
    r"\?(?![\w=&])|^\W*+(?:or )?(?:(?:why|what|how|who|where|when|which)(?:'s| (?:is|are|was|does|do|did|would"
    r"|should|can|about))"
    r"(?:n't)?|why|do(?:n't)? (?:we|you)|(?:is|are|does|can|could|should|would|will)(?:n't)? "
    r"(?:this|that|it|we|you|there|someone|(?-i:[A-Z][a-z]+)))\b"
)
_CODE = re.compile(r"`[^`]*+`")
_FILLER = Pattern(rf"{COURTESY.source}|{MENTION}|\b(?:cc|and)\b")
_WORDS = re.compile(r"[^\W\d_]{2}|[^\W\d_]\W{1,3}[^\W\d_]|[^\W\d_\x00-\x7f]|#\d")
_PLACEHOLDER = Pattern(
    r"\W*+(?:(?:(?:your|the|a|some|no|needs a|needs|insert) )?reasons?(?: (?:here|later|needed|to (?:follow|come)))?"
    r"|needs? (?:an issue|a link)|n/a|tb[dac]|todo|later|pending|idk|dunno|hm+|no|nope|maybe|because"
    r"|see (?:below|later)"
    rf"|the (?:[\w-]+ ){{1,3}}one|too|also|as well|{ROWS})\W*+$"
    r"|\W*+(?:(?:i|we)(?:'m|'re|'ll| am| are| will)? |will |still )*+"
    r"(?:not sure|unsure|undecided|(?:don't|do not) know|no idea|thinking|checking|looking into"
    r"|get back to|one (?:sec|moment)"
    r"|(?:explain|follow up|(?:add|give) (?:a|the) reason)\b.{0,20}\b(?:later|tomorrow|soon)|hold on"
    r"|hang on|let me (?!know)"
    r"|(?:check|look)(?: \w+){0,2} (?:later|tomorrow)|let's (?:discuss|talk)|needs? (?:to (?:think|check|discuss|ask)"
    r"|more (?:time|thought|discussion|info))|never ?mind|you(?:'re| are) right|don't (?:understand|get it|follow)"
    r"|(?:not |don't |dis)?agreed?\W*+$|(?:(?:good|fair) (?:point|catch)\W++)?(?:(?:i|we)(?:'ll| will)|will) fix)"
)
_OPENS_WITH_CONDITION = Pattern(
    r"\W*+(?:but )?(?:only )?(?!once (?:an?|per)\b|depend|(?:pending|condition\w*) \w+ (?:is"
    rf"|are)\b){CONDITION.source}"
)
_CONSEQUENCE = Pattern(r",| then | (?:we|it|they)(?:'ll| can| will| just)")
_AWAITS_CONSENT = Pattern(
    r"\b(?:if|unless|once(?! (?:an?|per|every) (?:second|minute|hour|day|night|week|month|quarter|year)\b| per\b)"
    r"|provided|assuming|as long as) (?:\S+ ){1,3}"
    r"(?:agrees?|approves?|objects?|confirms?|signs? off|(?:is|are) (?:ok|okay|fine|happy))\b"
)
# A comma could start anything, so only a stock reason may follow one.
_STOCK_REASON = Pattern(
    rf", (?:it's |it is |this is )?(?:an? )?(?:(?:duplicate of|dupe? of|same as|covered by) {ROW}|duplicate"
    r"|false positive|not applicable|out of scope|by design|intentional|accepted risk|internal only"
    r"|already (?:fixed|handled|covered))"
    rf"(?=[.!]?$|[,;.] (?:and )?{VERB} {ROW})"
)


def take_words(cursor: Cursor) -> str | None:
    """The words after a colon, dash or "because", up to the next command; or the words in brackets."""
    if not cursor.in_compound and cursor.take(SEPARATOR):
        return take_until_command(cursor)
    if found := cursor.take(_BRACKETED):
        return cursor.line.text[found.start(1) : found.end(1)].strip()
    return None


def take_stock_reason(cursor: Cursor) -> str | None:
    found = cursor.take(_STOCK_REASON)
    return cursor.line.text[found.start() + 2 : found.end()] if found else None


def take_until_command(cursor: Cursor) -> str:
    for found in _NEXT_COMMAND.finditer(cursor.line.folded, cursor.position):
        if found["boundary"]:
            return cursor.take_text(found.start())
        if found["buried"]:
            raise NotUnderstood(f"{shown(found[0])} is in the middle of a reason. Put each decision on its own line.")
    return cursor.take_text()


def is_question(text: str) -> bool:
    folded = _CODE.sub("code", fold(text))
    return bool(_QUESTION.search(folded)) or is_request(folded)


def says_something(text: str) -> bool:
    """False for punctuation, emoji, thanks, and promises of a reason to come."""
    folded = fold(text)
    return bool(_WORDS.search(_FILLER.sub("", folded))) and not _PLACEHOLDER.match(folded)


def is_reason(text: str) -> bool:
    return says_something(text) and not is_holding(fold(text))


def is_condition(text: str) -> bool:
    """True of "if legal agrees", and not of "if it fails, we retry"."""
    folded = fold(text)
    has_no_consequence = _OPENS_WITH_CONDITION.match(folded) and not _CONSEQUENCE.search(folded)
    return bool(has_no_consequence or _AWAITS_CONSENT.search(folded))


def as_reason(text: str | None, command: str) -> str | None:
    remark = as_remark(text, command)
    return remark if remark and not is_holding(fold(remark)) else None


def as_remark(text: str | None, command: str) -> str | None:
    """`command` is what the writer should type before a better reason."""
    if text is None:
        return None
    if is_question(text):
        raise NotUnderstood(f"{shown(text)} is a question, not a reason. When you know why, write `{command}: reason`.")
    if is_condition(text):
        raise NotUnderstood(
            f"{shown(text)} reads as a condition, and a decision can't wait on one. "
            f"When it is settled, write `{command}: reason`."
        )
    return text.replace(IMAGE, "").strip() if says_something(text) else None
