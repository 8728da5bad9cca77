"""Systems by datasets: what the overview, the paper's table and its caption all start from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rationale.data.corpora import CORPORA
from rationale.errors import RationaleError
from rationale.models.encoders.reading import Reading
from rationale.models.variants import VARIANTS
from rationale.reports import groups, results
from rationale.reports.groups import Group
from rationale.reports.results import Row
from rationale.workspace.current_metrics import FOLLOW_THE_RULE
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

ANNOTATIONS_SHOWN = 30  # the shipped runs with other numbers are there for the learning curve
_IMITATING = "evidence-rate-imitating"  # its marks do not decide its label


@dataclass(frozen=True)
class System:
    """The groups of one title, on each dataset that has one."""

    title: str
    groups: Mapping[str, Group]  # by dataset

    @property
    def id(self) -> str:
        return self.first.id

    @property
    def run_ids(self) -> list[str]:
        return [run.id for group in self.groups.values() for run in group.runs]

    @property
    def first(self) -> Group:
        return next(iter(self.groups.values()))


def groups_of(workspace: Workspace, dataset: str, split: str) -> list[Group]:
    """Return the dataset's groups that scored the split, following the dataset's corrections."""
    found = groups.in_workspace(workspace, workspace.runs.of(dataset))
    return [group for group in found if group.having(split)]


def across(chosen: Iterable[Group]) -> list[System]:
    by_title: dict[str, dict[str, Group]] = defaultdict(dict)
    for group in chosen:
        by_title[group.title][group.record.dataset_id] = group
    return [System(title, found) for title, found in by_title.items()]


def of_runs(workspace: Workspace, runs: Sequence[Run], split: str) -> list[System]:
    """Return the systems that these runs are seeds of, in the runs' order."""
    datasets = dict.fromkeys(run.record.dataset_id for run in runs)
    found = [group for dataset in datasets for group in groups_of(workspace, dataset, split)]
    home = {run.id: group for group in found for run in group.runs}
    for run in runs:
        if run.id not in home:
            scored = " or ".join(run.record.fingerprints)
            raise RationaleError(f"The run {run.id} has no {split} split. Choose {scored}.")
    if not any(home[run.id].measured(split) for run in runs):
        raise RationaleError(
            f"{runs[0].id} on {split}: {' '.join(home[runs[0].id].notices(split))} Choose another "
            "run, or train it again."
        )
    return across(home[run.id] for run in runs)


def shown_at_first(systems: Sequence[System]) -> list[System]:
    """Leave out points of curves: sweeps, earlier epochs and other numbers of annotations.

    So are guided runs that only imitate the annotator. A shipped BiGRU with frozen word vectors
    gives way to one with trained vectors.
    """
    shipped = [each.first for each in systems if each.first.runs[0].shipped]
    trained = {each.record.variant for each in shipped if each.record.mode == "finetune"}
    replaced = [
        each for each in shipped if each.record.variant in trained and has_frozen_vectors(each)
    ]
    last_epochs: dict[str, int] = defaultdict(int)
    for system in systems:
        family = groups.title(system.first.runs[0], with_epoch=False)
        last_epochs[family] = max(last_epochs[family], system.first.record.epoch or 0)

    def has_own_chart(group: Group) -> bool:
        run, annotations = group.runs[0], len(group.record.annotated_documents)
        last = last_epochs[groups.title(run, with_epoch=False)]
        size = run.record.options.get("annotated_size", annotations)
        return (
            all(each.record.sweep for each in group.runs)
            or (run.record.epoch is not None and run.record.epoch < last)
            or (run.shipped and annotations > 0 and size != ANNOTATIONS_SHOWN)
        )

    replaced += [each.first for each in systems if each.first.record.variant == _IMITATING]
    usual = (each for each in systems if not (has_own_chart(each.first) or each.first in replaced))
    return list(usual) or list(systems)


def has_frozen_vectors(group: Group) -> bool:
    variant = VARIANTS.get(group.record.variant)
    return bool(variant and variant.reading == Reading.VECTORS and group.record.mode == "frozen")


@dataclass(frozen=True, kw_only=True)
class Comparison:
    split: str
    metrics: Sequence[str]
    titles: Mapping[str, str]  # of the datasets, in the order of their columns
    rows: Mapping[str, Sequence[Row]]  # by dataset

    @classmethod
    def of(
        cls, workspace: Workspace, systems: Sequence[System], split: str, metrics: Collection[str]
    ) -> "Comparison":
        """Measure the systems. Metrics that none of them has are left out."""
        by_dataset = defaultdict(list)
        for system in systems:
            for dataset, group in system.groups.items():
                by_dataset[dataset].append(group)
        rows = {
            dataset: results.on_equal_samples(results.rows(chosen, split, metrics, workspace))
            for dataset, chosen in by_dataset.items()
        }
        titles = {dataset: workspace.about(dataset).title for dataset in rows}
        if len(set(titles.values())) < len(titles):
            titles = {dataset: f"{title} ({dataset})" for dataset, title in titles.items()}
        present = results.measured((row for found in rows.values() for row in found), metrics)
        return cls(split=split, metrics=present, titles=titles, rows=rows)

    def keeping(self, *, trivial: bool, published: bool) -> "Comparison":
        """Return our rows, with or without the baselines and what is published of our variants."""
        variants = {row.variant for row in self.all_rows("ours")}

        def is_kept(row: Row) -> bool:
            cited = published and row.variant in variants
            return {"ours": True, "baseline": trivial, "published": cited}[row.kind]

        rows = {dataset: list(filter(is_kept, own)) for dataset, own in self.rows.items()}
        return replace(self, rows=rows)

    def lines(self) -> list[dict[str, Row]]:
        """Return a line for each system that has a value: its row on each dataset."""
        found: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
        for dataset, rows in self.rows.items():
            for row in rows:
                found[row.kind, row.system][dataset] = row
        return [
            line
            for (kind, _), line in found.items()
            if kind == "ours"
            or any(row.values.get(name) for row in line.values() for name in self.metrics)
        ]

    def all_rows(self, kind: str) -> list[Row]:
        return [row for line in self.lines() for row in line.values() if row.kind == kind]

    def cut_off_note(self, shown: Collection[str]) -> str:
        """Name the cut-off of most systems and then the others', if a shown metric follows it."""
        users: dict[str, dict[str, None]] = defaultdict(dict)
        for row in self.all_rows("ours"):
            if row.group and (rule := groups.rule_of(row.group)):
                users[rule][row.system] = None
        if not users or FOLLOW_THE_RULE.isdisjoint(shown):
            return ""
        usual, *others = sorted(users, key=lambda rule: -len(users[rule]))
        exceptions = (f"By {rule}: {'; '.join(users[rule])}." for rule in others)
        return " ".join([f"Words are marked by {usual}.", *exceptions])

    def published_note(self) -> str:
        """Return where the published values come from, and how their data differs from ours."""
        rows = self.all_rows("published")
        sources = dict.fromkeys(row.setup.split(",")[0] for row in rows)
        datasets = [name for name, own in self.rows.items() if any(row in rows for row in own)]
        caveats = [
            f"{self.titles[name]}: {CORPORA[name].comparability}"
            for name in datasets
            if CORPORA[name].comparability
        ]
        if any(row.setup.endswith("fine-tuned") for row in rows):
            caveats.insert(0, "The thesis fine-tunes Longformer or RoBERTa.")
        return " ".join([f"Published values: {'; '.join(sources)}.", *caveats]) if rows else ""
