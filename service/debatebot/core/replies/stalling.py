"""Words that stand where a reason should, and ask for help or for time instead."""

from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.undecided import LEAVES_OPEN
from debatebot.core.replies.words import COURTESY, MENTION, clauses

_REQUEST = Pattern(
    r"(?:(?:please|pls|kindly|just|and|so) )*+(?:(?:clarify|elaborate|rephrase|expand on|wdyt|wdym|ptal|eli5)\b"
    r"|(?:explain|advise|confirm|justify|expand)(?:$| (?:this|that|it|the|your|why|how|what|more|further|please)\b)"
    r"|(?:tell|show|give|walk|help|remind) (?:me|us)\b|say more|(?:can|could|would) (?:you|u|someone|anyone)\b"
    r"|what (?:do )?you (?:mean|think)|(?:your|ur) (?:call|thoughts|take|view|opinion)|over to you|up to you"
    r"|(?:any |more )?(?:thoughts|ideas?|opinions?|details?|examples?|context|info|evidence)(?: please| here| on \w+)?$"
    r"|(?:have|take) a look|weigh in|huh$|meaning$|how so$)"
    r"|(?:please|pls) (?:check|look|review|verify|provide|share|give|add|help|explain|confirm|decide|reply|respond)\b"
)
# Granting the finding is no reason to set it aside, though one may follow: "valid, but we accept the risk".
_PREAMBLE = Pattern(
    r"(?:(?:i|we|you|you're|this|that|it|it's|that's|is|are|was|a|an|very|quite|really|definitely|indeed|totally|think"
    r"|seems|looks|sounds|like|real|valid|legit|legitimate|genuine|serious|big|good|fair|true|right|correct|agreed?"
    r"|issue|problem|bug|risk|concern|point|question|one|catch|interesting|tricky|noted|ack|acknowledged|understood"
    r"|got|see|hm+|oh|ah|um+|well|sorry|oops|ouch|wow|honestly|fyi|cc|and|but|so)(?: |$))*+"
)
_SUBJECT = (
    r"(?:(?:i|we|they|he|she|someone|(?:the )?(?:\w+ )?team|security|legal"
    r"|(?-i:[A-Z][a-z]+)(?! (?:should|will \w+ (?:the|an?|every|each)\b)))\b ?)?"  # not "Nginx will check the header"
)
_LATER = (
    r"(?:'ll|will|shall|'d like to|(?:'m |am |'re |are |is )?(?:going to|gonna)|(?:needs?|have|has|wants?) to"
    r"|let me|lemme|let's|should|to)"
)
_INQUIRE = (
    r"(?:(?:double[ -]?)?check|ask|look|(?:take|have) a (?:\w+ )?look|investigate|dig|think|consider|discuss|talk|chat"
    r"|speak|sync|confirm|verify|find out|figure|explain|clarify|elaborate|decide|answer|reply|respond|ping|consult"
    r"|(?:get|come|circle|report) back|follow up|(?:re-?)?read|review|raise|bring|escalate|run (?:it|this) (?:by|past)"
    r"|let you know|update (?:you|soon)|tell you|know|see$|sleep on"
    r"|(?:add|give|write|post) (?:a|the|my) reason)\b"
)
_INQUIRING = (
    r"(?:(?:double[ -]?)?checking|asking|looking|(?:taking|having) a look|investigating|digging|thinking|considering"
    r"|discussing|parking|talking|chatting|speaking|syncing|confirming|verifying|reviewing|researching|consulting"
    r"|pinging|following up|waiting|awaiting|working on (?:it|this|that)|on (?:it|this)$)\b"
    # In "waiting for the lock is bounded" the word is the subject of a reason.
    r"(?!(?: (?!if|whether|that|wh|how)\S+){0,6}? (?:is|are|isn't|was|would|takes|costs|happens|adds)\b)"
)
_HOLDING = Pattern(
    rf"(?:(?:but|and|so) )?{_SUBJECT}(?:still )?(?:{_LATER} (?:(?:have to|need to|first|just|go|probably) )?{_INQUIRE}"
    rf"|(?:(?:'m|am|'re|are|is|'s) )?(?:(?:still|currently|just|now) )?{_INQUIRING}"
    r"|(?:'ve |have )?(?:asked|pinged|e-?mailed|messaged) (?:the )?\S+(?: team| about (?:it|this))?$"
    r"|(?:needs?|wants?) (?:\w+ ){0,2}(?:input|discussion|investigation|clarification|details?|context|review|look)\b)"
    r"|(?:tb[dac]|todo|wip|brb|pending|later|unclear|not (?:sure|yet|decided)|maybe|idk|stand ?by|stay tuned)$"
    r"|(?:(?:i|we) )?(?:(?:can't|cannot|haven't|have not) (?:\w+ ){1,4}|no (?:answer|reply|word|news) .{0,30})yet$"
    r"|bear with|ping (?:me|us)|(?:let's )?take (?:it|this) offline|fixing (?:it |this )?now|(?:\w+ )?needs fixing"
    r"|tb[dac]\b|(?:under|in) (?:review|discussion|investigation)(?! we)"
    r"|to be (?:decided|determined|confirmed|discussed)"
    r"|(?:on hold|in progress)$|(?:more|details?|reasons?|explanation|answer) (?:to (?:come|follow)|later|soon|coming)"
    r"|(?:ask|(?:check|discuss|confirm) with|talk to)\b|(?:question|one) for\b|(?:just )?(?:kidding|joking|jk)\b"
)
_MENTION = Pattern(MENTION)


def is_request(folded: str) -> bool:
    """A question without its mark: "tell me more", "@maintainer thoughts"."""
    return any(_REQUEST.match(clause) for clause in clauses(_MENTION.sub(",", folded)))


def is_holding(folded: str) -> bool:
    """Whether the first thing that it says, past courtesies and concessions, is that an answer is still to come."""
    for clause in clauses(_MENTION.sub("someone", folded)):
        said = " ".join(COURTESY.sub("", clause).split())
        if said != "someone" and not _PREAMBLE.fullmatch(said):
            return bool(_HOLDING.match(said) or LEAVES_OPEN.match(said))
    return True
