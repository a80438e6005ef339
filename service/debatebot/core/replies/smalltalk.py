"""What is known to be harmless beside a decision. No list of objections is ever complete, so this lists the rest."""

import re

from debatebot.core.replies.patterns import Pattern
from debatebot.core.replies.words import COURTESY, EMOJI, MENTION, OBJECTION, REFERENCE, clauses, hedge_in

_DECORATION = Pattern(rf"(?:\b(?:cc|fyi):? )?(?:{MENTION})|https?://\S+|{EMOJI}|\ufffc")
_GOOD = (
    r"good|great|nice|nicely|excellent|solid|useful|helpful|thorough|clear|fair|valid|reasonable|sensible|sharp|quick"
    r"|impressive|impressed|awesome|amazing|brilliant|fantastic|valuable|insightful|spot on|love[ds]?|liked?|enjoyed"
    r"|happy|glad|helps|helped|appreciated?|agreed?|sense|caught|spotted|learn(?:ed|t)|saved|noted|understood|wow"
)
_NEUTRAL = (
    r"i|i'm|we|us|me|you|this|that|these|they|it|it's|that's|is|was|are|were|a|an|the|all|of|to|as|with|here|there|very"
    r"|really|super|so|such|quite|lot|lots|much|always|usual|again|overall|round|and|looks?|seems?|makes?|every|well"
    r"|review|analysis|feedback|findings?|points?|catch(?:es)?|work|job|stuff|summary|write-?up|debate|discussion|time"
    r"|read|bot|team|everyone|folks|something|today|(?:some )?real (?:issues|bugs|problems)"
)
_PRAISE = Pattern(rf"(?:(?:{_NEUTRAL}) )*+(?:{_GOOD})(?: (?:{_GOOD}|{_NEUTRAL})\b)*+")
_STOCK_PHRASE = Pattern(
    r"(?:(?:i|we) )?(?:(?:hadn't|had not|wouldn't have|never|didn't) (?:even )?(?:(?:thought|think) (?:of|about)"
    r"|considered|noticed?|spot(?:ted)?|caught|seen|known?|reali[sz]ed?)|(?:had |totally |completely )?missed)"
    r"(?: (?:that|this|those|these|it|them))?(?: one| myself| before)?"
    r"|nothing (?:more |else )?to add|couldn't agree more|have a (?:good|great|nice|lovely) \w+|happy holidays|nice one"
    r"|(?:good )?(?:morning|afternoon|evening)|talk soon|see you(?: \w+day| tomorrow| soon)?|take care|all the best"
    r"|(?:warm(?:est)?|best) (?:regards|wishes)|sincerely|warmly|br|on it|(?:i'm|we're) on it|all yours|onwards?"
    r"|(?:good|ready) to (?:go|merge|ship)|go ahead|team|all|everyone|folks|bot|again|as always|not bad"
    r"|(?:it|this|they|these)(?: all)? holds?(?: up)?|(?:you|they|these)(?:'re| are)(?: all)? right|i'm convinced"
    r"|sorry|(?:i )?(?:didn't|only just) (?:see|saw|notice|get to) (?:this|it)(?: (?:until|till) (?:now|today))?"
    r"|as discussed|(?:the )?(?:spec|description|plan|pr) (?:is )?updated|(?:will )?fix(?: \w+)? before merg(?:e|ing)"
    r"|(?:fixed|addressed) in (?:[0-9a-f]{7,40}|#\d+|the (?:latest|last|next) (?:commit|push))"
    r"|sorry for the (?:delay|wait|(?:late|slow) \w+)|sent (?:from|via|with) (?-i:[A-Z]\w+)(?: for \w+| mail)?"
    r"|(?:(?:i|we)(?:'ve| have)? )?(?:read|reviewed|(?:went|been) through|discussed|talked) "
    r"(?:it|this|them|these|everything)(?: all| over| through)?(?: with (?:the team|(?-i:[A-Z][a-z]+)))?"
)
_WORK = (
    r"(?:start|begin|fix|address|updat|amend|revis|implement|add|push|merg|ship|deploy|land|tackl|handl|pick|work|appl"
    r"|incorporat|fold|patch|refactor|rework|proceed|open|fil|creat|writ|mak|do|sort)(?:e|y|ed|ied|p?ing|ped)?"
    r"|get(?:ting)? (?:started|going|on|to|(?:it|this|these|them) (?:done|fixed|in|shipped|merged))"
    r"|take (?:care of|it from here|over)|have (?:a|the) (?:pr|fix|fixes|patch)"
)
# With no subject, only these words may follow: "Fixing the cache breaks the importer" is no plan.
_BARE_PLAN = Pattern(
    rf"(?:looking forward to )?(?:{_WORK})(?: (?:on|up|in|a|the|it|this|these|them|all|now|right away|next|week"
    r"|morning|afternoon|tomorrow|tonight|\w+day|shortly|soon|fix(?:es)?|changes|pr|spec|plan|description|ticket)\b)*+"
)
# Each is followed by its object, in any words that set no limit.
_OPENING = Pattern(
    r"(?:(?:i|we)(?:'ll|'m|'re|'ve| will| am| are| have| can)? |(?-i:[A-Z][a-z]+) will |will |let's |let me |going to "
    r"|(?:can|could) you |please |feel free to |happy to )(?:(?:going|happy|planning|plan) to )?(?:also |now |then )?"
    rf"(?:{_WORK})\b|(?:the |a )?(?:fix(?:es)?|pr|patch|changes|updates?) (?:(?:is|are|will be) )?"
    r"(?:up|in|coming|incoming|ready|pushed|on (?:the|its|their) way|to follow)\b"
    r"|(?:(?:many )?thanks|thank you|thx|cheers)(?: \w+){0,2}? for\b|(?:i |we )?(?:really )?appreciate\b"
    rf"|(?:(?:very|really) )?(?:{_GOOD}) (?:catch|point|find|call|spot|work|job)s? (?:on|about|with)\b"
)
_LIMIT = Pattern(
    r"\b(?:is|are|was|were|seems?|looks?|feels?|should|would|could|may|must|needs?|when|after|before|while|where\w*"
    r"|what\w*|which\w*|whether|that \w+ \w+|or|bar|some|most|few|half|part|couple|one|two|three|just|first(?! thing)"
    r"|second|third|last|other|nothing|less|later|separate\w*|elsewhere|another|different\w*|alternative|own|anyway"
    r"|regardless|eventually|criticals?|important|sure|case|decision|call|mind|rebuttal|response|reply|thoughts|legal"
    r"|approval|trying|reading|review(?:ing)? (?:it|them)|i|we|you|'s"
    rf"|and (?!(?:{_WORK}|an?|the|its|thorough|helpful)\b)\w+ \w+)\b"
)
_MOST_WORDS = 14
_NEXT_CLAUSE = Pattern(r" (?:and|so) (?=(?:i|we|will|let's|thanks)\b)")
_HANDOVER = Pattern(rf"\b(?:can|could) you (?:please )?(?:{_WORK})\b[^.!?,;]{{0,60}}\?")

