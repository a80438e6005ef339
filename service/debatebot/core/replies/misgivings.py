"""Doubt that comes before `agree all`, and the wordings that only look like it."""

from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.smalltalk import is_small_talk
from debatebot.core.replies.words import URL, clauses, hedge_in

_OVERCOME = Pattern(
    r"(?:at first,? |initially,? )?(?:i|we) (?:was|were|had|did|doubted)(?:n't)?\b[^.!?]{0,80}? but (?P<now>.++)"
)
_THEM = r"(?:(?:any|all) of )?(?:it|this|that|these|them|anything|any)"
_ASSENT = Pattern(
    rf"(?:(?:i|we) )?(?:can't|cannot|couldn't|don't|do not) (?:argue|disagree|object|fault)(?: with| to)?(?: {_THEM})?"
    r"|(?:there's |there is )?(?:not much|nothing|little) to (?:argue|add|disagree|object|say)(?: with| to)?(?: here)?"
    r"|no (?:false positives|complaints|disagreements?|issues|surprises|arguments?)(?: here| this time| from me)?"
    r"|(?:(?:i|we) )?(?:hadn't|never|wouldn't have) (?:thought (?:of|about)|noticed|spotted) the \w+(?: \w+)?"
    r"|(?:i|we) (?:was|were) wrong|(?:(?:i|we)(?:'ve| have)? )?changed (?:my|our) minds?|actually"
)
# One finding, picked out in words rather than by its ID.
_SINGLED_OUT = Pattern(r"\bthe (?:[\w-]+ ){1,2}(?:finding|point|row|suggestion|concern|thing|stuff)s?\b")
_FILLER = Pattern(r"^(?:actually |(?:i|we) think )++")


def voices_misgiving(folded: str) -> bool:
    """Whether it asks something, picks out a finding, or hedges in a way that isn't known to be harmless."""
    text = URL.sub("", folded)
    if (overcome := _OVERCOME.fullmatch(text)) and is_small_talk(overcome["now"]):
        return False
    return "?" in text or any(map(_is_hedged, clauses(text)))


def _is_hedged(clause: str) -> bool:
    is_suspect = hedge_in(clause) or _SINGLED_OUT.search(clause)
    plain = _SINGLED_OUT.sub("this", _FILLER.sub("", clause))
    return bool(is_suspect) and not (_ASSENT.fullmatch(clause) or is_small_talk(plain))
