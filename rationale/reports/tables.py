"""Results, costs, significance and statistics as data frames, and a data frame as CSV."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

import pandas as pd

from rationale.data.dataset import Dataset
from rationale.data.published import published, thesis_setup
from rationale.data.statistics import LONG, Statistics
from rationale.evaluation.agreement import Agreement
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import metrics_by_class
from rationale.reports import escaping, groups, results
from rationale.reports.groups import Group
from rationale.reports.results import Average, Footnotes, Row
from rationale.systems.kinds import describe, describe_variant
from rationale.systems.wording import MODE_TITLES

COST_TITLES = {
    "seconds_per_epoch": "Seconds per epoch",
    "peak_memory_bytes": "Peak memory (GB)",
    "inference_seconds_per_document": "Inference (ms per document)",
    "encoding_seconds": "Encoding, once (seconds)",
}
_COST_SCALES = {"peak_memory_bytes": 1e-9, "inference_seconds_per_document": 1e3}
CLASS_TITLES = {
    "document_precision": "Document precision",
    "document_recall": "Document recall",
    **{name: METRICS[name].title for name in ("document_f1", "map", "token_f1")},
}


def percent(value: Average | None, decimals: int = 2) -> str:
    return "–" if value is None else value.percent(decimals)


def readable(rows: Sequence[Row], metrics: Sequence[str], notes: Footnotes) -> pd.DataFrame:
    """Return percentages as mean ± deviation. The rows' notices are added to `notes`."""
    return pd.DataFrame(
        {"System": notes.marked(row.name, row.notices)}
        | {METRICS[name].title: percent(row.values.get(name)) for name in metrics}
        | {"Seeds": str(row.seeds or "–")}
        for row in rows
        if row.kind == "ours" or any(map(row.values.get, metrics))
    )


def exact(rows: Sequence[Row], metrics: Sequence[str]) -> pd.DataFrame:
    """Return the same for a spreadsheet: each number in a column, and the notices in full."""
    found = []
    for row in rows:
        cells: dict[str, object] = {"System": row.name}
        for name in metrics:
            cells |= percent_columns(name, row.values.get(name))
        found.append(cells | described_columns(row))
    return pd.DataFrame(found).astype({"Seeds": "Int64"})


def percent_columns(metric: str, value: Average | None) -> dict[str, float | None]:
    title = METRICS[metric].title
    parts = (value.mean, value.deviation) if value else (None, None)
    mean, deviation = (None if part is None else round(100 * part, 6) for part in parts)
    return {f"{title} (%)": mean, f"{title}: deviation (points)": deviation}


def described_columns(row: Row) -> dict[str, object]:
    return {
        "Seeds": row.seeds,
        "Set-up": row.setup,
        "Words marked by": groups.rule_of(row.group) if row.group else "",
        "Hardware": results.hardware(row.group) if row.group else "",
        "Notes": " ".join(row.notices),
    }


def setups(rows: Iterable[Row]) -> pd.DataFrame:
    """Return what each system is, and how it was run."""
    described = (
        {"System": row.name, "What it does": row.summary} | described_columns(row) for row in rows
    )
    return pd.DataFrame(described).drop(columns=["Seeds", "Notes"]).drop_duplicates()


def by_class(chosen: Sequence[Group], split: str, notes: Footnotes) -> pd.DataFrame:
    """Return a row for each system and class. Word metrics are of that class's documents."""
    rows = []
    for group in chosen:
        classes = group.record.task.classes
        seeds = [metrics_by_class(each, len(classes)) for each in group.outcomes(split)]
        title = notes.titled(group, split).title if seeds else ""
        for name, same in zip(classes, zip(*seeds, strict=True), strict=False):
            rows.append(
                {"System": title, "Class": name}
                | {"Documents": same[0]["documents"]}
                | {
                    heading: percent(Average.of(each[metric] for each in same))
                    for metric, heading in CLASS_TITLES.items()
                }
            )
    return pd.DataFrame(rows)


def costs(chosen: Sequence[Group]) -> pd.DataFrame:
    def mean(group: Group, name: str) -> float | None:
        found = Average.of(getattr(run.record.costs, name) for run in group.runs)
        return None if found is None else found.mean * _COST_SCALES.get(name, 1)

    return pd.DataFrame(
        {"System": group.title}
        | {title: mean(group, name) for name, title in COST_TITLES.items()}
        | {"Set-up": describe(group.record).setup}
        for group in chosen
    )


