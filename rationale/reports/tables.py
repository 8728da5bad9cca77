"""The tables of metrics, agreement and a dataset's statistics."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from statistics import fmean, stdev

import pandas as pd

from rationale.data.dataset import Dataset
from rationale.data.statistics import LONG, Statistics
from rationale.evaluation.agreement import Agreement
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.significance import Difference
from rationale.reports import groups, results
from rationale.reports.table import Cell, Result, Table, Value, each_of, lines, percent

_SMALLEST_P = 0.001


def average(values: Iterable[float | None]) -> Value | None:
    """Return the mean ± deviation of the known values, in percent."""
    known = [100 * value for value in values if value is not None]
    deviation = stdev(known) if len(known) > 1 else None
    return Value(fmean(known), deviation=deviation) if known else None


def of_metrics(found: pd.DataFrame, *, seeds: bool = True) -> Table:
    """Return a row for each system of one dataset, and a column for each metric."""
    found = results.with_values(found) if results.metrics_of(found) else found
    table = Table.pivot(found, lambda each: {METRICS[each.metric].title: percent(each)})
    if seeds:
        table.add("Seeds", (line[0].seeds or None for line in lines(found)))
    table.spreadsheet = spreadsheet(found)
    return table


def spreadsheet(found: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each system and dataset: each number in a column, and the notes in full."""
    against = found[found["is_baseline"]]["system"].tolist() if "is_baseline" in found else []
    rows: dict[int, dict[str, Cell]] = defaultdict(dict)
    described = {}
    for each in each_of(found):
        title, row = METRICS[each.metric].title, rows[each.entry]
        row |= {"System": each.name, "Dataset": each.corpus, "Split": each.split}
        row |= {f"{title} (%)": round(100 * each.value, 6)}
        row |= {f"{title}: deviation (points)": round(100 * each.deviation, 6)}
        if against and METRICS[each.metric].ratio:
            row[f"{title}: p against {against[0]}, by Holm"] = each.p
        described[each.entry] = {"Seeds": each.seeds, **_setup(each), "Notes": " ".join(each.notes)}
    parts = [pd.DataFrame(list(each.values())) for each in (rows, described)]
    return pd.concat(parts, axis="columns").convert_dtypes()


def _setup(result: Result) -> dict[str, Cell]:
    return {
        "Set-up": result.setup,
        "Words marked by": groups.rule_of(result.group) if result.group else "",
        "Hardware": groups.hardware(result.group) if result.group else "",
    }


def gap_cells(gap: Difference) -> dict[str, Cell]:
    ends = f"{100 * gap.low:+.2f} to {100 * gap.high:+.2f}"
    return {"Difference": Value(100 * gap.value, "+.2f"), "95% interval": ends}


def p_value(p: float) -> Value | str:
    return f"< {_SMALLEST_P}" if p < _SMALLEST_P else Value(p, ".3f")


def agreement_table(found: Agreement, dataset: Dataset) -> Table:
    def row(name: str, count: int | None, kappa: Cell, f1: float | None) -> dict[str, Cell]:
        shown = {"Cohen's κ": kappa, "Token F1 (%)": f1 and 100 * f1}
        return {"Annotators": name, "Documents": count, **shown}

    rows = [row("All (κ and F1: mean over pairs)", None, found.kappa, found.f1)]
    rows[0]["Krippendorff's α"] = found.alpha
    for pair in found.pairs:
        names = " and ".join(map(dataset.annotator_name, pair.annotators))
        rows.append(row(names, pair.documents, pair.kappa, pair.counts.overlap))
    return Table(rows)


def statistics(dataset: Dataset) -> Table:
    columns = {name: _statistics(dataset, name) for name in dataset.splits}
    titles = next(iter(columns.values()))
    return Table({"Statistic": t} | {name: own[t] for name, own in columns.items()} for t in titles)


@lru_cache(maxsize=48)
def _statistics(dataset: Dataset, split: str) -> dict[str, Cell]:
    def share(value: float | None) -> Value | None:
        return None if value is None else Value(value, ".1%")

    counts, total = Statistics.of(dataset.splits[split]), len(dataset.splits[split])
    classes = list(enumerate(dataset.classes))
    labelled, evidence = counts.documents_by_label, counts.evidence_share_by_label
    return {
        "Documents": Value(total, ","),
        "Words": Value(counts.words, ","),
        "Mean length (words)": Value(counts.words / total, ",.0f"),
        "Longest (words)": Value(counts.longest, ","),
        f"Documents over {LONG} words": share(counts.long_documents / total),
        **{f"Labelled {title}": share(labelled.get(label, 0) / total) for label, title in classes},
        "Annotated documents": Value(counts.annotated_documents, ","),
        "Evidence, of all annotated words": share(counts.evidence_share),
        **{
            f"Evidence in {title} documents": share(evidence.get(label)) for label, title in classes
        },
    }