_SIGN_OFF = Pattern(r"\W*+(?:(?:\w+ ){0,2}(?:thanks|thank you|cheers|regards|best|wishes|sincerely|warmly)|br)\W*+")
_CONTACT = Pattern(
    rf"\b(?:tel|phone|mobile|cell|office|fax|e-?mail|web|[tmpew])[.:]|(?<!\S)[\w.+-]++@\S++|{REFERENCE}|\bwww\.\S++"
    r"|\b(?:she|he|they)/(?:her|him|them)\b|(?<![\w.-])[\w-]++\.(?:com|org|net|io|dev)\b"
)
_PARTICLES = {"of", "at", "and", "for", "de", "da", "van", "von", "der", "al", "bin", "la"}
_WORD = re.compile(r"[^\W\d_][\w']*+")
# A name is only known by its capital, so this rules out the other words that stand alone.
_NO_NAME = Pattern(
    r"\w{3}(?:ed|ing|able|ible|ive|ous|ure|ful|less|ally|tion|ish)\b|[.!]$|\b(?:too|un\w{5,}|later|soon|ask|must|test"
    r"|hold|stop|pause|revert|scope|kinda|sorta|ish|meh|nein|non|risky|false|todo|maybe|some|most)\b"
)


def is_small_talk(folded: str) -> bool:
    """Courtesies, praise and plain intentions to do the work, and nothing else."""
    text = _DECORATION.sub(" ", folded)
    if "👎" in text or "?" in _HANDOVER.sub("", text) or text.rstrip().endswith(("..", "…")):
        return False
    said = clauses(_NEXT_CLAUSE.sub(", ", text))
    return all(
        _is_harmless(clause) or (COURTESY.fullmatch(before) and _is_name(clause))
        for before, clause in zip(["", *said], said, strict=False)
    )


def _is_harmless(clause: str) -> bool:
    if clause.count(" ") > _MOST_WORDS:
        return False
    rest = " ".join(COURTESY.sub("", clause).split())
    if not rest or any(
        known.fullmatch(text) for known in (_PRAISE, _STOCK_PHRASE, _BARE_PLAN) for text in (clause, rest)
    ):
        return True
    if opening := _OPENING.match(clause):
        return not (hedge_in(clause) or OBJECTION.search(clause) or _LIMIT.search(clause[opening.end() :]))
    return bool(COURTESY.match(clause)) and _is_name(rest)  # "Thanks Sam"


def is_signature(folded: str, above: str) -> bool:
    """A name, or what stands under one: a title, a company, an address, a number. `above` is the line before."""
    text = _CONTACT.sub(" ", folded).strip()
    if "?" in text or hedge_in(text) or OBJECTION.search(text):
        return False
    words = _WORD.findall(text)
    if not words:
        return text != folded or sum(map(str.isdigit, text)) > 6
    if len(words) <= 2 and (_SIGN_OFF.fullmatch(above) or text.startswith("-")) and text[-1].isalpha():
        return len(words) == 1 or _is_capitalised(words)
    is_title = _is_capitalised(words) and (len(words) > 1 or text.isupper())
    return _is_name(text) or (is_title and _is_capitalised(_WORD.findall(above)) and not above.endswith((".", "!")))


def _is_name(text: str) -> bool:
    words = _WORD.findall(text)
    is_plain = not (_NO_NAME.search(text) or hedge_in(text) or OBJECTION.search(text))
    return len(words) <= 4 and _is_capitalised(words) and (len(text) < 3 or not text.isupper()) and is_plain


def _is_capitalised(words: list[str]) -> bool:
    return bool(words) and words[0][0].isupper() and all(word[0].isupper() or word in _PARTICLES for word in words)
