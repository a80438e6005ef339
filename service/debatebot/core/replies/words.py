"""The vocabulary of replies."""

import re
from collections.abc import Iterable

from debatebot.core.replies.patterns import Pattern

VERBS = ("agree", "agreed", "override", "overridden", "reject", "rejected", "defer", "deferred", "reopen")
VERB = r"(?:agreed?|overrid(?:e|den)|reject(?:ed)?|defer(?:red)?|re-?open(?:ed)?)\b"
# Words that people try in place of a verb of ours.
OTHER_VERB = (
    r"(?:disagreed?|agree(?:s|ing)|overriding|overrode|over[ -]ride|overruled?|overwrite|rejecting|deferring|reopening"
    r"|accept(?:ed)?|approved?|ack|acknowledged?|confirm(?:ed)?|dismiss(?:ed)?|decline[d]?|deny|ignored?|skip|waived?"
    r"|won'?t ?fix|postponed?|resolved?|undo|unagree)\b"
)
ROW = r"(?-i:[CINcin])[0-9]{1,4}(?![^\W_])"
ROWS = rf"{ROW}(?:(?:[ ,&+/-]|and|to){{1,6}}(?:{ROW}|[0-9]{{1,4}}\b)){{0,30}}+"
EXCEPT = r"(?:except(?:ing| for)?|but(?: not| for)?|apart from|aside from|other than|excluding)\b"
REFERENCE = (
    r"https?://[^\s<>`\"]*[^\s<>`\".,;:!?)']|(?:[\w.-]{1,100}/[\w.-]{1,100})?#[0-9]+\b|[a-z][a-z0-9]{0,9}-[0-9]+\b"
)
MENTION = r"@\[?[\w./-]{1,80}(?:\[bot\]|\])?|https://linear\.app/[\w-]+/profiles/[\w.-]+"
# Every pictograph but the thumb that doubtful ones are folded into, and the empty box.
EMOJI = "[\u2600-\u260f\u2611-\u27bf\u2b50\ufe0f\u200d\U0001f000-\U0001f44d\U0001f44f-\U0001faff]"

_CONDITION = (
    r"if|iff|unless|provided|providing|assuming|as long as|so long as|as soon as|subject to|pending|contingent"
    r"|conditional(?:ly)?|conditions?|depend(?:s|ing|ent)|once|until|till|in case|only (?:when|after)"
)
_RESERVATION = (
    r"ex?c?cept\w*|exept|exclud\w+|apart from|aside from|other than|besides|save for|barring|minus|caveats?"
    r"|reservations?|tentative\w*|provisional\w*|hypothetical\w*|draft|hold (?:on|off)|not yet|disregard|kidding|jk"
    r"|sarcas\w+|never ?mind|nvm|scratch that|ignore (?:that|this|the|my|me)|wrong (?:issue|thread|ticket|pr|tab)"
    r"|spoke too soon|wdyt|(?<!happy )(?<!glad )(?<!just )to (?:confirm|approve|decide|sign off)|testing the bot"
)
_DOUBT = (
    r"but|however|though|tho|although|albeit|yet|not|no|nope|nah|never|none|neither|nor|cannot|without|\w+n't|dont|cant"
    r"|wont|isnt|wait|hang on|actually|maybe|perhaps|probably|possibly|might|mostly|partly|partially|almost|only|unsure"
    r"|uncertain|unconvinced|doubt\w*|disagree\w*|object(?:ion)?s?|wrong|incorrect|invalid|bogus|nonsense|oops|mistake"
    r"|retract\w*|withdraw\w*|undo|cancel|take (?:that|it) back|second thoughts?|changed my mind|still|instead|hm+"
    r"|i (?:think|guess|suppose)|in (?:principle|theory)|for now|false positive|sign(?:s|ed)?[ -]?off"
    r"|needs? (?:more|to)"
    r"|let me (?:check|think|ask|confirm)|the rest|others|discuss(?:ion)?|ignore|leave|leaving|skip"
    r"|overkill|overrid\w+|reject\w*|defer\w*"
    r"|the (?:[\w-]+ ){1,3}ones?|(?:this|that) one|sauf|mais|aber|außer|excepto|pero|salvo"
)
_COURTESY = (
    r"(?:many |big )?(?:thanks|thank you|thx|ty|tks|cheers|merci|danke|gracias)(?: (?:a lot|so much|very much|again))?"
    r"(?: (?:all|everyone|everybody|team|folks|guys|bot|debatebot))?"
    r"(?: for (?:this|that|(?:the|your) (?:\w+ )?(?:review|feedback|help|analysis|findings|catch)))?"
    r"|(?:much )?appreciated|appreciate it|please|pls|lgtm|sgtm|ok(?:ay)?|yes|yep|yeah|sure|done|perfect|cool"
    r"|(?:good|great|nice|fair|excellent|solid) (?:catch(?:es)?|points?|work|job|review|stuff|calls?|finds?|findings)"
    r"|great|nice|fair enough|well done|(?:looks|sounds|all) (?:good|great|fine)(?: to me)?|makes sense"
    r"|(?:let's )?ship it"
    r"|let's go|(?:this|that) (?:was|is) (?:very |really )?(?:useful|helpful|great)|(?:very|really) (?:useful|helpful)"
    r"|no (?:further |other |more )?(?:objections?|concerns|comments|questions|notes|problem|worries)"
    r"|(?:best|kind) regards|regards|best|hi|hello|hey|will (?:do|fix)"
    r"|let me know if you (?:need anything(?: else)?|have (?:any )?questions)|can't wait"
    r"|sent from my \w+(?: \w+)?|get outlook for \w+"
)

