"""A run's title, kept as its parts until it is shown."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rationale.models.variants import VARIANTS
from rationale.systems.kinds import describe, describe_variant
from rationale.systems.wording import MODE_TITLES
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import FromPlugin, Trained

_ID_TAIL = 6  # the random part of an id


@dataclass(frozen=True, kw_only=True)
class Title:
    name: str  # the run's own, or else its system's
    annotations: int | None = None  # how many guided it
    supervised: bool = False  # it used word labels, and nothing else in the title says so
    details: tuple[str, ...] = ()
    basis: str = ""  # the detail that tells its kind, such as "fine-tuned" or "of BiGRU"
    epoch: int | None = None
    trained_on: str | None = None
    yours: bool = False  # it is the user's, and a shipped run may have the same name
    seed: int | None = None  # where several seeds are listed

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(run: Run) -> "Title":
        record, count = run.record, annotations(run.record)
        described, variant = describe(record, {"annotated_size"}), VARIANTS.get(record.variant)
        name = record.name or described.title
        says_supervised = variant and variant.uses_word_labels and name == variant.title
        yours = not run.shipped and name == describe_variant(record.variant).title
        details = described.details if name == described.title else ()
        is_trained = isinstance(record.spec, Trained | FromPlugin)
        kinds = [each for each in details if not is_trained or each == MODE_TITLES["finetune"]]
        return Title(
            name=name,
            annotations=count,
            supervised=record.uses_word_labels and count is None and not says_supervised,
            details=details,
            basis=kinds[0] if kinds else "",
            epoch=record.epoch,
            trained_on=record.trained_on if yours else None,
            yours=yours,
        )

    def among(self, titles: Collection["Title"]) -> "Title":
        """Keep its basis unless all share it, and the first details that part it from namesakes."""
        namesakes = [each for each in titles if each.name == self.name]
        kept = {self.basis} if any(each.basis != self.basis for each in titles) else set()
        for detail in self.details:
            rivals = (each for each in namesakes if kept <= {"", *each.details})
            if any(detail not in each.details for each in rivals):
                kept.add(detail)
        yours = self.yours and not all(each.yours for each in namesakes)
        return replace(self, details=tuple(d for d in self.details if d in kept), yours=yours)

    def __str__(self) -> str:
        marks = [
            self.annotations is not None and plural(self.annotations, "annotation"),
            self.supervised and "supervised",
            *self.details,
            self.epoch is not None and f"epoch {self.epoch}",
            self.trained_on and f"from {self.trained_on}",
            self.yours and "yours",
        ]
        listed = ", ".join(each for each in marks if each)
        text = f"{self.name} ({listed})" if listed else self.name
        return text if self.seed is None else f"{text}, seed {self.seed}"


def annotations(record: RunRecord) -> int | None:
    """Return how many annotated documents guided the run, or None if it is not guided."""
    is_guided = record.annotated_documents or "annotated_size" in record.options
    return len(record.annotated_documents) if is_guided else None


def told_apart(runs: Sequence[Run], titles: Sequence[Title]) -> list[str]:
    """Return short titles, with the end of its id where several runs of a dataset share one."""
    in_view = set(titles)
    pairs = [(run, title.among(in_view)) for run, title in zip(runs, titles, strict=True)]
    uses = Counter((run.record.dataset_id, str(title)) for run, title in pairs)
    return [
        f"{title} · {run.id if run.shipped else run.id[-_ID_TAIL:]}"
        if uses[run.record.dataset_id, str(title)] > 1
        else str(title)
        for run, title in pairs
    ]
