"""A scene as a LaTeX document, whose macros and table can be pasted into a paper."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rationale.reports import escaping
from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Inked, Word
from rationale.viewer.scene import Scene
from rationale.viewer.segment import Segment

_PIECE = 14  # a longer word is boxed in pieces, so that a line can break inside it
_WORDS_PER_ROW = 40  # a row cannot break across pages

_PREAMBLE = r"""\documentclass{article}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else
  \usepackage{fontspec}
\fi
\usepackage[margin=2cm]{geometry}
\usepackage{xcolor,array,booktabs,longtable}
\pagestyle{empty}

% Copy these macros into your paper's preamble. Each takes a colour as RRGGBB, then a word.
\newsavebox{\rword}
\newcommand{\rfill}[2]{{\setlength{\fboxsep}{0pt}\colorbox[HTML]{#1}{\strut#2}}}
\newcommand{\rover}[3]{\sbox{\rword}{#2}\leavevmode
  \hbox{\copy\rword\llap{\textcolor[HTML]{#1}{#3}}}}
\newcommand{\rdashes}[3]{\raisebox{#1}{\hbox to\wd\rword{%
  \xleaders\hbox{\rule{#2}{#3}\kern1pt}\hfill}}}
\newcommand{\rsolid}[2]{\rover{#1}{#2}{\rule[-\dp\strutbox]{\wd\rword}{1pt}}}
\newcommand{\rdotted}[2]{\rover{#1}{#2}{\rdashes{-\dp\strutbox}{1pt}{1pt}}}
\newcommand{\rstrike}[2]{\rover{#1}{\textcolor[HTML]{#1}{#2}}{\rule[.5ex]{\wd\rword}{.5pt}}}
\newcommand{\rabove}[2]{\rover{#1}{#2}{\rule[\dimexpr\ht\strutbox-.6pt]{\wd\rword}{.6pt}}}
\newcommand{\rside}{\rule[-\dp\strutbox]{.6pt}{\dimexpr\ht\strutbox+\dp\strutbox}}
\newcommand{\rbox}[2]{\rover{#1}{\kern1pt#2\kern1pt}{\rlap{\rside}%
  \rlap{\rdashes{-\dp\strutbox}{2pt}{.6pt}}%
  \rdashes{\dimexpr\ht\strutbox-.6pt}{2pt}{.6pt}\llap{\rside}}}
"""
_MACROS = {"solid": "rsolid", "dotted": "rdotted", "dashed-box": "rbox", "strike": "rstrike"}


def document(scene: Scene) -> str:
    """Return a whole LaTeX document, whose first lines hold any notices as comments."""
    comments = [scene.licence_notice, scene.warning, engine_notice(scene)]
    head = "".join(f"% {' '.join(line.split())}\n" for line in comments if line)
    return f"{head}{_PREAMBLE}\n\\begin{{document}}\n{_body(scene)}\\end{{document}}\n"


def for_any_engine(body: str) -> str:
    """Return a whole document in which pdflatex prints the code of a character that it lacks."""
    codes = (f"{ord(character):04X}" for character in escaping.beyond_pdflatex(body))
    lacking = "".join(f"\\ifPDFTeX\\DeclareUnicodeCharacter{{{c}}}{{[U+{c}]}}\\fi\n" for c in codes)
    return f"{_PREAMBLE}{lacking}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def engine_notice(scene: Scene) -> str:
    """Say what the scene needs beyond pdflatex, or return "" if that will do."""
    characters = escaping.beyond_pdflatex(_body(scene))
    if not characters:
        return ""
    codes = ", ".join(f"U+{ord(character):04X}" for character in characters[:4])
    notice = (
        f"This needs a Unicode engine, since pdflatex cannot set {codes}. Compile it with "
        r"lualatex or xelatex, and name a font that has these characters with \setmainfont."
    )
    if any(unicodedata.bidirectional(each) in ("R", "AL") for each in characters):
        notice += " Right-to-left text also needs babel or polyglossia; a PDF figure needs neither."
    return notice


def _body(scene: Scene) -> str:
    heads = [_heading(each) for each in ink.columns(scene, scene.text)]
    count = len(heads)
    if scene.view == "table":
        shape, box = "l" + "c" * len(scene.columns), rf"\parbox[b]{{{0.8 / count:.3f}\linewidth}}"
        heads = [rf"{box}{{\centering {each}}}" for each in heads]
        heads[0] = heads[0].replace(r"\centering", r"\raggedright")
    else:
        width = rf"\dimexpr\linewidth/{count}-2\tabcolsep\relax"
        shape = rf">{{\raggedright\arraybackslash}}p{{{width}}}" * count
    legend = r" \quad ".join(_inked(name, each) for name, each in ink.legend(scene).items())
    lines = [
        r"\begingroup\small",
        rf"\begin{{longtable}}{{{shape}}}",
        r"\toprule",
        " & ".join(heads) + r" \\ \midrule \endhead",
        "\n\\midrule\n".join(_rows(scene, *each) for each in scene.passages),
        r"\bottomrule",
        r"\end{longtable}",
        *(rf"\noindent {each}\par\smallskip" for each in [legend, *map(escaped, scene.remarks)]),
        rf"\noindent {escaped(scene.caption)}",
        r"\par\endgroup",
    ]
    return "\n".join(lines) + "\n"


def _rows(scene: Scene, segment: Segment, shown: range) -> str:
    columns = ink.columns(scene, segment)
    if scene.view == "table":
        rows = [[_inked(each.cells[n], each.inks[n]) for each in columns] for n in shown]
    else:
        inked = [ink.words(segment, each) for each in columns]
        rows = [[flowing(w[cut]).rstrip() for w in inked] for cut in _stretches(segment, shown)]
    if name := escaped(segment.name):
        rows.insert(0, [rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{name}}}}}"])
    return "\n".join(" &\n  ".join(row) + r" \\" for row in rows)


def _heading(column: Inked) -> str:
    title, subtitle = escaped(column.title), escaped(column.subtitle)
    return rf"\textbf{{{title}}}\par{{\footnotesize\strut {subtitle}}}"


def _stretches(segment: Segment, shown: range) -> Iterator[slice]:
    inner = [start for start in segment.sentence_starts if shown.start < start < shown.stop]
    for start, stop in pairwise([shown.start, *inner, shown.stop]):
        for first in range(start, stop, _WORDS_PER_ROW):
            yield slice(first, min(first + _WORDS_PER_ROW, stop))


def flowing(words: Iterable[Word]) -> str:
    parts = []
    for text, gap, own in words:
        word = unicodedata.normalize("NFC", text)
        pieces = (word[start : start + _PIECE] for start in range(0, len(word), _PIECE))
        parts.append(r"\allowbreak{}".join(_inked(each, own) for each in pieces))
        if gap:
            parts.append("\n  ")
        elif unicodedata.east_asian_width(word[-1]) == "W":  # Chinese and Japanese
            parts.append(r"\allowbreak{}")
    return "".join(parts)


def _inked(text: str, each: Ink) -> str:
    result = escaped(text)
    if each.fill:
        result = rf"\rfill{{{each.fill}}}{{{result}}}"
    if each.negative:
        result = rf"\rabove{{000000}}{{{result}}}"
    return rf"\{_MACROS[each.line]}{{{each.line_colour}}}{{{result}}}" if each.line else result


def escaped(text: str) -> str:
    # pdflatex knows é, but not e followed by an accent.
    return escaping.latex(unicodedata.normalize("NFC", text))
