"""What the auto and guided variants do before and after the training loop.

Before, document labels say where the settings start, and the annotated documents are drawn.
After, the threshold is fixed. No evidence is read but that of the drawn documents.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from statistics import median
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from rationale.data.prediction import Scores
from rationale.data.sampling import lot
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.evaluation.held_out import Estimate, best_cut
from rationale.evaluation.metrics import average_precision
from rationale.models.heads.self_setting import FOLDS, NO_CLASS, MembersOutput, SelfSettingHead
from rationale.models.recipe import Recipe
from rationale.training.batching import Examples, passes
from rationale.training.network import Network, evidence_of

_TELLING_AREA = 0.65  # under the ROC curve, of a document's mean surprise for its label
_SURE_ERRORS = 3.0  # how many standard errors that area must lie above chance
_LONG_DOCUMENT = 100  # words
_FEWEST_IN_AN_EPOCH = 400  # a smaller training split is passed over several times
_LABELS_PER_ANNOTATION = 8
_MARKED_SHARE = 0.1  # the evidence rate that the thesis reasons with (§3.4)
_DOCUMENTS_FOR_THRESHOLD = 100


class SelfSetting:
    def __init__(self, network: Network[Any], recipe: Recipe, train: Examples) -> None:
        assert isinstance(network.head, SelfSettingHead)
        self.network, self.head, self.recipe, self.train = network, network.head, recipe, train
        drawn = draw_annotated(train, network.task, recipe)
        self.annotated = [replace(each, fold=n % FOLDS) for n, each in enumerate(drawn)]

    def begin(self) -> Examples:
        """Set the head's first settings, and return the examples of one epoch."""
        long = median(each.words for each in self.train) >= _LONG_DOCUMENT
        self.head.begin(surprising_class(self.train), long_documents=long)
        negatives = [each.document for each in self.annotated if each.document.label == 0]
        if any(evidence_of(each).max() > 0 for each in negatives):
            self.head.both_classes.fill_(True)
        epoch = list(self.train)
        if self.recipe.mode == "frozen":
            epoch *= math.ceil(_FEWEST_IN_AN_EPOCH / len(epoch))
        if not self.annotated:
            return epoch
        repeats = math.ceil(len(epoch) / _LABELS_PER_ANNOTATION / len(self.annotated))
        return epoch + self.annotated * repeats

    def finish(self, notice: Callable[[str], None]) -> dict[str, Any]:
        """Move the scores so that a half is the threshold, and return what the run learned."""
        found, estimate = list(self._member_logits(self.annotated)), None
        evidence = [evidence_of(each.document) for each in self.annotated]
        if any((marks > 0).any() for marks in evidence):
            cut, estimate = _cross_validated(found, evidence)
        else:
            cut = self._cut_by_rate()
        self.head.offset.fill_(-cut)
        if estimate:
            notice(str(estimate))
        label, own = int(self.head.surprising_class), self.head.corrected or self.head.for_label
        return {
            "surprising_class": None if label == NO_CLASS else self.network.task.classes[label],
            "surprise_weight": own.surprise_weights[:FOLDS].mean().item(),
            "smoothing": own.widths[:FOLDS].mean().item(),
            "estimate": estimate and asdict(estimate),
        }

    def _cut_by_rate(self) -> float:
        """Return the logit that marks a tenth of the words, in documents that should have marks."""
        chosen = self.train
        if int(self.head.surprising_class) == NO_CLASS and self.network.task.has_two_classes:
            chosen = [each for each in chosen if each.document.label == 1] or chosen
        chosen = sorted(chosen, key=lambda each: lot(each.document.id))[:_DOCUMENTS_FOR_THRESHOLD]
        logits = [each[:FOLDS].mean(axis=0) for each in self._member_logits(chosen)]
        return float(np.quantile(np.concatenate(logits), 1 - _MARKED_SHARE))

    def _member_logits(self, examples: Examples) -> Iterator[Scores]:
        """Yield each example's (members, words), in order."""
        found: dict[int, Scores] = {}
        self.network.eval()
        for indices in passes(examples, self.recipe.settings.words_per_pass):
            some = [examples[index] for index in indices]
            with torch.no_grad():
                done = self.network(some)
            assert isinstance(done.output, MembersOutput)
            logits = self.head.evidence_logits(done.output, self.network.targets(some))
            for index, row, present in zip(indices, logits, done.mask, strict=True):
                found[index] = self.network.words(examples[index], row[:, present])
        return (found[index] for index in range(len(examples)))


def draw_annotated(train: Examples, task: Task, recipe: Recipe) -> Examples:
    """Return the examples whose evidence may be used. What it says plays no part in the draw."""
    size = int(recipe.options.get("annotated_size", 0))
    if not size:
        return []
    annotated = [each for each in train if each.document.evidence is not None]
    if not annotated:
        raise RationaleError(
            "No training document has both a label and evidence. Mark some on the Annotate page, "
            "or choose evidence-rate-auto, which needs none."
        )
    if len(annotated) > size:
        holding = [each for each in annotated if each.document.label in task.evidence_classes]
        annotated = holding or annotated
    return sorted(annotated, key=lambda each: lot(each.document.id, recipe.seed))[:size]


def surprising_class(train: Examples) -> int:
    """Return the label whose documents are clearly the more surprising, or NO_CLASS."""
    means = np.array([each.surprise.mean() for each in train if each.surprise is not None])
    labels = np.array([each.document.label for each in train])
    areas = {}
    for label in np.unique(labels).tolist() if len(means) else ():
        own, others = means[labels == label], means[labels != label]
        if len(others):
            area = area_under_curve(own, others)
            error = math.sqrt((len(means) + 1) / (12 * len(own) * len(others)))  # Mann–Whitney
            if area >= max(_TELLING_AREA, 0.5 + _SURE_ERRORS * error):
                areas[label] = area
    return max(areas, key=areas.__getitem__, default=NO_CLASS)


def area_under_curve(own: NDArray[Any], others: NDArray[Any]) -> float:
    """Return the chance that one of `own` exceeds one of `others`, with ties counted half."""
    ordered = np.sort(others)
    below = ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")
    return float(below.mean() / 2 / len(others))


def _cross_validated(logits: list[Scores], evidence: list[Scores]) -> tuple[float, Estimate | None]:
    """Return the best threshold and the estimate, from the members that were kept from each."""
    held_out, wanted, with_most, with_few = [], [], [], []
    for position, (members, marks) in enumerate(zip(logits, evidence, strict=True)):
        fold, known = position % FOLDS, marks >= 0
        own, probe = members[fold][known], members[FOLDS + (fold == 0)][known]
        held_out.append(own)
        wanted.append(marks[known] > 0)
        most, few = (average_precision(each.astype(float), wanted[-1]) for each in (own, probe))
        if most is not None and few is not None:
            with_most.append(most)
            with_few.append(few)
    cut = best_cut(np.concatenate(held_out), np.concatenate(wanted))
    return cut, Estimate.of(with_most, with_few)
