"""A scene as a LaTeX document, whose macros and table can be pasted into a paper."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rationale.reports import escaping
from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Word
from rationale.viewer.scene import Scene
from rationale.viewer.segment import Segment

_PIECE = 14  # a longer word is boxed in pieces, so that a line can break inside it
_WORDS_PER_ROW, _WORDS_PER_ROW_OF_LANES = 40, 120  # a row cannot break across pages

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
_LANES = r"""
% Lanes: \rlanes takes a word, and a bar for each run. \rnumbers names them on each new line.
\newcommand{\rlane}[2]{\kern1.8pt\hbox to\wd\rword{\vrule height3pt width0pt\color[HTML]{#1}#2}}
\newcommand{\rlplain}{\rlane{DDDDDD}{\leaders\hrule height1.65pt depth-1.35pt\hfill}}
\newcommand{\rlhit}{\rlane{009E73}{\leaders\hrule height3pt\hfill}}
\newcommand{\rlmarked}{\rlane{3D85D8}{\leaders\hrule height3pt\hfill}}
\newcommand{\rlfalse}{\rlane{D7263D}{\leaders\hbox{\rule{1pt}{3pt}\kern1pt}\hfill}}
\newcommand{\rlmiss}{\rlane{E69F00}{\vrule\rlap{\rule[2.5pt]{\dimexpr\wd\rword-.8pt}{.5pt}}%
  \leaders\hrule height.5pt\hfill\vrule}}
\newcommand{\rlunread}{\rlane{8C8C8C}{\leaders\hbox{\rule[1.2pt]{.6pt}{.6pt}\kern2pt}\hfill}}
\newcommand{\rlnumber}[1]{\rlane{555555}{\smash{\fontsize{5}{5}\selectfont#1}\hss}}
\newcommand{\rstack}[2]{\leavevmode\sbox{\rword}{\strut#1}%
  \vtop{\offinterlineskip\copy\rword#2\kern3pt}}
\newsavebox{\rnumbers}
\newcommand{\rlanes}[2]{\rstack{#1}{#2}\discretionary{}{\copy\rnumbers}{}}
"""
_MACROS = {"solid": "rsolid", "dotted": "rdotted", "dashed-box": "rbox", "strike": "rstrike"}


def document(scene: Scene) -> str:
    """Return a whole LaTeX document, whose first lines hold any notices as comments."""
    comments = [scene.licence_notice, scene.warning, engine_notice(scene)]
    head = "".join(f"% {' '.join(line.split())}\n" for line in comments if line)
    macros = _PREAMBLE + (_LANES if scene.view == "lanes" else "")
    return f"{head}{macros}\n\\begin{{document}}\n{_body(scene)}\\end{{document}}\n"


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
    titles = [
        (escaped(each.title), escaped(each.subtitle)) for each in ink.columns(scene, scene.text)
    ]
    heads = [rf"\textbf{{{title}}}\par{{\footnotesize\strut {rest}}}" for title, rest in titles]
    setup = r"\begingroup\small"
    if scene.view == "lanes":
        lines = [
            rf"\textbf{{\makebox[1em][l]{{{n or ''}}}{a}}} {b}" for n, (a, b) in enumerate(titles)
        ]
        heads = [r"\par ".join(lines)]
        numbers = "".join(rf"\rlnumber{{{n}}}" for n in range(1, len(titles)))
        setup += rf"\sbox{{\rnumbers}}{{\rstack{{\kern1em}}{{{numbers}}}}}"
    count = len(heads)
    if scene.view == "table":
        shape, box = "l" + "c" * len(scene.columns), rf"\parbox[b]{{{0.8 / count:.3f}\linewidth}}"
        heads = [rf"{box}{{\centering {each}}}" for each in heads]
        heads[0] = heads[0].replace(r"\centering", r"\raggedright")
    else:
        width = rf"\dimexpr\linewidth/{count}-2\tabcolsep\relax"
        shape = rf">{{\raggedright\arraybackslash}}p{{{width}}}" * count
    legend = r" \quad ".join(_word(each.text, each, "rstack") for each in ink.legend(scene))
    lines = [
        setup,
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
    texts = ink.texts(scene, segment)
    if scene.view == "table":
        rows = [[_inked(each[n].text, each[n].ink) for each in texts] for n in shown]
    else:
        start, cuts = "", _stretches(shown, segment.sentence_starts, _WORDS_PER_ROW)
        if scene.view == "lanes":  # with one column, sentences need not begin level
            start = r"\leavevmode\copy\rnumbers "
            cuts = _stretches(shown, [], _WORDS_PER_ROW_OF_LANES)
        rows = [
            [start + flowing(each[cut]).rstrip().removesuffix("%") for each in texts]
            for cut in cuts
        ]
    if name := escaped(segment.name):
        rows.insert(0, [rf"\multicolumn{{{len(texts)}}}{{l}}{{\emph{{{name}}}}}"])
    return "\n".join(" &\n  ".join(row) + r" \\" for row in rows)


def _stretches(shown: range, starts: list[int], longest: int) -> Iterator[slice]:
    inner = [start for start in starts if start in shown[1:]]
    for start, stop in pairwise([shown.start, *inner, shown.stop]):
        for first in range(start, stop, longest):
            yield slice(first, min(first + longest, stop))


def flowing(words: Iterable[Word]) -> str:
    parts = []
    for word in words:
        text = unicodedata.normalize("NFC", word.text)
        pieces = [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]
        if word.lanes:  # they run on under the space, and a line may break after each piece
            parts += [_word(each, word._replace(gap="")) for each in pieces[:-1]]
            parts.append(_word(pieces[-1], word) + "%\n  ")
            continue
        parts.append(r"\allowbreak{}".join(_word(each, word) for each in pieces))
        if word.gap:
            parts.append("\n  ")
        elif unicodedata.east_asian_width(text[-1]) == "W":  # Chinese and Japanese
            parts.append(r"\allowbreak{}")
    return "".join(parts)


def _word(text: str, word: Word, macro: str = "rlanes") -> str:
    """Return some of a word's text in its ink, above any lanes."""
    inked, bars = _inked(text, word.ink), "".join(rf"\rl{state}" for state in word.lanes)
    return rf"\{macro}{{{inked}{word.gap and ' '}}}{{{bars}}}" if bars else inked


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
