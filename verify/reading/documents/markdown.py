"""Markdown, and a notebook's Markdown cells."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from verify.reading.documents.delimiters import lifted
from verify.reading.documents.flow import Block, Heading, Marks, Maths, Paragraph, Part
from verify.reading.documents.located import Text, joined
from verify.reading.documents.macros import Expander
from verify.reading.errors import MOST_NESTING

_CODE_OR_COMMENT = re.compile(
    r"\A---\n(?:\w[\w-]*:.*\n)(?:.*\n){0,50}?---\n"
    r"|^[ \t>]*(?P<fence>```++|~~~++)(?P<language>[^`\n]*)\n(?P<code>(?s:.*?))(?:^[ \t>]*(?P=fence)|\Z)"
    r"|<!--(?P<comment>(?s:.*?))(?:-->|\Z)"
    r"|^[ \t]*%(?P<remark>.*)"
    r"|\$`(?P<inline>[^`\n]+)`\$"
    r"|`[^`\n]*\$[^`\n]*`",
    re.MULTILINE,
)


def without_code(text: Text, marks: Marks) -> Text:
    """Code and comments go. A `math` fence is a display, and a comment may be a directive."""

    def kept(match: re.Match[str]) -> Text | str:
        if (match["language"] or "").strip(" {}") in ("math", "latex") or match["inline"]:
            group, sign = ("inline", "$") if match["inline"] else ("code", "$$")
            delimiter, body = text.standing_for(match.start(), sign), text[slice(*match.span(group))]
            return body if "$" in body.chars else joined([delimiter, body, delimiter])
        comment = match["comment"] or match["remark"] or ""
        return "".join(marks.directive(line, text.origin(match.start())) for line in comment.split("\n"))

    return text.replacing(_CODE_OR_COMMENT, kept)


def blocks(text: Text, marks: Marks) -> Iterator[Block]:
    prose = lifted(Expander(marks.sources).expanded(without_code(text, marks)), marks, prices=True)
    # Indented text is read like any other, since people indent their displays.
    parser = MarkdownIt("commonmark", {"maxNesting": MOST_NESTING, "html": False}).disable(
        ["code", "reference"]
    )
    quotes, level = 0, 0
    for token in parser.enable("strikethrough").parse(prose.chars):
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "inline":
            words = "".join(_words(token))
            if level:
                yield Heading(level, words)
            else:
                is_quoted = quotes or re.fullmatch(
                    r"(?s)(\*\*[^*]+\*\*\s*)?([*_])[^*_]{40,}\2", token.content
                )
                yield Paragraph(words, Part.QUOTE if is_quoted else Part.BODY)
            level = 0
    for position, item in enumerate(marks.lifted):
        if isinstance(item, Maths):
            marks.lifted[position] = _unquoted(item, marks)


def _words(inline: Token) -> Iterator[str]:
    struck = 0
    for child in inline.children or ():
        struck += child.nesting if child.tag == "s" else 0
        if not struck:
            yield "\n" if child.type.endswith("break") else child.content


def _unquoted(maths: Maths, marks: Marks) -> Maths:
    """Inside a block quote, the `>` that opens each line of a formula is no relation."""
    if not maths.text or not marks.sources.spot(maths.text.origin(0)).line.text.lstrip().startswith(">"):
        return maths
    return Maths(maths.text.replacing(re.compile(r"\n[ \t]*>"), "\n"), maths.display, maths.flaw)
