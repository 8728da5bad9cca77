"""What an edit changed: the words that stayed, and the words that came and went."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from rationale.data.document import Document


@dataclass(frozen=True, kw_only=True)
class Edit:
    before: Document
    after: Document
    kept: list[tuple[int, int]]  # a word's position before and after
    replacements: list[tuple[range, range]]  # the words that went, and those in their place

    @classmethod
    def between(cls, before: Document, after: Document) -> "Edit":
        edit = cls(before=before, after=after, kept=[], replacements=[])
        matcher = SequenceMatcher(None, before.words, after.words, autojunk=False)
        for kind, *bounds in matcher.get_opcodes():
            old, new = range(*bounds[:2]), range(*bounds[2:])
            if kind == "equal":
                edit.kept.extend(zip(old, new, strict=True))
            else:
                edit.replacements.append((old, new))
        return edit

    @property
    def is_small(self) -> bool:
        """Whether at least half the words stayed. Otherwise it is a new text, and not an edit."""
        return 2 * len(self.kept) >= min(len(self.before), len(self.after))

    def carry_evidence(self) -> Document:
        """Return the edited document, with the evidence of the words that stayed."""
        pairs = zip(self.before.segments, self.after.segments, strict=False)
        carried = [Edit.between(*pair)._with_evidence() for pair in pairs]
        return self.after.with_segments([*carried, *self.after.segments[len(carried) :]])

    def _with_evidence(self) -> Document:
        if (evidence := self.before.evidence) is None:
            return self.after
        marks = np.zeros(len(self.after), bool)
        for old, new in self.kept:
            marks[new] = evidence[old]
        return replace(self.after, annotations={"carried over": marks})
