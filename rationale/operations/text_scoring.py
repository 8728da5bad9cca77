"""Score one typed text with stored runs, at once and in this process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from threading import RLock

from rationale.data import words
from rationale.data.characters import STOPS
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.models.variants import DEFAULT_VARIANT
from rationale.operations.attention_targets import targeter
from rationale.progress import silent
from rationale.systems import kinds
from rationale.systems.explainer_methods import DEFAULT_METHOD
from rationale.systems.system import Use
from rationale.workspace.run import Run
from rationale.workspace.spec import Hub
from rationale.workspace.workspace import Workspace

MAX_WORDS = 3000
MAX_CHARACTERS = 30_000
# Viewers share the encoders and torch's random numbers, and two passes at once gain nothing.
TORCH = RLock()


def typed_document(text: str, query: str | None = None) -> Document:
    """Return the text as a document. Give a query, even an empty one, if the task has one."""
    segments = [_typed("text", text)]
    if query is not None:
        segments.append(_typed("query", query))
    return segments[0].with_segments(segments)


def _typed(part: str, text: str) -> Document:
    if not text.strip():
        raise RationaleError(f"The {part} is empty. Type or paste some words.")
    document = words.from_text("typed text", text) if len(text) <= MAX_CHARACTERS else None
    if document is None or len(document) > MAX_WORDS:
        raise RationaleError(
            f"The {part} is too long: the limit is {MAX_WORDS:,} words and {MAX_CHARACTERS:,} "
            "characters. Shorten it."
        )
    return document


def scorable(workspace: Workspace, run: Run) -> bool:
    """Return whether the run holds all that it needs to score a new text."""
    return kinds.abilities(workspace, run).new_text


def first_runs(workspace: Workspace, dataset_id: str) -> list[Run]:
    """Return the dataset's run that best suits a short text, if it has one.

    That is the auto variant, whose verdict is a rate and so holds at any length, or else the
    relevance of a published classifier. Soft attention learns the length of its corpus' texts.
    """
    runs = sorted(workspace.runs.of(dataset_id), key=lambda run: not run.shipped)
    suited = [run for run in runs if run.record.variant == DEFAULT_VARIANT]
    suited += [
        run
        for run in runs
        if run.record.variant == DEFAULT_METHOD and isinstance(run.record.model, Hub)
    ]
    return [run for run in suited if scorable(workspace, run) and is_quick(workspace, run)][:1]


def is_quick(workspace: Workspace, run: Run) -> bool:
    """Return whether the run may score a text unasked: in a moment, and on this machine."""
    can = kinds.abilities(workspace, run)
    return not can.slow and not can.sends_text_to


def with_other_ending(document: Document) -> Document:
    """Return the text without its final full stop, ! or ?, or with a full stop if it has none."""
    text = document.text.rstrip()
    bare = text.rstrip("".join(STOPS)).rstrip()
    other = words.from_text(document.id, bare if bare and bare != text else f"{text}.")
    return document.with_segments([other, *document.segments[1:]])


@dataclass(frozen=True)
class Answer:
    """What a run says of a typed text."""

    prediction: Prediction
    other_label: int | None = None  # its verdict on the text `with_other_ending`

    @property
    def turns_on_the_stop(self) -> bool:
        return self.other_label not in (None, self.prediction.label)


class Scorer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def score(
        self, runs: Sequence[Run], document: Document, *, traced: bool = False
    ) -> list[Prediction]:
        """Return each run's prediction. `traced` adds each word's attention, target and effect."""
        found = self.score_some(runs, document, passes=len(runs), traced=traced)
        return [found[run] for run in runs]

    def answer_some(
        self, runs: Sequence[Run], document: Document
    ) -> dict[Run, Answer | RationaleError]:
        """Return the answers that the quickest pass gives. A run that fails gives its error."""
        try:
            found = self.score_some(runs, document, passes=1, traced=True)
            # A server is not asked twice, and an explainer's verdict is its model's.
            models = {run: kinds.model_of(self._workspace, run) for run in found}
            quick = [model for model in models.values() if is_quick(self._workspace, model)]
            others = self.score_some(quick, with_other_ending(document), passes=len(quick))
        except RationaleError as error:
            if len(runs) == 1:
                return {runs[0]: error}
            return {run: self.answer_some([run], document)[run] for run in runs}
        labels = {model: prediction.label for model, prediction in others.items()}
        return {run: Answer(each, labels.get(models[run])) for run, each in found.items()}

    def score_some(
        self, runs: Sequence[Run], document: Document, *, passes: int, traced: bool = False
    ) -> dict[Run, Prediction]:
        """Return the predictions that take this many passes over the text, the quickest first."""
        from rationale.systems.shared_passes import predict_in_turn
        from rationale.training.device import memory_explained

        targets = partial(targeter, self._workspace, progress=silent, cached=False)
        use = Use(traced=traced, targets=targets)
        with TORCH, memory_explained():
            systems = [kinds.open_system(self._workspace, run, use) for run in runs]
            turns = islice(predict_in_turn(systems, [document], silent), passes)
            return {runs[index]: each for found in turns for index, (each,) in found.items()}
