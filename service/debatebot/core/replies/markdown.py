"""Markdown to the lines that its writer said: no quotes, code blocks, comments or struck-out text."""

import html
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from debatebot.core.replies.folding import visible
from debatebot.core.replies.lines import Line, Place

IMAGE = "\ufffc"

_UNREADABLE = Line("", Place.LOST)
_MAX_NESTING = 20
# Each mark can cost the inline parser a pass over its paragraph, so a cap on marks keeps the time linear.
_MAX_MARKS = 1000
_MARK = re.compile(r"[\\`*_~\[\]<&]")
_HTML = re.compile(r"(<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*+>)", re.DOTALL)
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)(?=[\s/>])")
_HIDING_TAGS = {"blockquote", "q", "pre", "code", "del", "s", "strike", "script", "style", "textarea", "template"}
_BREAKING_TAGS = {"br", "p", "div", "li", "tr", "hr", "details", "summary", "h1", "h2", "h3", "h4"}
_SILENT_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "ins", "ul", "ol", "img", "issue", "user"}
_BOX = re.compile(r"(?:[-*+•◦·] |\d{1,3}[.)] )?(?:(?P<empty>\[ ?\]|☐|⬜)|\[[xX✓✔]\])? ?")


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Takes a run of `>` lines unread. The stock rule also swallows the lines after it, in quadratic time."""

    def content(line: int) -> str:
        return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]

    if state.is_code_block(start) or not content(start).startswith(">"):
        return False
    if not silent:
        state.line = next((line for line in range(start, end) if not content(line).startswith(">")), end)
        token = state.push("quote", "", 0)
        token.map, token.content = [start, state.line], content(state.line - 1).strip("> \t")
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
# Without these two, a line above `--` stays a line, and `[C2]: wrong` stays visible.
_PARSER.enable("strikethrough").disable(["lheading", "reference", "inline", "text_join"])
_PARSER.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "list"]})


def blocks(text: str) -> list[Token]:
    return _PARSER.parse(text)


def read_lines(text: str) -> list[Line]:
    reader = _Reader()
    for token in blocks(visible(text)):
        reader.read_block(token)
    if reader.hidden_by:  # a tag that was never closed may have hidden a "but"
        reader.lines.append(_UNREADABLE)
    return reader.lines


@dataclass
class _Reader:
    lines: list[Line] = field(default_factory=list)
    hidden_by: list[str] = field(default_factory=list)  # open tags, which can span blocks
    quote: Token | None = None  # the quote that the next block follows
    unticked_level: int | None = None  # how deep the unticked box is that we are inside

    def read_block(self, token: Token) -> None:
        if token.type == "quote":
            self.quote = token
        elif token.type == "inline":
            self._read_paragraph(token)
        elif token.type == "html_block":
            self._add(self._without_html(token.content), token, self._place_of(token), {})
        elif token.type == "code_block" and not self.hidden_by:
            self._add(token.content, token, Place.ASIDE, {})
        elif token.type == "list_item_open":
            if token.level >= _MAX_NESTING - 1:  # the parser skips what lies deeper
                self.lines.append(_UNREADABLE)
            if self.quote:
                self.quote.content = ""  # a list ends a quote
        elif token.type == "list_item_close" and token.level < (self.unticked_level or 0) - 1:
            self.unticked_level = None

    def _place_of(self, token: Token) -> Place:
        touches = (
            self.quote and self.quote.content and self.quote.map and token.map and self.quote.map[1] == token.map[0]
        )
        return Place.UNDER_QUOTE if touches else Place.BODY

    def _read_paragraph(self, token: Token) -> None:
        marks = len(_MARK.findall(token.content))
        links: dict[str, str] = {}
        if marks > _MAX_MARKS:
            self._add(token.content, token, Place.TANGLED, links)
        elif marks or self.hidden_by:
            self._add(self._without_markup(token.content, links), token, self._place_of(token), links)
        else:
            self._add(token.content, token, self._place_of(token), links)

    def _add(self, text: str, token: Token, place: Place, links: dict[str, str]) -> None:
        for index, typed in enumerate(filter(None, map(str.strip, visible(text).splitlines()))):
            box = _BOX.match(typed)
            assert box  # every part of the pattern is optional
            if box["empty"] and token.level and self.unticked_level is None:
                self.unticked_level = token.level
            unticked = place is not Place.TANGLED and (box["empty"] or self.unticked_level is not None)
            starts_block = index == 0 or bool(box[0])
            line_place = Place.ASIDE if unticked else place
            self.lines.append(Line(typed[box.end() :], line_place, starts_block, self.quote is not None, links))
            self.quote = None

    def _without_markup(self, source: str, links: dict[str, str]) -> str:
        pieces: list[str] = []
        label_start, address = 0, ""
        for token in _PARSER.inline.parse(source, _PARSER, {}, []):
            if token.type == "link_open":
                label_start, address = len(pieces), str(token.attrs["href"])
            elif token.type == "link_close":
                links["".join(pieces[label_start:])] = address
            else:
                pieces.append(self._text_of(token))
        return "".join(pieces)

    def _text_of(self, token: Token) -> str:
        if token.type in ("s_open", "s_close"):
            return self._read_tag("<s>" if token.type == "s_open" else "</s>")
        if token.type == "html_inline":
            return self._read_tag(token.content)
        if self.hidden_by:
            return ""
        if token.type == "text" and "<!--" in token.content:  # a comment that its paragraph doesn't close
            self.lines.append(_UNREADABLE)
        if token.type == "code_inline":
            return token.markup + token.content + token.markup
        if token.type == "text_special":
            return r"\|" if token.content == "|" else token.content.replace("\n", " ")  # tables need the escape
        return {"softbreak": "\n", "hardbreak": "\n", "image": IMAGE}.get(token.type, token.content)

    def _without_html(self, source: str) -> str:
        pieces = []
        for index, part in enumerate(_HTML.split(source)):
            if index % 2:
                pieces.append(self._read_tag(part))
            elif not self.hidden_by:
                pieces.append(html.unescape(part) if len(part) < _MAX_MARKS else part)
        return "".join(pieces)

    def _read_tag(self, source: str) -> str:
        """What a tag shows. One that we don't know, as in `List<String>`, is the writer's own text."""
        if not (tag := _TAG.match(source)):
            if source.startswith("<!--") and not source.endswith("-->"):
                self.hidden_by.append("<!--")
            return "" if self.hidden_by or source.startswith("<!--") else source.replace("\n", " ")
        closes, name = tag[1], tag[2].lower()
        if name in _HIDING_TAGS:
            if not closes:
                self.hidden_by.append(name)
            elif self.hidden_by[-1:] == [name]:
                self.hidden_by.pop()
            return " "
        if self.hidden_by or name in _SILENT_TAGS:
            return ""
        return "\n" if name in _BREAKING_TAGS else source.replace("\n", " ")
