"""What every built-in corpus declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rationale.data.dataset import About
from rationale.data.document import Document

Splits = Mapping[str, Sequence[Document]]

GITHUB = "https://raw.githubusercontent.com/"
_BIBLIOGRAPHY = Path(__file__).with_name("corpora.bib")  # a comment names each entry's corpora


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    about: About
    files: Mapping[str, str]  # a path in the corpora folder -> the publisher's address
    read: Callable[[Path], Splits]  # takes the corpora folder
    counts: Mapping[str, int]  # archives get repacked, so counts check them, not checksums
    # A part of the corpus that is accepted in place of the whole, if `RATIONALE_CORPORA` holds it.
    excerpt_files: tuple[str, ...] = ()
    excerpt_counts: Mapping[str, int] | None = None
    class_codes: tuple[str, ...] | None = None  # what the publisher's scorer calls 0 and 1
    comparability: str = ""  # how this build differs from the one behind the published figures

    @property
    def bibtex(self) -> str:
        """The BibTeX entries of the papers that a user of the corpus should cite."""
        entries = _BIBLIOGRAPHY.read_text(encoding="utf-8").strip().split("\n\n")
        headed = (entry.partition("\n") for entry in entries)
        return "\n\n".join(entry for names, _, entry in headed if self.name in names.split())
