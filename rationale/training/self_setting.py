"""What the auto and guided variants do before and after the training loop.

Before, document labels say where the settings start, and the annotated documents are drawn.
After, the threshold is fixed. No evidence is read but that of the drawn documents.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from statistics import median
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rationale.data.document import Document
from rationale.data.prediction import Scores
from rationale.data.sampling import across_classes, shuffle_key
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.evaluation.held_out import Estimate, best_cut
from rationale.evaluation.metrics import average_precision
from rationale.evaluation.rules import DEFAULT_THRESHOLD
from rationale.models import presets
from rationale.models.heads.self_setting import FOLDS, NO_CLASS, MembersOutput, SelfSettingHead
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.training import loop
from rationale.training.batching import (
    Examples,
    repeats_by_class,
    with_rare_classes_repeated,
)
from rationale.training.example import Example
from rationale.training.network import Network, Pass, evidence_of
from rationale.training.threshold import MARKED_SHARE, for_threshold

_TELLING_AREA = 0.65  # under the ROC curve, of a document's mean surprise for its label
_SURE_ERRORS = 3.0  # how many standard errors that area must lie above chance
_CLEAR_ERRORS = 2.0  # a sample settles it once its area lies so far from _TELLING_AREA
_SAMPLE_GROWTH = 1.5
_FIRST_SAMPLE = 100  # documents
_LONG_DOCUMENT = 100  # words
_FEWEST_IN_AN_EPOCH = 400  # a smaller training split is passed over several times
_ENOUGH_WORDS = 200_000  # unless its documents are so long that an epoch holds this many words
_LABELS_PER_ANNOTATION = 8

Reader = Callable[[Sequence[Document]], Examples]


class SelfSetting:
    def __init__(self, network: Network[Any], recipe: Recipe, train: Examples) -> None:
        assert isinstance(network.head, SelfSettingHead)
        self.network, self.head, self.recipe, self.train = network, network.head, recipe, train
        examples = {each.document: each for each in train}
        drawn = draw_annotated(list(examples), network.task, recipe)
        self.annotated = [replace(examples[each], fold=n % FOLDS) for n, each in enumerate(drawn)]
        self.repeats = max(repeats_by_class(train).values())  # of the rarest class, in an epoch
        self.balanced = list(with_rare_classes_repeated(train))
        self.wanted_passes = self.passes = 1  # over the balanced split, in an epoch
        if recipe.mode == "frozen":
            words = sum(each.words for each in self.balanced)
            self.wanted_passes = math.ceil(_FEWEST_IN_AN_EPOCH / len(self.balanced))
            self.passes = min(self.wanted_passes, math.ceil(_ENOUGH_WORDS / words))

    @property
    def settings(self) -> Settings:
        """The recipe's, with smaller steps where a few repeated documents would be memorised.

        Where long documents are passed over less often, smaller batches give as many steps.
        """
        settings = self.recipe.settings
        return replace(
            settings,
            learning_rate=settings.learning_rate / math.sqrt(self.repeats),
            batch_size=math.ceil(settings.batch_size * self.passes / self.wanted_passes),
        )

    def begin(self) -> Examples:
        """Set the head's first settings, and return the examples of one epoch."""
        self.head.begin(surprising_class(self.train), long_documents=are_long(self.train))
        negatives = [each.document for each in self.annotated if each.document.label == 0]
        marked = any(each.has_evidence for each in negatives)
        if marked or 0 in self.network.task.evidence_classes:
            self.head.both_classes.fill_(True)
        epoch = self.balanced * self.passes
        if not self.annotated:
            return epoch
        repeats = math.ceil(len(epoch) / _LABELS_PER_ANNOTATION / len(self.annotated))
        return epoch + self.annotated * repeats

    def finish(self, dev: Examples, notice: Callable[[str], None]) -> dict[str, Any]:
        """Move the scores so that a half is the threshold, and return what the run learned."""
        if self.network.task.has_two_classes:
            self._lean(dev)
        estimate = None
        if any(each.document.has_evidence for each in self.annotated):
            estimate = self._cross_validate()
        else:
            self._mark_a_tenth()
        # A threshold that imitates an annotator lies just above a shortcut that they pass over,
        # and one from a few repeated documents lies above the scores of all new ones.
        self.head.marks_verdict.fill_(bool(self.annotated) or self.repeats > 1)
        self._move_buffers(self.network.device.type)
        if estimate:
            notice(str(estimate))
        label, own = int(self.head.surprising_class), self.head.for_label
        return {
            "surprising_class": None if label == NO_CLASS else self.network.task.classes[label],
            "surprise_weight": own.surprise_weights[:FOLDS].mean().item(),
            "smoothing": own.widths[:FOLDS].mean().item(),
            "estimate": estimate and asdict(estimate),
        }

    def _lean(self, dev: Examples) -> None:
        """If dev gets one verdict alone, move the line between the classes to its best F1."""
        leads = np.array([float(logits.diff()) for _, logits in self._opinions(dev)], np.float32)
        positive = np.array([each.document.label == 1 for each in dev])
        if len(set(leads >= 0)) == 1 and len(set(positive)) == 2:
            cut = best_cut(leads, positive)
            if len(below := leads[leads < cut]):
                self.head.leaning[1] -= (cut + float(below.max())) / 2

    def _mark_a_tenth(self) -> None:
        """Set the offset that marks a tenth of the words, in documents that should have marks."""
        chosen = for_threshold(self.train, self.network.task, every_class=self.head.finds_errors)
        margins = np.concatenate([self._margins(*each) for each in self._opinions(chosen)])
        if len(reachable := margins[np.isfinite(margins)]):
            self.head.offset.fill_(-float(np.quantile(reachable, 1 - MARKED_SHARE)))

    def _cross_validate(self) -> Estimate | None:
        """Set the best offset and return the estimate, from the members kept from each document."""
        held_out, probes = [], []
        for example, logits in zip(self.annotated, self._logits(self.annotated), strict=True):
            held_out.append(self._opinion(example, logits, [example.fold]))
            probes.append(self._opinion(example, logits, [FOLDS + (example.fold == 0)]))
        evidence = [evidence_of(each.document) for each in self.annotated]
        margins = np.concatenate([self._margins(*each) for each in held_out])
        marks = np.concatenate(evidence)
        reachable = (marks >= 0) & np.isfinite(margins)
        if reachable.any():
            self.head.offset.fill_(-best_cut(margins[reachable], marks[reachable] > 0))
        with_most, with_few = (
            [self._precision(*each, marks) for each, marks in zip(found, evidence, strict=True)]
            for found in (held_out, probes)
        )
        return Estimate.of(
            [each for each in with_most if each is not None],
            [each for each in with_few if each is not None],
        )

    def _margins(self, word_logits: Tensor, document: Tensor) -> Scores:
        """Return for each word minus the least offset at which it is marked, after the gates."""
        gates = self.head.gates(document)[..., None]
        needed = (DEFAULT_THRESHOLD / gates).clamp(max=1).logit()
        return (word_logits - needed).amax(dim=1)[0].cpu().numpy()

    def _precision(self, word_logits: Tensor, document: Tensor, marks: Scores) -> float | None:
        """Return the average precision of the scores as they would be shown."""
        shown = self.head.shown((word_logits.double() + self.head.offset).sigmoid(), document)
        return average_precision(shown[0].cpu().numpy()[marks >= 0], marks[marks >= 0] > 0)

    def _opinions(self, examples: Examples) -> list[tuple[Tensor, Tensor]]:
        """Return for each example the opinion of the members whose scores are shown."""
        pairs = zip(examples, self._logits(examples), strict=True)
        return [self._opinion(example, logits, list(range(FOLDS))) for example, logits in pairs]

    def _opinion(
        self, example: Example[Any], logits: tuple[Tensor, Tensor], members: list[int]
    ) -> tuple[Tensor, Tensor]:
        """Return some members' mean logits: (1, classes, words) and (1, classes)."""
        of_positions, of_document = (each[members].mean(dim=0) for each in logits)
        by_word = torch.from_numpy(self.network.word_values([example], of_positions[None])[0])
        return by_word[None], (of_document + self.head.leaning)[None]

    def _logits(self, examples: Examples) -> list[tuple[Tensor, Tensor]]:
        """Return each example's (members, classes, positions) and (members, classes).

        They and the head's buffers stay on the CPU, since what follows goes document by document.
        """

        def taken(some: Examples, done: Pass) -> list[tuple[Tensor, Tensor]]:
            output = done.output
            assert isinstance(output, MembersOutput)
            return list(zip(output.word_logits.cpu(), output.member_logits.cpu(), strict=True))

        self._move_buffers(self.network.device.type)
        found = loop.read(self.network, examples, self.recipe.settings.words_per_pass, taken)
        self._move_buffers("cpu")
        return found

    def _move_buffers(self, device: str) -> None:
        for name, buffer in self.head.named_buffers(recurse=False):
            setattr(self.head, name, buffer.to(device))


