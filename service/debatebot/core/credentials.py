"""Finds the passwords and keys that have no shape of their own.

As in gitleaks and detect-secrets, a keyword says where to look, and the value is then judged. They go by its entropy,
which for ten characters is the same in a password as in `required|min:12`. So this asks whether it reads as words.
The more surely the name and the syntax say that a secret stands here, the less odd the value has to be.
"""

import re
import string
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

Span = tuple[int, int]


class _Named(Enum):
    PASSWORD = auto()  # a person may have chosen it
    TOKEN = auto()  # a machine made it
    KEY = auto()  # just as likely the key of a cache or a table


_KEYWORDS = (b"pass", b"pw", b"psw", b"secret", b"token", b"key", b"cred", b"auth", b"identified")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = re.compile(r"(?:\w|-(?=\w)){0,40}+", re.ASCII)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|pwd|pswd?|secret)"
_ABOUT = r"(?:id|name|path|file|ur[il]|hash|digest|sha|type|label|field|format|pattern|regexp?|chars|alphabet|version)"
_OPEN = r"(?:pub|public|publishable|site|page|next|cache|idempotency|web ?socket)"
# Matched against a name's words, such as "db password". The first that fits decides.
_NAMES = (
    (re.compile(rf"{_OPEN} ?(?:key|token)|\b{_ABOUT}$"), None),
    (re.compile(rf"(?:{_PASSWORD}|(?<!by)(?<!com)pass|\bpw|secret ?key(?: base)?|^identified)$"), _Named.PASSWORD),
    (re.compile(r"(?:token|(?:api|access|account|private|signing) ?key|\bcred(?:ential)?s?|\bauth)$"), _Named.TOKEN),
    (re.compile(rf"(?:{_PASSWORD}|\bpass|api ?key)\b"), _Named.TOKEN),
    (re.compile(r"(?:key|tokens?)\b"), _Named.KEY),
)

_QUOTE = r"""(?:\\?["']|`)"""
# An unquoted value. It holds at most three = or :, or a run of assignments would be read again for each name.
_BARE = r"""(?P<bare>[^\s"'`\\;,\[{<](?:[^\s"'`\\;,=:]*+[=:]){0,3}+[^\s"'`\\;,=:]*+)"""
_REST_OF_SETTING = re.compile(r"""[;,][^\s"'`\\=]++(?!=)""")
_QUOTED = rf"""(?:[bruNL@]|["']{{2}})?{_QUOTE}(?P<quoted>[^\s"'`\\,:\]}}][^\s"'`\\]{{4,}}+)(?={_QUOTE})"""
_GAP = r"[ \t]{0,40}+"
_NAME_CLOSE = rf"(?:{_QUOTE}[\])]?|[*`]{{1,3}}|\[\d{{0,4}}\])?{_GAP}"
_TYPE = r"(?::[ ]?[&\w\[\]]{1,20}[ ]|(?:string|As[ ]String)[ ])?"
_VALUE_ATTRIBUTE = rf"{_QUOTE}?,?(?:\s|\\n){{1,40}}+(?:[+-][ ]+)?{_QUOTE}?[vV]alue{_QUOTE}?{_GAP}[:=]{_GAP}"
# What may stand between a name and its value. Only after the first two is the value surely the name's own.
_ASSIGNED = re.compile(
    rf"(?:{_NAME_CLOSE}{_TYPE}(?P<sign>=>|:-|[:?]=|[!=]==?|[:=])(?:\*\*(?=[ ]))?{_GAP}|{_VALUE_ATTRIBUTE})"
    rf"(?:(?:\r?\n{_GAP})?{_QUOTED}|{_BARE})"
)
_ELEMENT = re.compile(r""">(?P<quoted>[^\s"'`\\<]{5,300}+)(?=</)""")
_NEARBY = re.compile(
    rf"(?:{_NAME_CLOSE}(?:[,(]|\|\||\?\?|\?:|or|[:=]{_GAP}[\w.:\[\]]{{1,30}}+\(|(?i:(?:with[ ]\w{{1,30}}[ ])?by))|[ ])"
    rf"{_GAP}{_QUOTED}|[ \t]{{1,40}}+(?:is:?[ ])?{_BARE}"
)
# Where a password follows a user's name, or a flag of one letter.
_ARGUMENT = r"""["']?(?P<value>[^\s"'`\\]{5,200}+)"""
_COMMANDS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"curl [^\n]{{0,200}}?(?<= )(?:-u ?|--user[ =])[\"']?[\w.@-]{{1,100}}:{_ARGUMENT}",
        rf"mysql\w{{0,5}} [^\n|;&]{{0,200}}?(?<= )-p{_ARGUMENT}",
        rf"sshpass -p ?{_ARGUMENT}",
        rf"docker login [^\n|;&]{{0,200}}?(?<= )-p {_ARGUMENT}",
        rf"redis-cli [^\n|;&]{{0,200}}?(?<= )-a {_ARGUMENT}",
    )
)
_GO_DSN = re.compile(r"""\w:(?P<value>[^\s"'`\\:]{5,100})\Z""")

