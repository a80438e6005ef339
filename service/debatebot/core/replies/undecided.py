"""Leaving a row out of `agree all` often means "keep this one open". These words must not become its reason."""

from debatebot.core.replies.patterns import Pattern

_THIS = r"(?:it|this|that)(?: one)?"
_OWNER = r"(?:me|someone(?: else)?|(?:the )?(?:\w+ )?team|security|legal|product|design|(?-i:[A-Z][a-z]+))"
_LEAVE = rf"(?:leave|leaving|keep|keeping) (?:{_THIS} )?"
_LEAD = (
    rf"(?:(?:but|and|so) )?(?:(?:i|we|let's|{_THIS})(?:'m|'re|'s|'d|'ll| am| are| is)? )?"
    r"(?:(?:still|would|rather|want to|like to|need to|should|must|can|will) )*+"
)
_KEPT_OPEN = (
    rf"(?:{_LEAVE}|stays? |remains? )?(?:open|undecided|blocking)(?: for (?:now|discussion)| until .++)?$"
    rf"|(?:park|skip|skipping)(?: {_THIS})?(?: for now)?$|hold(?:ing)? off|(?:an )?open question"
    rf"|handling {_THIS} separately|(?:see (?:my |the )?next|(?:a )?separate) comment"
)
_NOT_DECIDED = (
    r"no (?:decision|opinion)|(?:can't|cannot|haven't|have not|not) (?:yet )?decided?\b|abstain|deciding\b|debating$"
    r"|on the fence|torn$|in two minds|mixed feelings|(?:the )?jury|not convinced(?: yet)?$|unclear to me"
    rf"|not ready to (?:call|decide|say)|(?:haven't|didn't) (?:read|look(?:ed)? at|g[eo]t to) {_THIS}|get to {_THIS}"
    r"|(?:don't|do not) have enough (?:context|info)|(?:like|need|want)s? (?:an?|\w+'s) (?:\w+ )?(?:opinion|decision)"
    r"|needs? a (?:meeting|chat)$"
)
_FOR_ANOTHER = (
    rf"(?:not my|{_OWNER}'s) (?:call|decision|area)|(?:up to|over to|{_LEAVE}(?:to|with|for)) {_OWNER}$|blocked on\b"
    rf"|{_OWNER} (?:(?:should|can|must|has to|needs to) decide|decides$|owns (?:the|this|that) decision)|hear from\b"
    rf"|(?:{_LEAVE})?(?:for|to|up to) {_OWNER} to (?:decide|answer|judge)|(?<='s )for {_OWNER}$"
)
_BLOCKS = (
    r"a blocker$|blocks (?:the )?(?:release|merge|launch)"
    r"|(?:can't|cannot|don't) (?:merge|ship)(?:$| until| with (?:it|this))"
    rf"|(?:(?:needs?|has) to )?(?:be fixed|fix {_THIS}) (?:first$|before (?:we )?(?:merg|ship))"
)

LEAVES_OPEN = Pattern(rf"{_LEAD}(?:{_KEPT_OPEN}|{_NOT_DECIDED}|{_FOR_ANOTHER}|{_BLOCKS})")
