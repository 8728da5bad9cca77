"""The parts of a report in HTML, Markdown and LaTeX, so that a report is laid out only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from rationale.reports import escaping, typesetting
from rationale.reports.table import Table
from rationale.viewer.exports import html, latex
from rationale.viewer.exports.ink import Ink, Word

_LINES = {"solid": "border-bottom:2px solid", "dotted": "border-bottom:2px dotted"}
# Some readers of Markdown drop styles, so the tag alone must tell the inks apart.
_TAGS = {"solid": "mark", "dotted": "i", "dashed-box": "ins", "strike": "del"}


@dataclass(frozen=True, kw_only=True)
class Markup:
    """The functions escape what they are given. The templates take what is escaped already."""

    text: Callable[[str], str]
    words: Callable[[Sequence[Word]], str]
    table: Callable[[Table], str]
    document: Callable[[str, str], str]  # from its title and its body
    headings: tuple[str, str, str]
    paragraph: str
    bold: str
    examples: str  # may use {kind} and {run}
    example: str  # takes the words and their source


def _tagged(words: Sequence[Word], escaped: Callable[[str], str]) -> str:
    parts = []
    for ink, alike in groupby(words, lambda word: word.ink):
        text = "".join(word.text + (word.gap and " ") for word in alike)
        parts += [_inked(escaped(text.rstrip()), ink), " " if text.endswith(" ") else ""]
    return "".join(parts)


def _inked(content: str, ink: Ink) -> str:
    if ink.line is None:
        return content
    fill = f"background:#{ink.fill};color:#000;" if ink.fill else ""
    line = f"{_LINES.get(ink.line, 'outline:1px dashed')} #{ink.line_colour}"
    return f'<{_TAGS[ink.line]} style="{fill}{line}">{content}</{_TAGS[ink.line]}>'


def _line(text: str) -> str:
    return escaping.markdown_file(" ".join(text.split()))


HTML = Markup(
    text=escape,
    words=lambda words: _tagged(words, escape),
    table=lambda table: f"{typesetting.html(table)}<p>{escape(table.caption)}</p>",
    document=html.report,
    headings=("<h1>{}</h1>", "<h2>{}</h2>", "<h3>{}</h3>"),
    paragraph="<p>{}</p>",
    bold="<b>{}</b>",
    examples='<ul class="examples" data-kind="{kind}" data-run="{run}">{}</ul>',
    example='<li dir="auto">{} <small>{}</small></li>',
)
MARKDOWN = Markup(
    text=_line,
    words=lambda words: _tagged(words, _line),
    table=lambda table: typesetting.markdown(table).rstrip(),
    document=lambda title, body: f"{body}\n",
    headings=("# {}", "## {}", "### {}"),
    paragraph="{}",
    bold="<b>{}</b>",  # stars are no markup where they touch punctuation
    examples="{}",
    example="- {} ({})",
)
LATEX = Markup(
    text=latex.escaped,
    words=latex.flowing,
    table=typesetting.latex,
    document=lambda title, body: latex.for_any_engine(body),
    headings=(r"\section*{{{}}}", r"\subsection*{{{}}}", r"\subsubsection*{{{}}}"),
    paragraph=r"\smallskip\noindent {}",
    bold=r"\textbf{{{}}}",
    examples="\\begin{{itemize}}\\raggedright\\small\\itemsep0pt\n{}\n\\end{{itemize}}",
    example=r"\item {} \emph{{({})}}",
)