_CODE = re.compile(r"[-!&*@:$~(]*+[A-Za-z_]\w*+(?:[(\[<]|(?:[?!&]?\.|->|::)[A-Za-z_])|[(/]")
_TEMPLATE = re.compile(
    r"[$#%]\{|\{\{|\{[\w.\[\]]*\}|^\$\(|^%\(|^<(?:.*>|[%?=]*$|[%?])|^\$[A-Za-z_]\w*$|^%\w+%$|^%[sdvq]|://|\[redacted]"
)
_REGEX = re.compile(r"\[\^?(?:\w-\w|:)|\(\?[=:!<]|\{\d+,\d*\}|^/?\^.*\$/?$|\.[*+]\)")
_FILLER = re.compile(r"(.)\1{5}|\.\.\.|…|(?i:abcdefg|your|example|change.?me|placeholder)")
_TECHNICAL = re.compile(
    r"(?i:(?:sha|md|base|utf|u?int|float|argon|pbkdf|oauth|aes|pkcs|bytes|[hre]s|ipv|ed)-?\d{1,5}(?!\d)|x509|i18n|k8s)"
    r"|(?<![A-Za-z0-9])(?i:[bv]\d{1,2}|s3|ec2|2fa|e2e)(?![a-z0-9])"
)
_PIECE = re.compile(r"(?<![A-Za-z0-9])\d+(?![A-Za-z0-9])|(?P<letters>[A-Z]?[a-z]+|[A-Z]+(?![a-z]))|\d+|[!@#$%^&*+~]")
_SAYABLE = re.compile(
    r"(?!.*(?:[^aeiouy]{5}|q[^ul]|[jx][^aeiouyptc]))(?=.*[aeiouy]).{3,}|is|to|in|on|of|by|my|id|db|no"
)
_HEX = re.compile(r"(?=[a-f-]*\d)(?=[\d-]*[a-f])[\da-f-]{16,}", re.IGNORECASE)
_INNER_DIGITS = re.compile(r"[A-Za-z]\d+(?=[A-Za-z])")
_SYNTAX = re.compile(r"[A-Za-z]{2}[|:,=(\[/.][\w(/]|^[/.]")
_DECORATED = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|\d{3}|[A-Za-z][!@#$%&*]+\w|\d[!@#$%&*?]")
_PHRASE = re.compile(r"[a-z]{16,}|[a-z]{3,}(?:-[a-z]{3,}){3,}")
_OWN_NAME = re.compile(r"pass|pwd?|secret|token|key", re.IGNORECASE)
_SETTING = re.compile(r"(?i:true|false|null|none|undefined|required|optional|string|disabled|enabled|default)")
_CONNECTION = re.compile(r"(?i:server|source|host|database|dbname|catalog|uid|user(?: ?id|name)?)=[^;,\n]{1,100};")


def find_credentials(text: str) -> Iterator[Span]:
    """In no order, and they may overlap. None holds a quote, a backslash or a line break."""
    folded = text.encode("ascii", "replace").lower()  # unlike str.lower, this keeps every character in its place
    for keyword in _KEYWORDS:
        end = 0
        while (at := folded.find(keyword, end)) >= 0:
            end = _NAME_END.match(text, at).end()  # type: ignore[union-attr]  # it matches the empty string
            if span := _secret_after(text, at, end):
                yield span
                end = span[1]
    commands = (found for pattern in _COMMANDS for found in pattern.finditer(text))
    addresses = (_GO_DSN.search(text, max(0, it.start() - 102), it.start()) for it in re.finditer(r"@tcp\(", text))
    for found in (*commands, *filter(None, addresses)):
        if not _stands_for_one(found["value"]) and (is_random(found["value"]) or _is_chosen(found["value"])):
            yield found.span("value")


def is_random(value: str) -> bool:
    """Whether most of it can't be read as words. A number that stands alone counts neither way."""
    if _HEX.fullmatch(value):
        return True
    readable = unreadable = 0
    for piece in _PIECE.finditer(_TECHNICAL.sub("_word_", value)):
        if piece["letters"] and _SAYABLE.fullmatch(piece[0].lower()):
            readable += len(piece[0])
        elif piece["letters"] or not piece[0].isdigit() or value.isalnum():
            unreadable += len(piece[0])
    # In a long value, syllables turn up by chance.
    is_odd = unreadable > max(readable, 5) or (unreadable >= 10 and len(_INNER_DIGITS.findall(value)) >= 2)
    is_choppy = unreadable >= 5 and len(_WORD.findall(value)) >= max(4, len(value) / 3) and value.isalnum()
    return value.isascii() and any(map(str.isalpha, value)) and (is_odd or is_choppy or unreadable >= 16)


def _secret_after(text: str, keyword_start: int, name_end: int) -> Span | None:
    values = [found for pattern in (_ASSIGNED, _ELEMENT, _NEARBY) if (found := pattern.match(text, name_end))]
    if not values:
        return None
    head = text[max(0, keyword_start - 30) : keyword_start]
    start = keyword_start - len(head) + len(head.rstrip(_NAME_CHARACTERS))
    named = _named(text[start:name_end])
    return next((span for found in values if named and (span := _secret_in(found, named, start))), None)


@lru_cache(maxsize=4096)  # a log or a data file repeats its names
def _named(name: str) -> _Named | None:
    words = " ".join(_WORD.findall(name)).lower()
    return next((named for pattern, named in _NAMES if pattern.search(words)), None)


def _secret_in(found: re.Match[str], named: _Named, name_start: int) -> Span | None:
    text, is_quoted = found.string, bool(found["quoted"])
    start, end = found.span("quoted" if is_quoted else "bare")
    before = text[max(0, name_start - 200) : name_start].rpartition("\n")[2]
    if not is_quoted:
        value = text[start:end].partition("&")[0] if before.endswith(("?", "&")) else text[start:end]
        end = start + len(value.partition(").")[0].rstrip(")]}>.:"))
    value = text[start:end]
    is_setting = found.re is _ASSIGNED and _is_setting(found, before, text[name_start : found.start()])
    if is_setting and not before.strip() and (rest := _REST_OF_SETTING.match(text, found.end())):
        value, end = text[start : rest.end()], rest.end()
    in_passing = found.re is _NEARBY or not (is_quoted or text[end : end + 1] in ("", "\n", "\r"))
    return (start, end) if _is_secret(value, named, is_quoted, is_setting, in_passing) else None


@lru_cache(maxsize=4096)  # the costly step, and a log or a data file repeats its values
def _is_secret(value: str, named: _Named, is_quoted: bool, is_setting: bool, in_passing: bool) -> bool:
    if len(value) < 5 or _stands_for_one(value) or (not is_quoted and not is_setting and _is_code(value)):
        return False
    if named is _Named.KEY:
        return len(value) >= 20 and bool(re.search(r"\d", value)) and is_random(value)
    if named is _Named.TOKEN:
        return len(value) >= 8 and is_random(value)
    if is_setting:
        return is_random(value) or _is_chosen(value) or _is_plain_password(value)
    if in_passing:
        return len(value) >= 8 and (is_random(value) or (_is_chosen(value) and not value.islower()))
    return is_random(value) or _is_chosen(value) or (is_quoted and _is_phrase(value))


def _is_setting(found: re.Match[str], before: str, name: str) -> bool:
    """NAME=value as an environment has it, or a part of a connection string. There a bare word is no variable."""
    text, end = found.string, found.end()
    if not found["bare"] or text[found.start() : found.start("bare")] != "=" or found["bare"].endswith(")"):
        return False
    if text[end : end + 2].rstrip() == ",":
        return False
    follows_a_part = ";" in before and _CONNECTION.search(before)
    return name.isupper() or bool(follows_a_part or _CONNECTION.match(text, end + 1, end + 130))


def _stands_for_one(value: str) -> bool:
    """A template, a pattern or a sample. A long secret may hold one of their marks by chance."""
    by_chance = len(value) >= 30 and re.fullmatch(r"[\w+/=-]+", value) and len(set(value)) > 14 and is_random(value)
    return not by_chance and any(pattern.search(value) for pattern in (_TEMPLATE, _REGEX, _FILLER))


def _is_code(value: str) -> bool:
    """For a value with no quotes around it, which may be an expression."""
    if re.fullmatch(r"[-+]?[\d.]+[eE][-+]?\d+|0[xX][\da-fA-F]{1,16}[uUlL]*", value):
        return True
    if code := _CODE.match(value):
        return not (re.search(r"\d", code[0]) and is_random(code[0])) and not re.fullmatch(r"[\w+/=]{30,}", value)
    return len(value) < 24 and not re.search(r"\d", value) and not re.search(r"(?:[a-z][A-Z].?){3}|\w[!@#$%]\w", value)


def _is_chosen(value: str) -> bool:
    """Words with the digits or marks that a password rule asks for, such as Summer2024!"""
    rest = _TECHNICAL.sub("", value)
    is_field = re.fullmatch(r"[\w-]*\D\d", value) and _OWN_NAME.search(value)  # password2
    is_words = re.search("[A-Za-z]{3}", rest) and sum(not it.isascii() for it in value) < 3
    is_syntax = _SYNTAX.search(value) and not _INNER_DIGITS.search(rest)
    return bool(len(value) >= 7 and is_words and _DECORATED.search(rest) and not is_field and not is_syntax)


def _is_phrase(value: str) -> bool:
    is_pin = value.isdigit() and len(value) >= 6 and value not in "01234567890"
    return is_pin or bool(_PHRASE.fullmatch(value) and not _OWN_NAME.search(value))


def _is_plain_password(value: str) -> bool:
    is_whole = re.fullmatch(r"[\w!-]+|(?=.*[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z])[A-Za-z\d+/=]{30,}", value)
    is_name = (value.isupper() and not value.isalnum()) or re.fullmatch(rf"(?i:\w*_)?(?i:{_PASSWORD})", value)
    return bool(len(value) >= 6 and is_whole and not is_name and not _SETTING.fullmatch(value))
