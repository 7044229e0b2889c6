"""LaTeX: comments, included files, sections, and theorem environments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import MacroSpec

from verify.reading.documents.delimiters import lifted
from verify.reading.documents.files import lines_of, read_file
from verify.reading.documents.flow import (
    MARK,
    Block,
    EndOfEnvironment,
    Heading,
    Label,
    Marks,
    Paragraph,
    Part,
)
from verify.reading.documents.located import Text
from verify.reading.documents.macros import Expander
from verify.reading.errors import MOST_BYTES, MOST_NESTING, Refusal

_UNREAD = re.compile(
    r"\\begin\{(verbatim\*?|lstlisting|minted|comment|tikzpicture)\}(?s:.*?)(?:\\end\{\1\}|\Z)"
    r"|\\iffalse\b(?s:.*?)(?:\\fi\b|\Z)|\\verb\*?([^\w\s]).*?\2|\\.|%(?P<comment>.*)(?:\n(?![ \t]*\n))?"
)
_INCLUDED = re.compile(
    r"\\(input|include|subfile|usepackage)(?:\[[^\]\n]*\])?(?:\s*\{([^{}]*)\}| +([\w./-]+))"
)
_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_ENVIRONMENT_LEVEL = 6
_CLAIMS = {
    **dict.fromkeys(("theorem", "thm"), "theorem"),
    **dict.fromkeys(("lemma", "lem"), "lemma"),
    **dict.fromkeys(("proposition", "prop"), "proposition"),
    **dict.fromkeys(("corollary", "cor"), "corollary"),
    **dict.fromkeys(("assumption", "assump", "ass", "asm", "hypothesis", "condition"), "assumption"),
    **dict.fromkeys(("exercise", "exer", "ex"), "exercise"),
    **dict.fromkeys(("problem", "prob", "homeworkproblem"), "problem"),
    **{name: name for name in ("claim", "fact", "question", "example", "conjecture")},
}
_PARTS = {
    **dict.fromkeys(("proof", "solution", "answer", "sol", "soln"), Part.PROOF),
    **dict.fromkeys(("quote", "quotation"), Part.QUOTE),
}
_REFERENCES = ("ref", "cref", "Cref", "autoref", "eqref")
_SILENT = (
    "cite",
    "citep",
    "citet",
    "vspace",
    "hspace",
    "includegraphics",
    "color",
    "sout",
    "url",
    "title",
    "author",
)
_BREAKS = ("item", "par", "medskip", "bigskip", "smallskip", "newpage", "question", "part")


def blocks(text: Text, marks: Marks, path: Path | None) -> Iterator[Block]:
    whole = _with_included(text, marks, (path.resolve(),) if path else ())
    kinds = dict(_CLAIMS)
    for name, title in re.findall(r"\\newtheorem\*?\{(\w+)\}(?:\[\w+\])?\{(\w+)\}", whole.chars):
        kinds |= {name.lower(): _CLAIMS[title.lower()]} if title.lower() in _CLAIMS else {}
    prose = lifted(Expander(marks.sources).expanded(whole), marks, prices=False).chars
    preamble, begins, body = prose.rpartition(r"\begin{document}")
    body, ends, _ = body.partition(r"\end{document}")
    if begins and not ends:
        raise Refusal(r"stops before its \end{document}: it may have been cut short")
    directives = (m[0] for m in MARK.finditer(preamble) if not hasattr(marks.lifted[int(m[1])], "text"))
    yield Paragraph("".join(directives))
    walker = _Walker(kinds)
    try:
        walker.visit(latexwalker.LatexWalker(body, latex_context=_context()).get_latex_nodes()[0], Part.BODY)
    except RecursionError:
        raise Refusal(f"has groups nested deeper than the limit of {MOST_NESTING} levels") from None
    walker.close(Part.BODY)
    yield from walker.blocks


def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    named = [MacroSpec(name, "*[{") for name in (*_LEVELS, *_REFERENCES, *_SILENT, "label")]
    context.add_context_category("outline", macros=named, prepend=True)
    return context


def _with_included(text: Text, marks: Marks, chain: tuple[Path, ...]) -> Text:
    """`chain` is the main file, then each file included on the way to this one."""

    def uncommented(match: re.Match[str]) -> str:
        if match["comment"] is not None:
            mark = marks.directive(match["comment"], text.origin(match.start()))
            return mark and f"{mark}\n"
        return match[0] if len(match[0]) == 2 else " "

    def content(match: re.Match[str]) -> Text | str:
        name, is_package = (match[2] or match[3] or "").strip(), match[1] == "usepackage"
        place = f"{marks.sources.spot(bare.origin(match.start()))}: {match[0]}"
        folder = chain[0].parent if chain else None
        names = [f"{name}.sty"] if is_package else [f"{name}.tex", name]
        found = [(folder / each).resolve() for each in names if folder and len(each) < 200]
        inside = [each for each in found if folder and each.is_relative_to(folder) and each.is_file()]
        if not inside:
            if is_package:
                return ""
            raise Refusal(f"{place} names no file inside this file's own folder")
        if inside[0] in chain or len(chain) > MOST_NESTING:
            raise Refusal(f"{place} includes itself")
        try:
            included = marks.sources.add(lines_of(read_file(inside[0]), inside[0].name))
        except Refusal as refusal:
            raise Refusal(f"{place} {refusal}") from None
        if marks.sources.size > MOST_BYTES:
            raise Refusal(f"{place} takes the text past the limit of {MOST_BYTES // 10**6} MB")
        return _with_included(included, marks, (*chain, inside[0]))[:-1]

    bare = text.replacing(_UNREAD, uncommented)
    return bare.replacing(_INCLUDED, content)


@dataclass
class _Walker:
    kinds: dict[str, str]
    blocks: list[Block] = field(default_factory=list)
    words: list[str] = field(default_factory=list)

    def close(self, part: Part) -> None:
        passages = re.split(r"\n\s*\n", "".join(self.words))
        self.blocks += [Paragraph(each, part) for each in passages if each.strip()]
        self.words = []

    def visit(self, nodes: Any, part: Part) -> None:
        for node in filter(None, nodes or ()):
            if isinstance(node, latexwalker.LatexCharsNode):
                self.words.append(node.chars)
            elif isinstance(node, latexwalker.LatexGroupNode):
                self.visit(node.nodelist, part)
            elif isinstance(node, latexwalker.LatexMacroNode):
                self._macro(node, part)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self._environment(node, part)
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                self.words.append({"~": " ", "&": " | "}.get(node.specials_chars, node.specials_chars))

    def _macro(self, node: Any, part: Part) -> None:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        if name in _LEVELS:
            self.close(part)
            self.blocks.append(Heading(_LEVELS[name], _plain(arguments[-1:])))
        elif name == "label" or name in _REFERENCES:
            names = arguments[-1].latex_verbatim().strip("{}").split(",") if any(arguments) else []
            self.blocks += [Label(each.strip(), "names" if name == "label" else "cites") for each in names]
        elif name in _BREAKS:
            self.words.append("\n\n")
            self.visit(arguments, part)
            self.words.append(" ")
        elif name not in _SILENT:
            self.visit(arguments, part)
            self.words.append("%" if name == "%" else " ")

    def _environment(self, node: Any, part: Part) -> None:
        name = node.environmentname.rstrip("*").lower()
        kind, inner = self.kinds.get(name), _PARTS.get(name, part)
        self.close(part)
        if proved := re.match(r"\\begin\{proof\}\s*\[[^\]]*ref\{([^}]*)\}", node.latex_verbatim()):
            self.blocks.append(Label(proved[1], "proves"))
        nodes = list(node.nodelist or ())
        title = _plain(node.nodeargd.argnlist if node.nodeargd else [])
        opening = nodes[0].chars if nodes and isinstance(nodes[0], latexwalker.LatexCharsNode) else ""
        if option := re.match(r"\[([^\]]*)\]", opening):
            title, nodes[0].chars = option[1], nodes[0].chars[option.end() :]
        # A claim inside a proof is one of its steps, and keeps its hypotheses.
        opens = kind and part is not Part.PROOF
        if kind and opens:
            named = f"{kind.capitalize()} ({title.strip('[]')})" if title else kind.capitalize()
            self.blocks.append(Heading(_ENVIRONMENT_LEVEL, named, kind))
            inner = Part.STATEMENT
        self.visit(nodes, inner)
        self.close(inner)
        if opens:
            self.blocks.append(EndOfEnvironment())


def _plain(nodes: Any) -> str:
    return " ".join(LatexNodes2Text().nodelist_to_text([node for node in nodes if node]).split())
