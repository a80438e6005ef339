"""Takes secrets out of text before it reaches a model, a comment, a log or the store.

No match holds a quote, a backslash or a line break, so lines keep their numbers and JSON stays valid. Every pattern is
anchored or bounded, so the time is linear.
"""

import re

from debatebot.core.credentials import find_credentials, is_random

_MARK = "[redacted]"
# In JSON, a token at the start of a line follows the n of \n.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=(?<![A-Za-z0-9])_)|(?<=%3D)|(?<=%20))"
# The prefixes of a kind of token, and the pattern of what follows them.
_SHAPES = {
    "sk-ant-": r"[\w-]{16,}",
    "lin_api_ lin_oauth_ lin_wh_": r"[A-Za-z0-9]{16}[\w-]*",
    "ghs_": r"\d{1,20}_eyJ[\w-]+(?:\.[\w-]+){0,2}",  # a GitHub App's newer tokens end in a JWT
    "ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{16}[\w-]*",
    "github_pat_": r"[A-Za-z0-9]{16}\w*",
    "AKIA ASIA ABIA ACCA": r"[0-9A-Z]{16}\b",
    "sk-proj- sk-svcacct- sk-admin- sk-or-v1-": r"[\w-]{20,}",
    "sk-": r"[A-Za-z0-9]{32,}",
    "glpat- gldt- glrt- glptt-": r"[\w-]{20,}(?:\.\w+){0,2}",
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[\w-]{10,}",
    "sk_live_ sk_test_ rk_live_ rk_test_": r"[A-Za-z0-9]{20,}",
    "whsec_": r"[A-Za-z0-9+/=]{24,}",
    "AIza": r"[\w-]{35}",
    "GOCSPX-": r"[\w-]{20,}",
    "ya29.": r"[\w-]{30,}",
    "npm_ hf_": r"[A-Za-z0-9]{30,}",
    "pypi-AgE": r"[\w-]{30,}",
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "shpat_ shpca_ shppa_ shpss_": r"[0-9a-f]{32}",
    "doo_v1_ dop_v1_ dor_v1_": r"[0-9a-f]{64}",
    "dckr_pat_": r"[\w-]{20,}",
    "hvs. hvb.": r"[\w-]{24,}",
    "AGE-SECRET-KEY-1": r"[0-9A-Z]{58}",
    # A JWT. Its header ends where another could start, or a long run would be read again from each start in it.
    "eyJ": r"(?:(?![_-]_eyJ)[\w-]){10,}+\.eyJ[\w-]{10,}\.[\w-]{10,}",
}
_PREFIXES = " ".join(_SHAPES).split()
_ANY_SHAPE = "|".join(f"(?:{'|'.join(map(re.escape, prefixes.split()))}){rest}" for prefixes, rest in _SHAPES.items())
_INITIALS = "".join(sorted({prefix[0] for prefix in _PREFIXES}))
_TOKEN = re.compile(f"(?=[{_INITIALS}]){_START}(?:{_ANY_SHAPE})", re.ASCII)
_SLACK_HOOK = re.compile(r"(hooks\.slack\.com/services/)T\w{6,20}/B\w{6,20}/\w{20,}")
_URL_PASSWORD = re.compile(r"(://[\w.%+-]{0,100}:)([^\s\"'\\/<>`,]{3,300})(?=@[\w\[$\{])")
_AUTHORIZATION = re.compile(r"((?:Bearer|bearer|Basic|uthorization: [Tt]oken) )([\w.~+/-]{20,}=*)", re.ASCII)
_PLACEHOLDER = re.compile(r"[${<*\[]|#\{|%[s(]|\d+[?#]|(?:pass(?:word|wd)?|pwd|secret|token|x+|\.+)$", re.IGNORECASE)
_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
# The next run of a key's body, past what code, JSON, quoting or a diff puts between its lines.
_KEY_RUN = re.compile(
    r"((?:\\{1,4}[nr\"]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\\"]{0,80}|\d{1,6} \||[\s\"'`,>#*+|.\\-]){0,200}+)"
    r"([A-Za-z0-9+/=]++)"
)
_KEY_END = re.compile(r"[^-]{0,80}-----END |\s*\Z")


def redact(text: str) -> str:
    """Keeps the number of lines, and keeps JSON valid."""
    text = _without_tokens(_without_private_keys(text))
    text = _SLACK_HOOK.sub(rf"\1{_MARK}", text)
    text = _URL_PASSWORD.sub(lambda m: m[0] if _PLACEHOLDER.match(m[2]) else m[1] + _MARK, text)
    text = _AUTHORIZATION.sub(lambda m: m[1] + _MARK if is_random(m[2]) else m[0], text)
    return _without_credentials(text)


def as_typed(markdown: str) -> str:
    """Linear escapes the underscores inside words, which would hide names from the scan and tokens from redaction."""
    return re.sub(r"(?<=[\w-])(?:\\_)++(?=[\w-])", lambda run: run[0].replace("\\", ""), markdown)


def redact_stored(markdown: str) -> str:
    """Redacts a text that may have Linear's escapes. Lines with no secret keep them."""
    typed = as_typed(markdown)
    lines = zip(*(it.split("\n") for it in (markdown, typed, redact(typed))), strict=True)
    return "\n".join(stored if safe == plain else safe for stored, plain, safe in lines)


def _without_tokens(text: str) -> str:
    """Most texts hold no prefix, and looking for each is quicker than trying the pattern at every character."""
    return _TOKEN.sub(_MARK, text) if any(prefix in text for prefix in _PREFIXES) else text


def _without_credentials(text: str) -> str:
    kept, position = [], 0
    for start, end in sorted(find_credentials(text)):
        if start >= position:
            kept += [text[position:start], _MARK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def _without_private_keys(text: str) -> str:
    """Code that merely mentions the BEGIN line has no body after it, and is left alone."""
    kept, position = [], 0
    while start := _KEY_START.search(text, position):
        kept.append(text[position : start.end()])
        position, in_body = start.end(), False
        while (run := _KEY_RUN.match(text, position)) and not run[1].endswith(("-----", "\\")):
            if len(run[2]) < 20 and not (in_body and _KEY_END.match(text, run.end())):
                break
            kept += [run[1], _MARK]
            position, in_body = run.end(), True
    return "".join([*kept, text[position:]])
