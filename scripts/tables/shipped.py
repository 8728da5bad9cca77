"""The tables of the shipped runs' results."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import pandas as pd

from rationale.data.corpora import PUBLISHED_AS, SANA_CORPORA, THESIS_CORPORA
from rationale.data.published import CLAIMED
from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, faithfulness, results, runtime, sana, trends
from rationale.reports.groups import Group, system_title
from rationale.reports.table import Cell, Result, Table, Value, each_of, lines, percent, text_of
from rationale.reports.thesis import verdicts
from rationale.reports.thesis.claims import CLAIMS
from rationale.reproduce import sana_trial
from rationale.reproduce.plan import HELD_OUT
from rationale.workspace.workspace import Workspace
from scripts.tables.markdown import MISSING, table

_THESIS_METRICS = ("map", "token_f1", "document_f1")
_TRIAL_METRICS = ("map", "token_precision", "token_recall", "token_f1", "document_f1")
_STARTS = {"normal": "The author's", "default": "PyTorch's"}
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
        """The manual lists every system, so it gives their full titles."""
        found = (each for name in datasets for each in comparison.groups_of(workspace, name, split))
        return [replace(each, title=str(each.heading)) for each in found]

    found = {name: _measured(workspace, groups(name), _THESIS_METRICS) for name in THESIS_CORPORA}
    eraser, edited = groups("eraser-movies"), groups(sana.EDITED)
    trial = groups(*SANA_CORPORA, *PUBLISHED_AS)
    return {name: _beside_the_thesis(own) for name, own in found.items()} | {
        "headline": _headline(list(found.values())),
        "claims": _claims(workspace),
        "trial": _trial(groups(*THESIS_CORPORA)),
        "runtime": _time_saved(),
        "annotations": _by_annotations(groups(*THESIS_CORPORA)),
        "held-out": _held_out(workspace),
        "sana-accuracy": table(_texts(sana.accuracy(trial))),
        "sana-chosen": _chosen(),
        "sana-gains": _gains(trial, ("document_accuracy",)),
        "sana-scarce": _scarce(groups(sana_trial.SCARCE)),
        "sana-evidence": _gains(
            groups("imdb-pos", "imdb-neg"), ("document_accuracy", "map"), "SANA"
        ),
        "robustness": table(dict(list(row.items())[:3]) for row in _texts(sana.robustness(edited))),
        "eraser": table(_listed(_measured(workspace, eraser, _ERASER_METRICS))),
        "faithfulness": _faithfulness(faithfulness.measure(workspace, eraser, "test")),
    }


def _measured(
    workspace: Workspace, groups: Sequence[Group], metrics: Sequence[str], split: str = "test"
) -> pd.DataFrame:
    whole = [each for each in groups if each.runs[0].section not in ("curve", "trial")]
    return results.with_values(results.measure(whole, split, metrics, workspace))


def _texts(made: Table) -> list[dict[str, str]]:
    """Return the rows without the letters of their notes, which the manual tells in prose."""
    return Table(made.rows).texts()


def _mean(result: Result) -> str:
    value = percent(result)
    return text_of(value and Value(value.mean, "z.1f"))


def _listed(found: pd.DataFrame) -> list[dict[str, str]]:
    def cells(result: Result) -> dict[str, Cell]:
        return {"Seeds": result.seeds or "", METRICS[result.metric].title: percent(result, 1)}

    return _texts(Table.pivot(found, cells))


def _beside_the_thesis(found: pd.DataFrame) -> str:
    is_cited = found["kind"] == results.PUBLISHED
    cited = {line[0].variant: " / ".join(map(_mean, line)) for line in lines(found[is_cited])}
    rows = zip(_listed(found[~is_cited]), lines(found[~is_cited]), strict=True)
    return table(row | {"Published": cited.get(line[0].variant, "")} for row, line in rows)


def _headline(corpora: Sequence[pd.DataFrame]) -> str:
    every_word, best = "Every word of each positive document", "Best in the thesis (published)"
    rows: dict[str, dict[str, str]] = {name: {} for name in (every_word, best, *_HEADLINE.values())}
    for found in corpora:
        for each in each_of(results.ranked(found[found["metric"] == "map"], "map")):
            name = best if each.kind == results.PUBLISHED else each.system
            if each.group:
                name = _HEADLINE.get(each.variant, "") if each.group.record.mode == "frozen" else ""
            if name in rows:
                rows[name].setdefault(each.corpus, _mean(each))
    return table({"System": name, **cells} for name, cells in rows.items())


def _claims(workspace: Workspace) -> str:
    rows = []
    for claim in CLAIMS.values():
        trials = list(verdicts.ours(workspace, claim).values())
        about = {"Claim": claim.title, "It holds if": claim.test, "Verdict": trials[0].headline}
        rows.append(about | {"In our set-ups": " ".join(map(str, trials))})
    return table(rows, 4)


def _trial(groups: Sequence[Group]) -> str:
    rows = []
    for (start, title), variant in product(_STARTS.items(), CLAIMED):
        for run in (each.runs[0] for each in groups if each.runs[0].section == "trial"):
            record, metrics = run.record, run.metrics("test")
            if (record.options["initialisation"], record.variant) == (start, variant):
                about = {"Corpus": sana.dataset_title(record.dataset), "Start": title}
                values = {METRICS[n].title: f"{100 * metrics[n]:.1f}" for n in _TRIAL_METRICS}
                rows.append(about | {"System": system_title(variant)} | values)
    return table(sorted(rows, key=lambda row: row["Corpus"]), 3)


def _time_saved() -> str:
    found = {
        "Longformer soft attention (published)": runtime.time_saved(cited=True),
        "transformers' Longformer": runtime.time_saved(),
        "The same, unpadded": runtime.time_saved(against=runtime.UNPADDED),
    }
    return table(
        {"Time that Compositional saves, against": name}
        | {sana.dataset_title(id): f"{share:.0%}" for id, share in shares.items()}
        for name, shares in found.items()
    )


def _by_place(points: Iterable[trends.Point], axis: str, metric: str) -> str:
    """Return a trend with a row for each place, and a column for each line."""
    rows: dict[int, dict[str, str]] = defaultdict(dict)
    for each in each_of(trends.trend(points, axis, "test", [metric])):
        rows[int(each.x)][each.name] = text_of(percent(each, 1))
    return table({axis: place, **rows[place]} for place in sorted(rows))


def _by_annotations(groups: Sequence[Group]) -> str:
    points = (
        (
            sana.dataset_title(each.record.dataset),
            each.record.options.get("annotated_size", 0),
            each,
        )
        for each in groups
        if each.record.variant in ("evidence-rate-auto", "evidence-rate-imitating")
    )
    return _by_place(points, "Annotated documents", "map")


def _held_out(workspace: Workspace) -> str:
    rows = []
    for dataset in HELD_OUT:
        split = "test" if comparison.groups_of(workspace, dataset, "test") else "dev"
        if groups := comparison.groups_of(workspace, dataset, split):
            found = _listed(results.measure(groups, split, _THESIS_METRICS))
            rows += [{"Corpus": f"{sana.dataset_title(dataset)}, {split}"} | row for row in found]
    return table(rows, 2)


def _gains(groups: Sequence[Group], metrics: Sequence[str], ending: str = "") -> str:
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for metric in metrics:
        for row in _texts(sana.gains(groups, metric)):
            if row["System"].endswith(ending):
                first = {key: row[key] for key in ("Dataset", "System", "Compared with", "Seeds")}
                line = rows.setdefault((row["Dataset"], row["System"]), first)
                line[METRICS[metric].title] = f"{row['Difference']} ({row['95% interval']})"
    return table(rows.values(), 3)


def _chosen() -> str:
    tried, rows = sana_trial.read_tuning(), []
    for dataset, variant in product(sana_trial.TUNED, (sana_trial.PLAIN, *sana_trial.SUPERVISED)):
        options = sana_trial.best(tried, dataset, variant)
        found = [each.dev_accuracy for each in sana_trial.tries_of(tried, dataset, variant)]
        quantile = " (quantile)" if options.get("epsilon_as_quantile") else ""
        rows.append(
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
    return table(rows, 2)


def _scarce(groups: Sequence[Group]) -> str:
    points = (
        (system_title(each.record.variant), each.record.training_data.documents, each)
        for each in groups
        if each.record.variant in sana_trial.SCARCE_SYSTEMS and each.record.training_data
    )
    return _by_place(points, "Training posts", "document_accuracy")


def _faithfulness(found: pd.DataFrame) -> str:
    def cells(result: Result) -> dict[str, Cell]:
        stored = result.faithfulness.figures
        own, chance = stored.mean(stored.curve), stored.mean(stored.random_curve)
        return {
            "Comprehensiveness": f"{100 * own.comprehensiveness:.1f}",
            "In random order": f"{100 * chance.comprehensiveness:.1f}",
            "Sufficiency": f"{100 * own.sufficiency:.1f}",
            "The same in random order": f"{100 * chance.sufficiency:.1f}",
            "Documents": stored.documents,
        }

    return table(_texts(Table.pivot(faithfulness.measured(found), cells)))