def draw_annotated(train: Sequence[Document], task: Task, recipe: Recipe) -> list[Document]:
    """Return the documents whose evidence may be used. What it says plays no part in the draw."""
    size = int(recipe.options.get("annotated_size", 0))
    if not size:
        return []
    annotated = [each for each in train if each.evidence is not None]
    if not annotated:
        raise RationaleError(
            "No training document has both a label and evidence. Mark some on the Annotate page, "
            "or choose evidence-rate-auto, which needs none."
        )
    if len(annotated) > size:
        holding = [each for each in annotated if each.label in task.evidence_classes]
        annotated = holding or annotated
    drawn = sorted(annotated, key=lambda each: shuffle_key(each.id, recipe.seed))
    # Each class needs annotations of its own, so its first document is always among those taken.
    firsts = set({each.label: each.id for each in reversed(drawn)}.values())
    ids = sorted((each.id for each in drawn), key=lambda id: id not in firsts)
    taken = set(ids[:size])
    return [each for each in drawn if each.id in taken]


def suggested_preset(train: Examples, task: Task) -> str:
    """Return the preset for the kind of evidence that the auto variant would look for."""
    if surprising_class(train) != NO_CLASS:
        return presets.ERRORS
    if not are_long(train):
        return presets.WORDS
    return presets.PHRASES_BOTH if 0 in task.evidence_classes else presets.PHRASES


