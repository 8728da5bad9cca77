"""The one long frame of results, from which every table and chart of metrics is made."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from rationale.data.corpora import PUBLISHED_AS
from rationale.data.dataset import Dataset
from rationale.data.published import THESIS_SOURCE, Published, published, thesis_setup
from rationale.data.task import Task
from rationale.evaluation import baselines
from rationale.evaluation.agreement import Agreement, agreement
from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.glossary import FAITHFULNESS_METRICS, METRICS, THESIS_METRICS
from rationale.evaluation.metrics import Metrics, Outcome
from rationale.reports import groups
from rationale.reports.groups import Group
from rationale.reports.titles import annotations
from rationale.systems.kinds import describe, describe_variant
from rationale.wording import plural
from rationale.workspace.current_metrics import evidence_changes, is_tuned_on
from rationale.workspace.workspace import Workspace

KINDS = BASELINE, OURS, PUBLISHED = "baseline", "ours", "published"
_THESIS_SEEDS = 3
# The frame's columns, with their defaults.
_COLUMNS: dict[str, object] = {
    "system": "",
    "dataset": "",  # its id
    "corpus": "",  # its title
    "split": "",
    "seed": None,
    "metric": "",
    "value": None,
    "deviation": None,  # over seeds
    "notes": (),
    "kind": BASELINE,
    "partial": False,  # it scored only part of the split
    "variant": None,
    "setup": "",
    "summary": "",  # one sentence on the system
    "seeds": None,
    "group": None,  # of our own runs
    "faithfulness": None,  # as it is stored
    "x": None,  # its place in a trend
}

Records = list[dict[str, object]]  # the rows of one system on one dataset


def measure(
    chosen: Sequence[Group],
    split: str,
    metrics: Collection[str] = THESIS_METRICS.keys(),
    workspace: Workspace | None = None,
) -> pd.DataFrame:
    """Return the groups' means, beside baselines and published values.

    The workspace gives the datasets' titles and any faithfulness.
    """
    ids = dict.fromkeys(group.record.dataset_id for group in chosen)
    titles = {id: workspace.about(id).title if workspace else id for id in ids}
    if len(set(titles.values())) < len(titles):
        titles = {id: f"{title} ({id})" for id, title in titles.items()}
    entries = []
    for id, title in titles.items():
        own = [group for group in chosen if group.record.dataset_id == id]
        found = _baselines(own, split, metrics)
        found += [of_group(group, split, metrics, workspace) for group in own]
        if not all(group.is_partial(split) for group in own):
            found += _of_whole_split(id, own[0].dataset, split, metrics)
        place = {"dataset": id, "corpus": title, "split": split}
        entries += [[record | place for record in records] for records in found]
    return named(means(entries))


def means(entries: Iterable[Records]) -> pd.DataFrame:
    """Return a row for each system, dataset and metric. `entry` numbers the first two."""
    rows = [_COLUMNS | row | {"entry": n} for n, own in enumerate(entries) for row in own]
    found = pd.DataFrame(rows, columns=[*_COLUMNS, "entry"], dtype=object)
    found = found.astype({"value": float, "deviation": float, "partial": bool, "entry": int})
    seeds = found.groupby(["entry", "metric"])["value"]
    deviations = found["deviation"].fillna(seeds.transform("std"))
    averaged = found.assign(value=seeds.transform("mean"), deviation=deviations)
    return averaged.drop_duplicates(["entry", "metric"]).drop(columns="seed")


def named(found: pd.DataFrame) -> pd.DataFrame:
    """Add each system's `name`, which says if it is published, or partial on any dataset."""
    partial = found.groupby(["kind", "system"])["partial"].transform("any")
    names = found["system"].mask(partial, found["system"] + " (partial)")
    return found.assign(name=names.mask(found["kind"] == PUBLISHED, names + " (published)"))


def name_of(group: Group, split: str) -> str:
    return f"{group.title} (partial)" if group.is_partial(split) else group.title


def ours(found: pd.DataFrame) -> pd.DataFrame:
    return found[found["kind"] == OURS]


