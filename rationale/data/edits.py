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

    @property
    def of_query(self) -> "Edit | None":
        before, after = self.before.query_part, self.after.query_part
        return None if before is None or after is None else Edit.between(before, after)

    def carry_evidence(self) -> Document:
        """Return the edited document, with the evidence of the words that stayed."""
        query, evidence = self.of_query, self.before.evidence
        after = (
            self.after if query is None else replace(self.after, query_part=query.carry_evidence())
        )
        if evidence is None:
            return after
        marks = np.zeros(len(after), bool)
        for old, new in self.kept:
            marks[new] = evidence[old]
        return replace(after, annotations={"carried over": marks})