def are_long(train: Examples) -> bool:
    return median(each.words for each in train) >= _LONG_DOCUMENT


def needs_surprise(train: Sequence[Document], read: Reader, task: Task, recipe: Recipe) -> bool:
    """Return whether surprise tells the labels, or the evidence that the recipe may use.

    Where it tells neither, the layers above the head's need not be computed.
    """
    if surprising_class(surprise_sample(train, read)) != NO_CLASS:
        return True
    annotated = read(draw_annotated(list(filter(recipe.learns_from, train)), task, recipe))
    if not any(each.document.has_evidence for each in annotated):
        return False
    surprise = np.concatenate([each.surprise for each in annotated if each.surprise is not None])
    marks = np.concatenate([evidence_of(each.document) for each in annotated])
    marked, others = surprise[marks > 0], surprise[marks == 0]
    return bool(len(marked) and len(others)) and area_under_curve(marked, others) >= _TELLING_AREA


def surprise_sample(train: Sequence[Document], read: Reader) -> Examples:
    """Return as few labelled examples as show clearly whether surprise tells the labels."""
    labelled = [each for each in train if each.label is not None]
    ids, labels = [each.id for each in labelled], [each.label for each in labelled]
    size = _FIRST_SAMPLE
    while True:
        sample = read([labelled[position] for position in across_classes(ids, labels, size)])
        leads = [(area - _TELLING_AREA) / error for area, error in _areas(sample).values()]
        if size >= len(labelled) or not leads or abs(max(leads)) >= _CLEAR_ERRORS:
            return sample
        size = round(size * _SAMPLE_GROWTH)


def surprising_class(train: Examples) -> int:
    """Return the label whose documents are clearly the more surprising, or NO_CLASS."""
    telling = {
        label: area
        for label, (area, error) in _areas(train).items()
        if area >= max(_TELLING_AREA, 0.5 + _SURE_ERRORS * error)
    }
    return max(telling, key=telling.__getitem__, default=NO_CLASS)


def _areas(train: Examples) -> dict[int, tuple[float, float]]:
    """Return how well a document's mean surprise tells each label, with the standard error."""
    means = np.array([each.surprise.mean() for each in train if each.surprise is not None])
    labels = np.array([each.document.label for each in train])
    areas = {}
    for label in np.unique(labels).tolist() if len(means) else ():
        own, others = means[labels == label], means[labels != label]
        if len(others):
            error = math.sqrt((len(means) + 1) / (12 * len(own) * len(others)))  # Mann–Whitney
            areas[label] = area_under_curve(own, others), error
    return areas


def area_under_curve(own: NDArray[Any], others: NDArray[Any]) -> float:
    """Return the chance that one of `own` exceeds one of `others`, with ties counted half."""
    ordered = np.sort(others)
    below = ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")
    return float(below.mean() / 2 / len(others))
