"""A run: a folder of word scores, with the record of how they were made."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import Curves
from rationale.evaluation.metrics import Coverage, Metrics, Outcome, judge_all, summarise
from rationale.evaluation.rules import Rule
from rationale.workspace import current_metrics, tables
from rationale.workspace.run_record import RunMetrics, RunRecord
from rationale.workspace.stored import damaged

if TYPE_CHECKING:
    from pandas import DataFrame

RECORD = "run.json"
METRICS = "metrics.json"
WEIGHTS = "weights.safetensors"
SCORES = "scores-{}.parquet"
FAITHFULNESS = "faithfulness-{}.json"
OUTCOMES = "documents-{}.parquet"
REMARKS = "remarks-{}.parquet"  # may quote the text, so it is never packed or shipped

# A shipped run's place in tables. A retired run is not listed, but users' runs need its weights.
Section = Literal["thesis", "further", "curve", "trial", "retired"]


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    folder: Path
    record: RunRecord
    section: Section | None = None  # None for a user's run
    open_dataset: Callable[[str], Dataset] | None = None  # of the workspace that opened the run
    home: Path | None = None  # that workspace's folder
    is_first_look: bool = False  # then it is for Compare alone

    def __repr__(self) -> str:
        name = f" {self.record.name!r}" if self.record.name else ""
        return f"<Run {self.id}{name} on {self.record.dataset}>"

    # A record is read once for each version of its file, and all viewers share it.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self.record is other.record

    def __hash__(self) -> int:
        return id(self.record)

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def shipped(self) -> bool:
        return self.section is not None

    def read_metrics(self) -> RunMetrics:
        """Read `metrics.json` afresh."""
        stored = RunMetrics.read(self.folder / METRICS)
        if not stored.metrics.keys() == stored.curves.keys() == self.record.fingerprints.keys():
            raise damaged(self.folder / METRICS, "its splits are not the run's")
        return stored

    def read_outcomes(self, split: str) -> list[Outcome]:
        """Read a split's outcomes afresh."""
        return tables.read_outcomes(self.folder / OUTCOMES.format(split))

    def files(self) -> AbstractContextManager[Path]:
        """Yield a folder that holds the run's files."""
        return nullcontext(self.folder)

    def metrics(self, split: str) -> Metrics:
        """Return the metrics as they were when the run was made, with their notices."""
        return current_metrics.measure(self, None, split)

    def stored_metrics(self, split: str) -> Metrics:
        """Return the metrics under the run's own rule, as they were when it was made."""
        return _metrics(self).metrics[self._scored(split)]

    def coverage(self, split: str) -> Coverage | None:
        """Return how much of a split the run scored, if that was stored."""
        return _metrics(self).coverage.get(self._scored(split))

    def has_outcomes(self, split: str) -> bool:
        return (self.folder / OUTCOMES.format(split)).is_file()

    def curves(self, split: str) -> Curves | None:
        return _metrics(self).curves[self._scored(split)]

    def outcomes(self, split: str) -> Sequence[Outcome]:
        return _outcomes(self, self._scored(split))

    def has_predictions(self, split: str) -> bool:
        return (self.folder / SCORES.format(split)).is_file()

    def predictions(self, split: str) -> tables.Predictions:
        if not self.has_predictions(self._scored(split)):
            raise RationaleError(
                f"The run {self.id} keeps its metrics but not its scores on {split}. Choose its "
                "first seed or another split, or train it again."
            )
        return _predictions(self, split)

    def fits(self, dataset: Dataset, split: str) -> bool:
        """Return whether a split has the words and the classes that the run scored."""
        theirs, ours = dataset.fingerprints.get(split), self.record.fingerprints.get(split)
        same_words = theirs is not None and ours is not None and theirs.words == ours.words
        return same_words and self.record.task.classes == dataset.classes

    def check(self, dataset: Dataset, split: str) -> None:
        """Refuse a dataset whose words or classes are not the ones that were scored."""
        dataset.split(split)
        if not self.fits(dataset, self._scored(split)):
            same = self.record.task.classes == dataset.classes
            raise RationaleError(
                f"The {f'{split} words' if same else 'classes'} of {dataset.name} are not the ones "
                f"that the run {self.id} scored. Apply the run to this dataset on the Train page, "
                "or train it again."
            )

    def has_words_of(self, dataset: Dataset) -> bool:
        return all(self.fits(dataset, split) for split in self.record.fingerprints)

    def is_stale(self, dataset: Dataset, split: str) -> bool:
        """Return whether the words, labels or evidence have changed since the run was made."""
        return dataset.fingerprints.get(split) != self.record.fingerprints[self._scored(split)]

    def aligned(self, dataset: Dataset, split: str) -> tuple[list[Document], list[Prediction]]:
        """Return the documents that the run scored, and its prediction for each."""
        self.check(dataset, split)
        predictions = self.predictions(split)
        whole = dataset.split(split)
        if len(predictions) < len(whole) / 2:  # then reading the whole split is the slower way
            documents = [whole.find(id) for id in whole.ids if id in predictions]
        else:
            documents = [each for each in whole.documents if each.id in predictions]
        return documents, [self.prediction(split, document) for document in documents]

    def prediction(self, split: str, document: Document) -> Prediction:
        """Return the run's prediction, which is empty if the run left the document out."""
        found = self.predictions(split).get(document.id) or Prediction(id=document.id)
        of_text = (found.scores, found.unread, *found.arrays.values())
        checked = [(values, len(document)) for values in of_text]
        for values, words in [*checked, (found.query_scores, len(document.query_words or ()))]:
            if values is not None and len(values) != words:
                cause = f"{len(values)} values for the {words} words of {document.id}"
                raise damaged(self.folder / SCORES.format(split), cause)
        return found

    def evaluate(
        self, dataset: Dataset | str | None, split: str, rule: Rule | None = None
    ) -> Metrics:
        """Return the metrics from the scores where the dataset is given, else the stored ones.

        With no rule, a threshold that was chosen on this split never judges its own documents.
        """
        if isinstance(dataset, str):
            assert self.open_dataset is not None
            dataset = self.open_dataset(dataset)
        if rule is None and not current_metrics.is_tuned_on(self.record, split):
            rule = self.record.rule
        return current_metrics.measure(self, dataset, split, rule)

    def words(self, split: str, rule: Rule | None = None) -> "DataFrame":
        """Return a row for each word: its score, whether it is marked or evidence, its error."""
        from rationale.analysis import frames

        return frames.words(self, split, rule)

    def spans(self, split: str, rule: Rule | None = None) -> "DataFrame":
        """Return a row for each span that the run or people marked, with the words they share."""
        from rationale.analysis import frames

        return frames.spans(self, split, rule)

    def extract(self, texts: object, rule: Rule | None = None, **columns: str) -> "DataFrame":
        """Return a row for each phrase marked in a file, list, data frame or dictionary by id."""
        from rationale.actions import extract

        return extract.in_python(self, texts, rule, columns)

    def _scored(self, split: str) -> str:
        if split not in self.record.fingerprints:
            scored = " or ".join(self.record.fingerprints)
            raise RationaleError(f"The run {self.id} has no {split} split. Choose {scored}.")
        return split


