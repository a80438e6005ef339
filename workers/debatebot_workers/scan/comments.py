"""Telling code from what people wrote about it."""

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String, is_token_subtype

from debatebot.core.evidence import letters
from debatebot_workers.scan.kinds import Kind, kind_of

_SHORTEST_CODE = 8  # letters and digits


def quotes_code(quote: str, path: str, lines: list[str], first: int) -> bool:
    """Whether a quote that begins on line `first` holds code, and not only a comment, a docstring or a document."""
    code = _code_lines(path, lines, first + quote.count("\n") + 3)[first - 1 :]
    said = letters(quote)
    if len(said) >= _SHORTEST_CODE and said in "".join(code):
        return True
    whole = (letters(line) for line in lines[first - 1 :])
    return any(len(it) >= _SHORTEST_CODE and it in said and line in said for it, line in zip(code, whole, strict=False))


def _code_lines(path: str, lines: list[str], last: int) -> list[str]:
    """The letters of each line's code. Nothing counts as code in a language that can't be told."""
    name = path.rpartition("/")[2]
    lexer = find_lexer_class_for_filename(name)
    if lexer is None or (kind_of(name) is Kind.DOCUMENT):
        return []
    code, directives = [""], (Comment.Preproc, Comment.PreprocFile)
    for kind, text in lexer(stripnl=False).get_tokens("\n".join(lines)):
        is_prose = is_token_subtype(kind, String.Doc) or (is_token_subtype(kind, Comment) and kind not in directives)
        head, *rest = ("" if is_prose else letters(piece) for piece in text.split("\n"))
        code[-1:] = [code[-1] + head, *rest]
        if len(code) > last:
            break
    return code[:last]
