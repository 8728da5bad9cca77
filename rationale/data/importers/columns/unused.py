"""Account for the fields that have no role, and look in every row for evidence among them."""

from collections import Counter

from rationale.data.importers import names
from rationale.data.importers.columns.evidence import may_be_evidence
from rationale.data.importers.columns.layout import Layout
from rationale.data.importers.columns.sample import Sample, leaves
from rationale.data.importers.evidence import spans
from rationale.data.importers.record import Fields
from rationale.data.phrases import QUOTED
from rationale.data.tables.cells import parsed, shorten
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError

# Fields that quote their texts by nature: titles, explanations, a model's output and so on.
_MAY_QUOTE = ("detail", "remark", "machine", "query", "label")
# So many different phrases, in such a share of a field's cells, are in their texts by design.
_DIFFERENT_PHRASES, _SHARE_OF_CELLS = 3, 0.05


class UnusedFields:
    """Notes which fields are kept as metadata, and which are left out, those of spans too."""

    def __init__(self, sample: Sample, found: Layout) -> None:
        self._account, text = sample.account, found.sides[0].column
        unused = [each for each in sample.columns if each not in found.used and sample.filled(each)]
        for column in unused:
            is_plain = not any(isinstance(cell, list | dict) for cell in sample.filled(column))
            (self._account.kept if is_plain else self._account.left_out).add(column)
        for column in (column for side in found.sides for column in side.evidence):
            items = (item for cell in sample.filled(column) for item in spans.items(cell))
            for keys in {tuple(item) for item in items if isinstance(item, dict)}:
                used = spans.roles_of(keys).values() or keys
                self._account.left_out.update(f"{column}[].{k}" for k in keys if k not in used)
        # One that may be evidence has been explained by now, or it would have been asked about.
        self._phrases: dict[str, set[str]] = {
            column: set()
            for column in (unused if sample.choices.evidence_column is None else ())
            if not names.hints_at(column, *_MAY_QUOTE)
            and not may_be_evidence(sample, column, text, has_other=True)
        }
        self._filled, self._quoting = Counter[str](), Counter[str]()

    def look_at(self, row: Fields, text: str) -> None:
        """Count the cells that are, or quote, several words of the row's text."""
        for column, phrases in self._phrases.items():
            values = [each for each in leaves(parsed(row.get(column))) if isinstance(each, str)]
            pieces = (each.strip() for value in values for each in [value, *QUOTED.findall(value)])
            own = {each for each in pieces if " " in each and each in text and each != text.strip()}
            phrases.update(own)
            self._filled[column] += bool(values)
            self._quoting[column] += bool(own)

    def check(self) -> None:
        for column, phrases in self._phrases.items():
            is_often = self._quoting[column] >= _SHARE_OF_CELLS * self._filled[column]
            if is_often and len(phrases) >= _DIFFERENT_PHRASES:
                raise ChoiceNeededError(
                    f"{column} holds pieces of the text in {self._quoting[column]:,} rows, such as "
                    f'{shorten(min(phrases))}. Name the evidence, or give "{NO_FIELD}".',
                    "evidence_column",
                    [column],
                    evidence_column=self._account.found["evidence_column"] or NO_FIELD,
                )
