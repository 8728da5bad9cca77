"""The tables of the shipped runs' results."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import pandas as pd

from rationale.data.corpora import PUBLISHED_AS, SANA_CORPORA, THESIS_CORPORA
from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, faithfulness, results, sana
from rationale.reports.groups import Group, system_title
from rationale.reports.results import Average, Row
from rationale.reproduce import sana_trial
from rationale.reproduce.plan import HELD_OUT
from rationale.workspace.workspace import Workspace
from scripts.tables.markdown import MISSING, table

_THESIS_METRICS = ("map", "token_f1", "document_f1")
_ERASER_METRICS = ("auprc", "map", "token_f1", "iou_f1", "document_accuracy")
_HEADLINE = {
    "compositional": "Compositional, our run",
    "surprise": "A language model's surprise, untrained",
    "evidence-rate-auto": "**Evidence rate, auto**: document labels only",
    "evidence-rate": "Evidence rate, with settings chosen on dev word labels",
    "evidence-rate-guided": "**Evidence rate, guided** by 30 annotated documents",
    "supervised": "Supervised by all word labels",
}


def tables(workspace: Workspace) -> dict[str, str]:
    def groups(*datasets: str, split: str = "test") -> list[Group]:
        return [each for name in datasets for each in comparison.groups_of(workspace, name, split)]

    rows = {name: results.rows(groups(name), "test", _THESIS_METRICS) for name in THESIS_CORPORA}
    eraser, of_sana = groups("eraser-movies"), groups(*SANA_CORPORA, *PUBLISHED_AS, sana.EDITED)
    trial = sana.of_one_set_up(of_sana, trained_vectors=True)
    edited = [each for each in trial if each.record.dataset == sana.EDITED]
    return {name: _beside_the_thesis(own) for name, own in rows.items()} | {
        "headline": _headline(rows),
        "annotations": _by_annotations(groups(*THESIS_CORPORA)),
        "held-out": _held_out(workspace),
        "sana-accuracy": _framed(sana.accuracy(trial)[0]),
        "sana-chosen": _chosen(),
        "sana-gains": _gains(
            [each for each in trial if each not in edited], ("document_accuracy",)
        ),
        "sana-scarce": _scarce(groups(sana_trial.SCARCE)),
        "sana-evidence": _gains(
            groups("imdb-pos", "imdb-neg"), ("document_accuracy", "map"), "SANA"
        ),
        "robustness": _framed(sana.robustness(edited).iloc[:, :3]),
        "eraser": _listed(results.rows(eraser, "test", _ERASER_METRICS), _ERASER_METRICS),
        "faithfulness": _faithfulness(faithfulness.rows(workspace, eraser, "test")),
    }


def _percent(value: Average | None) -> str:
    return value.percent(1) if value else MISSING


def _mean(value: Average | None) -> str:
    return _percent(value and Average(value.mean))


def _framed(frame: pd.DataFrame) -> str:
    return table({str(name): cell for name, cell in row.items()} for _, row in frame.iterrows())


def _cells(row: Row, metrics: Sequence[str]) -> dict[str, object]:
    values = {METRICS[name].title: _percent(row.values.get(name)) for name in metrics}
    return {"System": row.name, "Seeds": row.seeds or "", **values}


def _listed(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    return table(_cells(row, metrics) for row in rows if any(map(row.values.get, metrics)))


def _annotations(group: Group) -> int:
    return int(group.record.options.get("annotated_size", 0))


def _is_point_of_the_curve(row: Row) -> bool:
    return bool(row.group and _annotations(row.group) not in (0, comparison.ANNOTATIONS_SHOWN))


def _beside_the_thesis(rows: Sequence[Row]) -> str:
    cited = {row.variant: row for row in rows if row.kind == "published"}
    lines = []
    for row in rows:
        if row.kind != "published" and not _is_point_of_the_curve(row):
            theirs = cited.get(row.variant)
            values = (_mean(theirs.values.get(name)) for name in _THESIS_METRICS) if theirs else ()
            lines.append(_cells(row, _THESIS_METRICS) | {"Published": " / ".join(values)})
    return table(lines)


def _headline(rows: dict[str, list[Row]]) -> str:
    every_word, best = "Every word of each positive document", "Best in the thesis (published)"
    lines: dict[str, dict[str, str]] = {
        name: {} for name in (every_word, best, *_HEADLINE.values())
    }
    for dataset, own in rows.items():
        title = sana.dataset_title(dataset)
        for row in reversed(results.ranked(own, "map")):
            is_frozen = row.group is not None and row.group.record.mode == "frozen"
            if row.kind == "published":
                lines[best][title] = _mean(row.values.get("map"))
            elif row.system == every_word:
                lines[every_word][title] = _mean(row.values["map"])
            elif row.variant in _HEADLINE and is_frozen and not _is_point_of_the_curve(row):
                lines[_HEADLINE[row.variant]][title] = _mean(row.values["map"])
    return table({"System": name, **cells} for name, cells in lines.items())


def _by_annotations(groups: Sequence[Group]) -> str:
    lines: dict[int, dict[str, str]] = defaultdict(dict)
    for group in groups:
        if group.record.variant in ("evidence-rate-auto", "evidence-rate-guided"):
            value = Average.of(group.metric("test", "map").values())
            lines[_annotations(group)][sana.dataset_title(group.record.dataset)] = _percent(value)
    return table({"Annotated documents": count, **lines[count]} for count in sorted(lines))


def _held_out(workspace: Workspace) -> str:
    lines = []
    for dataset in HELD_OUT:
        split = "test" if comparison.groups_of(workspace, dataset, "test") else "dev"
        groups = comparison.groups_of(workspace, dataset, split)
        for row in results.rows(groups, split, _THESIS_METRICS) if groups else ():
            name = f"{sana.dataset_title(dataset)}, {split}"
            lines.append({"Corpus": name} | _cells(row, _THESIS_METRICS))
    return table(lines, 2)


def _gains(groups: Sequence[Group], metrics: Sequence[str], ending: str = "") -> str:
    lines: dict[tuple[str, str], dict[str, object]] = {}
    for metric in metrics:
        for _, row in sana.gains(groups, metric).iterrows():
            if row["System"].endswith(ending):
                first = {
                    name: row[name] for name in ("Dataset", "System", "Compared with", "Seeds")
                }
                line = lines.setdefault((row["Dataset"], row["System"]), first)
                line[METRICS[metric].title] = f"{row['Difference']} ({row['95% interval']})"
    return table(lines.values(), 3)


def _chosen() -> str:
    tried, lines = sana_trial.read_tuning(), []
    for dataset, variant in product(sana_trial.TUNED, (sana_trial.PLAIN, *sana_trial.SUPERVISED)):
        options = sana_trial.best(tried, dataset, variant)
        found = [each.dev_accuracy for each in sana_trial.tries_of(tried, dataset, variant)]
        quantile = " (quantile)" * bool(options.get("epsilon_as_quantile"))
        lines.append(
            {
                "Dataset": sana.dataset_title(dataset),
                "System": system_title(variant),
                "Epochs": options["epochs"],
                "Learning rate": options["learning_rate"],
                "μ": options.get("attention_weight", MISSING),
                "ε": f"{options.get('epsilon', MISSING)}{quantile}",
                "Dev accuracy of its tries": f"{min(found):.1f} to {max(found):.1f}",
            }
        )
    return table(lines, 2)


def _scarce(groups: Sequence[Group]) -> str:
    lines: dict[int, dict[str, str]] = defaultdict(dict)
    for group in groups:
        if group.record.variant in sana_trial.SCARCE_SYSTEMS and group.record.training_data:
            value = Average.of(group.metric("test", "document_accuracy").values())
            lines[group.record.training_data.documents][system_title(group.record.variant)] = (
                _percent(value)
            )
    return table({"Training posts": size, **lines[size]} for size in sorted(lines))


def _faithfulness(rows: Sequence[Row]) -> str:
    lines = []
    for row in rows:
        if row.faithfulness:
            figures = row.faithfulness.figures
            own, chance = figures.mean(figures.curve), figures.mean(figures.random_curve)
            lines.append(
                {
                    "System": row.system,
                    "Comprehensiveness": f"{100 * own.comprehensiveness:.1f}",
                    "In random order": f"{100 * chance.comprehensiveness:.1f}",
                    "Sufficiency": f"{100 * own.sufficiency:.1f}",
                    "The same in random order": f"{100 * chance.sufficiency:.1f}",
                    "Documents": figures.documents,
                }
            )
    return table(lines)
