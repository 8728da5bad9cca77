"""Score one typed text with stored runs, at once and in this process."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from threading import RLock

from rationale.data import words
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.operations.attention_targets import targeter
from rationale.progress import Progress, silent
from rationale.systems import kinds
from rationale.systems.system import Use
from rationale.workspace.run import Run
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


class Scorer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def score(
        self,
        runs: Sequence[Run],
        document: Document,
        *,
        traced: bool = False,
        progress: Progress = silent,
    ) -> list[Prediction]:
        """Return each run's prediction. `traced` adds each word's attention, target and effect."""
        found = self.score_some(runs, document, passes=len(runs), traced=traced, progress=progress)
        return [found[run] for run in runs]

    def score_some(
        self,
        runs: Sequence[Run],
        document: Document,
        *,
        passes: int,
        traced: bool = False,
        progress: Progress = silent,
    ) -> dict[Run, Prediction]:
        """Return the predictions that take this many passes over the text, the quickest first."""
        from rationale.systems.shared_passes import predict_in_turn
        from rationale.training.device import memory_explained

        targets = partial(targeter, self._workspace, progress=silent, cached=False)
        use = Use(traced=traced, targets=targets)
        with TORCH, memory_explained():
            systems = [kinds.open_system(self._workspace, run, use) for run in runs]
            turns = islice(predict_in_turn(systems, [document], progress), passes)
            return {runs[index]: each for found in turns for index, (each,) in found.items()}
