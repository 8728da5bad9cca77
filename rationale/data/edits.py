"""What an edit changed: the words that stayed, and the words that came and went."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from rationale.data.document import Document


@dataclass(frozen=True, kw_only=True)
class Edit:
    kept: list[tuple[int, int]]  # a word's position before and after
    replacements: list[tuple[range, range]]  # the words that went, and those in their place

    @classmethod
    def between(cls, before: Document, after: Document) -> "Edit":
        edit = cls(kept=[], replacements=[])
        matcher = SequenceMatcher(None, before.words, after.words, autojunk=False)
        for kind, *bounds in matcher.get_opcodes():
            old, new = range(*bounds[:2]), range(*bounds[2:])
            if kind == "equal":
                edit.kept.extend(zip(old, new, strict=True))
            else:
                edit.replacements.append((old, new))
        return edit

    def carry_evidence(self, before: Document, after: Document) -> Document:
        """The edited document, with the evidence of the words that stayed."""
        if before.evidence is None:
            return after
        marks = np.zeros(len(after), bool)
        for old, new in self.kept:
            marks[new] = before.evidence[old]
        return replace(after, annotations={"carried over": marks})
