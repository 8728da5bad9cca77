"""Find the classes that hold evidence, from the annotated documents or as the user says."""

from collections import Counter
from collections.abc import Sequence

from rationale.data.class_matching import named
from rationale.data.document import Document
from rationale.data.importers.choices import EMPTY_CELLS, NO_EVIDENCE, NOT_ANNOTATED
from rationale.data.importers.record import Account
from rationale.data.tables.questions import ChoiceNeededError, listed
from rationale.data.task import Task

_STRAY = 0.05  # evidence that is this much rarer than in another class may be slips
_MANY_EMPTY = 20  # cells; fewer say nothing about how a table was filled in


def find(
    documents: Sequence[Document], classes: Sequence[str], account: Account
) -> tuple[int, ...]:
    """Return the classes in which annotators found evidence.

    A class that nobody annotated is not known to lack evidence, and is treated as in a dataset
    without any: word scores speak for the positive class of two, or for each of more.
    """
    account.classes = classes
    annotated, marked = Counter[int](), Counter[int]()
    for each in documents:
        if each.label is not None and (each.evidence is not None or each.has_evidence):
            annotated[each.label] += 1
            marked[each.label] += each.has_evidence
    shares = {label: marked[label] / annotated[label] for label in +marked}
    _check_empty_cells(shares, account)
    usual = Task.evidence_classes if len(classes) == 2 else range(len(classes))
    if (chosen := account.choices.evidence_classes) is not None:
        found = _chosen(chosen, classes)
    else:
        _check_strays(shares, marked, annotated, account)
        found = {*shares, *(label for label in usual if not shares or not annotated[label])}
    account.evidence_classes = [classes[label] for label in sorted(found)]
    if len(classes) == 2 and found == {0}:
        raise ChoiceNeededError(
            f"Only documents labelled {classes[0]} hold evidence, but word scores speak for the "
            f"positive class, {classes[1]}. Choose the label that has the evidence, "
            "or name both classes as holding evidence.",
            "positive",
            account.labels,
            positive=next(iter(account.negative), None),
        )
    return tuple(sorted(found))


def _chosen(names: Sequence[str], classes: Sequence[str]) -> set[int]:
    found = [named(name, classes) for name in names]
    if None in found or not found:
        cause = f"The classes that hold evidence must be among {listed(classes)}."
        raise ChoiceNeededError(cause, "evidence_classes")
    return {label for label in found if label is not None}


def _check_empty_cells(shares: dict[int, float], account: Account) -> None:
    """Ask about a table that looks partly annotated: in every class, most cells are empty."""
    is_open = account.choices.empty_cells is None and account.empty_cells >= _MANY_EMPTY
    if is_open and max(shares.values(), default=0) < 1 / 2:
        raise ChoiceNeededError(
            "In every class, most documents have an empty cell for their evidence. Say whether "
            f"that means {NO_EVIDENCE} or {NOT_ANNOTATED}.",
            "empty_cells",
            EMPTY_CELLS,
            empty_cells=NOT_ANNOTATED,
        )


def _check_strays(
    shares: dict[int, float], marked: Counter[int], annotated: Counter[int], account: Account
) -> None:
    usual = [label for label, share in shares.items() if share >= _STRAY * max(shares.values())]
    for label in shares:
        if label not in usual:
            raise ChoiceNeededError(
                f"Only {marked[label]:,} of the {annotated[label]:,} annotated documents labelled "
                f"{account.classes[label]} have evidence. Name the classes that hold evidence, of "
                f"{listed(account.classes)}.",
                "evidence_classes",
                account.classes,
                evidence_classes=tuple(account.classes[each] for each in usual),
            )