def measured_alike(chosen: Sequence[Group]) -> dict[str, list[Group]]:
    """Return the timed groups by hardware, precision and mode, the largest such set first."""
    found = defaultdict(list)
    for group in chosen:
        if any(getattr(group.record.costs, name) for name in COST_TITLES):
            mode = MODE_TITLES.get(group.record.mode, group.record.mode)
            found[f"{results.hardware(group) or group.record.costs.hardware}, {mode}"].append(group)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def published_costs(dataset: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "System": f"{describe_variant(each.variant).title} (published)",
            COST_TITLES["seconds_per_epoch"]: each.value,
            "Set-up": f"{each.source}: {thesis_setup(each.variant)}",
            "Hardware": each.unit.removeprefix("seconds on a "),
        }
        for each in published()
        if each.dataset == dataset and each.metric == "epoch_time"
    )


def significance(
    reference: Group, others: Sequence[Group], split: str, metric: str, notes: Footnotes
) -> pd.DataFrame:
    """Return each of the others minus the reference, for those that can be paired with it."""
    rows, found = [], results.differences(others, reference, split, metric)
    for group, (gap, corrected) in sorted(found.items(), key=lambda item: -item[1][0].value):
        values = group.metric(split, metric)
        rows.append(
            {
                "System": notes.titled(group, split).title,
                METRICS[metric].title: f"{100 * fmean(values.values()):.2f}",
                "Difference": f"{100 * gap.value:+.2f}",
                "95% interval": f"{100 * gap.low:+.2f} to {100 * gap.high:+.2f}",
                "p": p_value(gap.p),
                "p, corrected by Holm": p_value(corrected),
            }
        )
    return pd.DataFrame(rows)


def agreement_table(found: Agreement, dataset: Dataset) -> pd.DataFrame:
    def row(
        name: str, documents: int | None, kappa: float | None, f1: float | None
    ) -> dict[str, object]:
        return {
            "Annotators": name,
            "Documents": documents,
            "Cohen's κ": kappa,
            "Token F1 (%)": None if f1 is None else 100 * f1,
        }

    rows = [
        row(
            " and ".join(map(dataset.annotator_name, p.annotators)),
            p.documents,
            p.kappa,
            p.f1,
        )
        for p in found.pairs
    ]
    everyone = row("All (κ and F1: mean over pairs)", None, found.kappa, found.f1)
    return pd.DataFrame([everyone | {"Krippendorff's α": found.alpha}, *rows]).astype(
        {"Documents": "Int64"}
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


@lru_cache(maxsize=16)
def statistics(dataset: Dataset) -> pd.DataFrame:
    def share(value: float | None) -> str:
        return "–" if value is None else f"{value:.1%}"

    columns = {}
    for name, split in dataset.splits.items():
        counts, total = Statistics.of(split), len(split)
        columns[name] = {
            "Documents": f"{total:,}",
            "Words": f"{counts.words:,}",
            "Mean length (words)": f"{counts.words / total:,.0f}",
            "Longest (words)": f"{counts.longest:,}",
            f"Documents over {LONG} words": share(counts.long_documents / total),
            **{
                f"Labelled {title}": share(counts.documents_by_label.get(label, 0) / total)
                for label, title in enumerate(dataset.classes)
            },
            "Annotated documents": f"{counts.annotated_documents:,}",
            "Evidence, of all annotated words": share(counts.evidence_share),
            **{
                f"Evidence in {title} documents": share(counts.evidence_share_by_label.get(label))
                for label, title in enumerate(dataset.classes)
            },
        }
    return pd.DataFrame(columns).rename_axis("Statistic").reset_index()


def as_csv(table: pd.DataFrame) -> bytes:
    """Return the table with a byte-order mark, without which Excel misreads UTF-8."""
    safe = table.map(lambda cell: escaping.spreadsheet(cell) if isinstance(cell, str) else cell)
    safe.columns = pd.Index([escaping.spreadsheet(str(name)) for name in table.columns])
    return safe.to_csv(index=False).encode("utf-8-sig")