# Runs never change, so all viewers share what has been read.
@lru_cache(maxsize=4096)
def _metrics(run: Run) -> RunMetrics:
    return run.read_metrics()


@lru_cache(maxsize=48)
def _predictions(run: Run, split: str) -> tables.Predictions:
    return tables.Predictions(run.folder / SCORES.format(split), run.folder / REMARKS.format(split))


@lru_cache(maxsize=128)
def _outcomes(run: Run, split: str) -> list[Outcome]:
    return run.read_outcomes(split)


def write_run(
    folder: Path,
    record: RunRecord,
    dataset: Dataset,
    predictions: Mapping[str, Sequence[Prediction]],
    *,
    tight: bool = False,
) -> None:
    """Write the record, the scores and everything that follows from them into a new folder.

    `tight` is for shipped runs: it compresses harder, and leaves the remarks out.
    """
    record = record.model_copy(update={"dataset_id": dataset.id, "task": dataset.task})
    folder.mkdir(parents=True)
    metrics, curves, coverage = {}, {}, {}
    for split, predicted in predictions.items():
        documents = [dataset.split(split).find(each.id) for each in predicted]
        outcomes = judge_all(documents, predicted, record.rule)
        metrics[split] = summarise(outcomes)
        curves[split] = Curves.of(documents, predicted, record.score_range)
        coverage[split] = Coverage.of(outcomes, len(dataset.split(split)))
        tables.write_predictions(folder / SCORES.format(split), predicted, tight=tight)
        if not tight:
            tables.write_remarks(folder / REMARKS.format(split), predicted)
        tables.write_outcomes(folder / OUTCOMES.format(split), outcomes)
    RunMetrics(metrics=metrics, curves=curves, coverage=coverage).write(folder / METRICS)
    record.write(folder / RECORD)