def metrics_of(found: pd.DataFrame) -> list[str]:
    """Return the metrics that any of our runs has: without evidence there are no word metrics."""
    known = set(ours(found).dropna(subset="value")["metric"])
    return [name for name in found["metric"].unique() if name in known]


def with_values(found: pd.DataFrame) -> pd.DataFrame:
    """Keep the metrics that our runs have, and of the other systems those that have any."""
    found = found[found["metric"].isin(metrics_of(found))]
    has_value = found.groupby("entry")["value"].transform("count") > 0
    return found[has_value | (found["kind"] == OURS)]


def ranked(found: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return the systems with the best first. Partial runs follow the whole ones."""
    values = found[found["metric"] == metric].set_index("entry")["value"]
    rank = found["entry"].map(values if METRICS[metric].lower_is_better else -values)
    return found.assign(rank=rank).sort_values(["partial", "rank"]).drop(columns="rank")


def by_kind(found: pd.DataFrame) -> pd.DataFrame:
    """Return the baselines, then our runs, then the published values."""
    return found.sort_values("kind", key=lambda each: each.map(KINDS.index), kind="stable")


def of_group(
    group: Group,
    split: str,
    metrics: Collection[str],
    workspace: Workspace | None = None,
    **columns: object,
) -> Records:
    """Return a record for each metric and seed, and one without a value if no seed has it."""
    values = {name: group.metric(split, name) for name in metrics}
    seeds, stored = len(group.measured(split)), None
    notices = group.notices(split) + _word_label_notices(group, split)
    if fewer := {name: len(each) for name, each in values.items() if 0 < len(each) < seeds}:
        titles = ", ".join(METRICS[name].title for name in fewer)
        notices.append(f"Only {min(fewer.values())} of its {seeds} seeds can give {titles}.")
    if workspace and (wanted := FAITHFULNESS_METRICS.keys() & set(metrics)):
        for run in group.having(split):
            if stored := workspace.runs.faithfulness(run, split):
                drop = Faithfulness.mean(stored.figures.curve)
                values |= {name: {run.record.seed: getattr(drop, name)} for name in wanted}
                count = plural(stored.figures.documents, "document")
                notices.append(f"Faithfulness is of one seed, on {count}, to {stored.model}.")
                break
    described = describe(group.record)
    further = (each for each in described.details if each not in described.setup)
    shared = {
        "system": group.title,
        "kind": OURS,
        "split": split,
        "notes": notices,
        "partial": group.is_partial(split),
        "variant": group.record.variant,
        "setup": ", ".join([described.setup, *further]),
        "summary": described.summary,
        "seeds": seeds,
        "group": group,
        "faithfulness": stored,
    }
    return [
        shared | columns | {"metric": name, "seed": seed, "value": value}
        for name, own in values.items()
        for seed, value in own.items() or [(None, None)]
    ]


def _word_label_notices(group: Group, split: str) -> list[str]:
    record, notices = group.record, []
    if (count := annotations(record)) is not None:
        notices.append(f"Trained with the evidence of {plural(count, 'document')}.")
    elif record.uses_word_labels:
        notices.append("Trained on word labels.")
    if record.rule_tuned_on_dev and not group.rule and not is_tuned_on(record, split):
        notices.append("Its threshold was chosen with dev word labels.")
    return notices


def _records(metrics: Iterable[str], values: Mapping[str, object], **columns: object) -> Records:
    return [columns | {"metric": name, "value": values.get(name)} for name in metrics]


def _baselines(chosen: Sequence[Group], split: str, metrics: Collection[str]) -> list[Records]:
    """Return the trivial baselines on the whole split, or else on the largest part of it."""
    singles = (each.of_seeds([run.record.seed]) for each in chosen for run in each.measured(split))
    best_first = (each for same in groups.by_documents(singles, split) for each in same)
    if (fullest := next((each for each in best_first if each.outcomes(split)), None)) is None:
        return []
    notes = []
    if partial := fullest.is_partial(split):
        notes.append(f"Of only the documents that {fullest.title} scored.")
    if fullest.dataset and (changes := evidence_changes(fullest.dataset, split)):
        notes.append(f"Measured with {changes}.")
    has_random = any(describe(group.record).trivial for group in chosen)
    return [
        _records(
            metrics, values, system=name, setup=setup, summary=summary, notes=notes, partial=partial
        )
        for name, setup, summary, values in _trivial(fullest, split, has_random)
    ]


@lru_cache(maxsize=32)
def _trivial(group: Group, split: str, has_random: bool) -> list[tuple[str, str, str, Metrics]]:
    """Return each trivial baseline's title, set-up, summary and metrics."""
    outcomes, task, found = group.outcomes(split)[0], group.record.task, []
    if group.is_partial(split):
        outcomes = list(map(_where_answered, outcomes))
    if any(each.evidence or (each.query and each.query.evidence) for each in outcomes):
        metrics = baselines.every_word(outcomes, baselines.flagged_classes(task))
        summary = "Knows each document's label, and nothing about its words."
        found.append((_every_word_title(task), "from the true labels", summary, metrics))
        if not has_random:
            summary = "What random scores give on average, with a tenth of the words marked."
            metrics = baselines.expected_random(outcomes)
            found.append(("Random scores", "expected value", summary, metrics))
    if metrics := baselines.most_frequent_class(outcomes, len(task.classes)):
        summary = "Gives every document the commonest label of the split."
        found.append(("Most frequent class", "from the true labels", summary, metrics))
    return found


def _every_word_title(task: Task) -> str:
    names = [task.classes[label] for label in baselines.flagged_classes(task)]
    if len(names) == len(task.classes):
        return "Every word"
    is_usual = task.has_two_classes and task.evidence_classes[-1:] == (1,)
    return f"Every word of each {'positive' if is_usual else ' or '.join(names)} document"


def _where_answered(outcome: Outcome) -> Outcome:
    """Drop the evidence of a text or query that has no scores, as the run's metrics do."""
    evidence = None if outcome.marked is None else outcome.evidence
    query = outcome.query and _where_answered(outcome.query)
    return replace(outcome, evidence=evidence, query=query)


@lru_cache(maxsize=8)
def agreement_of(dataset: Dataset | None, split: str) -> Agreement | None:
    several = dataset and split in dataset.splits and len(dataset.split(split).annotators) > 1
    return agreement(dataset.split(split)) if dataset and several else None


def _of_whole_split(
    id: str, dataset: Dataset | None, split: str, metrics: Collection[str]
) -> list[Records]:
    """Return the published values, unless the evidence has changed, and the human ceiling."""
    is_as_published = split == "test" and not (dataset and evidence_changes(dataset, split))
    found = _published(id, metrics) if is_as_published else []
    if (agreed := agreement_of(dataset, split)) and agreed.f1 is not None:
        setup = "one annotator against another, as the mean over pairs"
        found.append(
            _records(metrics, {"token_f1": agreed.f1}, system="Human ceiling", setup=setup)
        )
    return found


def published_of(dataset: str) -> list[Published]:
    return [each for each in published() if each.dataset == PUBLISHED_AS.get(dataset, dataset)]


def _published(dataset: str, metrics: Collection[str]) -> list[Records]:
    wanted = [each for each in published_of(dataset) if each.metric in metrics]
    found = []
    for variant, source in dict.fromkeys((each.variant, each.source) for each in wanted):
        of_thesis, described = source.startswith(THESIS_SOURCE), describe_variant(variant)
        own = [each for each in wanted if (each.variant, each.source) == (variant, source)]
        records = _records(
            metrics,
            {each.metric: each.value for each in own},
            system=described.title,
            kind=PUBLISHED,
            setup=f"{source}: {thesis_setup(variant)}" if of_thesis else source,
            summary=described.summary,
            variant=variant,
            seeds=_THESIS_SEEDS if of_thesis else None,
        )
        deviations: dict[object, object] = {each.metric: each.deviation for each in own}
        found.append([each | {"deviation": deviations.get(each["metric"])} for each in records])
    return found