URL = Pattern(r"https?://\S+")
COURTESY = Pattern(rf"\b(?:{_COURTESY})\b")
PLEASANTRY = rf"(?:{_COURTESY})\b|(?:cc:? )?(?:{MENTION})|{EMOJI}"
CONDITION = Pattern(rf"\b(?:{_CONDITION})\b")
RESERVATION = Pattern(rf"\b(?:{_CONDITION}|{_RESERVATION})\b")
HEDGE = Pattern(rf"\b(?:{_CONDITION}|{_RESERVATION}|{_DOUBT})\b|^\W*(?:when|after|or)\b|👎|(?<!\S)/s\b")
OBJECTION = Pattern(
    r"\b(?:against|oppos\w+|push(?:ing|ed)? ?back|out of scope|stretch|blocked|blocker|on hold|veto\w*|nack|disput\w+"
    r"|a?waiting|too (?:much|far|costly|expensive|strict)|unnecessary|questionable|debatable|s[ck]eptical|dubious"
    r"|refus(?:e|ing)|irrelevant|pointless|silly|nitpick\w*|overblown|premature"
    r"|(?:should|need to|have to|let's) (?:talk|discuss|wait|check|ask)|(?:don't|do not) (?:buy|agree|accept)"
    r"|(?:my|a|our) (?:suggestion|proposal|recommendation)|thoughts$)\b|^\W*+(?:edit|p\.?s)\b"
)
# Wider than ROW: it also finds escalations, `C-2`, and letters of other scripts that look like ours.
NAMED_ROW = Pattern(r"(?<![^\W_])(?:[cineсіΙΝ]-?|(?-i:C) )[0-9]{1,4}(?![^\W_])")
_CLAUSE_END = re.compile(r"[,;:.!?()\[\]\"…]|(?<!\w)-|-(?!\w)")


def clauses(folded: str) -> list[str]:
    return [" ".join(clause.split()) for clause in _CLAUSE_END.split(folded) if re.search(r"\w", clause)]


def hedge_in(text: str) -> str | None:
    found = HEDGE.search(COURTESY.sub(" ", text))
    return found[0].strip() if found else None


def misspelling_of(word: str, known: Iterable[str]) -> str | None:
    """The first known word that is at most one slip away: a letter added, lost, changed or swapped."""
    return next((candidate for candidate in known if _within_one_slip(word.lower(), candidate)), None)


def _within_one_slip(a: str, b: str) -> bool:
    if abs(len(a) - len(b)) > 1:
        return False
    same = next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
