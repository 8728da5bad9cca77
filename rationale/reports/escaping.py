"""Keep users' text as text, in each language that it is written into."""

import re

FORMULA = re.compile(r"^(?=\s*[-=+@])")  # the start of a cell that a spreadsheet would run
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # Braces stop ligatures such as -- and ,, and keep [ and * from being read after \\.
    **{character: "{" + character + "}" for character in "-,[]*"},
    "≥": r"$\geq$",
    "±": r"$\pm$",
    "−": "$-$",
    "\u00ad": r"\-",
    "\u200b": r"\hspace{0pt}",
    "\ufeff": "{}",
    **dict.fromkeys(map(chr, [*range(32), 127]), " "),
}
_GREEK = "alpha beta gamma delta varepsilon kappa lambda mu rho sigma tau"
# Tables compile with pdflatex and the default font encoding, which has no straight quote.
_IN_TABLES = {
    **{letter: f"$\\{name}$" for letter, name in zip("αβγδεκλμρστ", _GREEK.split(), strict=True)},
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\to$",
    '"': "”",
    ",": ",",
    "-": "-",
}
# What pdflatex reads with the T1 encoding: Latin-1, most of Latin Extended-A, some punctuation.
_BEYOND_PDFLATEX = re.compile(
    "[^\x20-\x7e\xa0-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e"
    "\n–—‘’‚“”„†‡•…‰‹›€™←→]"
)


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def latex_in_table(character: str) -> str:
    return _IN_TABLES.get(character) or latex(character)


def beyond_pdflatex(source: str) -> str:
    """Return the characters of a LaTeX source that only a Unicode engine can set."""
    return "".join(dict.fromkeys(_BEYOND_PDFLATEX.findall(source)))


def markdown(text: str) -> str:
    """Escape text for Streamlit, which also reads maths, colours, emoji codes and dashes."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text.strip())
    return re.sub(r"[ \t]*\r?\n\s*", "  \n", escaped)


def markdown_file(text: str) -> str:
    """Escape text for a Markdown file, which people also read as it is: only what is markup."""
    escaped = re.sub(r"[\\`*_\[\]<>|~$#]|&(?=#?\w+;)", r"\\\g<0>", text.strip())
    lines = re.split(r"[ \t]*[\r\n]\s*", escaped)
    starts = (re.sub(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=](?:\s|$|[-=])))", r"\1\\", s) for s in lines)
    return "  \n".join(starts)


def plotly(text: str) -> str:
    """Escape text for a Plotly label, which may hold HTML tags."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet(text: str) -> str:
    """Escape a cell that begins like a formula, which a spreadsheet would run."""
    return FORMULA.sub("'", text)
