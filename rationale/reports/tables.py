"""Results, costs, significance and statistics as tables, and tables as CSV or booktabs."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import pandas as pd

from rationale.data.dataset import Dataset
from rationale.data.published import published
from rationale.data.statistics import LONG, Statistics
from rationale.evaluation.agreement import Agreement
from rationale.evaluation.metrics import METRIC_TITLES
from rationale.evaluation.significance import paired_bootstrap, paired_t_test, same_documents
from rationale.models.variants import VARIANTS
from rationale.reports import escaping, groups, results
from rationale.reports.groups import Group
from rationale.reports.results import Figure, Row

COST_TITLES = {
    "seconds_per_epoch": "Seconds per epoch",
    "peak_memory_bytes": "Peak memory (GB)",
    "inference_seconds_per_document": "Inference (ms per document)",
    "encoding_seconds": "Encoding, once (seconds)",
}
_COST_SCALES = {"peak_memory_bytes": 1e-9, "inference_seconds_per_document": 1e3}


def measured(rows: Sequence[Row], titles: Mapping[str, str]) -> dict[str, str]:
    """The metrics that any row has: a dataset without evidence has no word metrics."""
    return {k: v for k, v in titles.items() if any(row.figures.get(k) for row in rows)} or dict(
        titles
    )


def readable(rows: Sequence[Row], titles: Mapping[str, str] = METRIC_TITLES) -> pd.DataFrame:
    """Percentages as mean ± deviation."""

    def cell(figure: Figure | None) -> str:
        return "–" if figure is None else figure.percent()

    mixed = len({row.hardware for row in rows} - {""}) > 1
    return pd.DataFrame(
        {"System": row.name}
        | {title: cell(row.figures.get(name)) for name, title in measured(rows, titles).items()}
        | {"Seeds": str(row.seeds or "–"), "Rule": row.rule, "Set-up": row.setup}
        | ({"Hardware": row.hardware} if mixed else {})
        for row in rows
    )


def exact(rows: Sequence[Row], titles: Mapping[str, str] = METRIC_TITLES) -> pd.DataFrame:
    """Unrounded fractions."""
    described = ("system", "kind", "setup", "seeds", "rule", "hardware")
    return pd.DataFrame(
        {name: getattr(row, name) for name in described}
        | {
            f"{metric}{suffix}": getattr(row.figures.get(metric), part, None)
            for metric in titles
            for part, suffix in (("mean", ""), ("deviation", "_deviation"))
        }
        for row in rows
    )


def costs(chosen: Sequence[Group]) -> pd.DataFrame:
    def mean(group: Group, name: str) -> float | None:
        figure = Figure.of([getattr(run.record.costs, name) for run in group.seeds.values()])
        return None if figure is None else figure.mean * _COST_SCALES.get(name, 1)

    return pd.DataFrame(
        {"System": group.title}
        | {title: mean(group, name) for name, title in COST_TITLES.items()}
        | {"Set-up": groups.setup(group.record), "Hardware": results.hardware(group)}
        for group in chosen
        if group.record.encoder
    )


def published_costs(dataset: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "System": f"{VARIANTS[figure.variant].title} (published)",
            COST_TITLES["seconds_per_epoch"]: figure.value,
            "Set-up": f"{figure.source}: {results.published_setup(figure.variant)}",
            "Hardware": figure.unit.removeprefix("seconds on a "),
        }
        for figure in published()
        if figure.dataset == dataset and figure.metric == "epoch_time"
    )


def significance(
    reference: Group, others: Sequence[Group], split: str, metric: str
) -> pd.DataFrame:
    """Each of the others less the reference."""
    found = ((group, difference(group, reference, split, metric)) for group in others)
    return pd.DataFrame({"System": group.title} | cells for group, cells in found if cells)


@lru_cache(maxsize=256)
def difference(group: Group, reference: Group, split: str, metric: str) -> dict[str, str]:
    """Over all seeds of both. Empty if they do not share their documents and this metric."""
    first, second = group.outcomes(split), reference.outcomes(split)
    gap = paired_bootstrap(first, second, metric) if same_documents([*first, *second]) else None
    if gap is None:
        return {}
    p = paired_t_test(group.metric(split, metric), reference.metric(split, metric))
    return {
        METRIC_TITLES[metric]: f"{100 * fmean(group.metric(split, metric).values()):.2f}",
        "Difference": f"{100 * gap.value:+.2f}",
        "95% interval": f"{100 * gap.low:+.2f} to {100 * gap.high:+.2f}",
        "p, bootstrap over documents": p_value(gap.p),
        "p, paired t-test over seeds": "–" if p is None else p_value(p),
    }


def agreement_table(found: Agreement) -> pd.DataFrame:
    def row(name: str, documents: int | None, kappa: float | None, f1: float) -> dict[str, object]:
        return {
            "Annotators": name,
            "Documents": documents,
            "Cohen's κ": kappa,
            "Token F1 (%)": 100 * f1,
        }

    rows = [row(" and ".join(p.annotators), p.documents, p.kappa, p.counts.f1) for p in found.pairs]
    everyone = row("All (κ and F1: mean over pairs)", None, found.kappa, found.f1)
    return pd.DataFrame([everyone | {"Krippendorff's α": found.alpha}, *rows]).astype(
        {"Documents": "Int64"}
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


@lru_cache(maxsize=16)
def statistics(dataset: Dataset) -> pd.DataFrame:
    def percent(share: float | None) -> str:
        return "–" if share is None else f"{share:.1%}"

    negative, positive = dataset.about.classes
    columns = {}
    for name, split in dataset.splits.items():
        counts = Statistics.of(split)
        columns[name] = {
            "Documents": f"{counts.documents:,}",
            "Words": f"{counts.words:,}",
            "Mean length (words)": f"{counts.words / counts.documents:,.0f}",
            "Longest (words)": f"{counts.longest:,}",
            f"Documents over {LONG} words": percent(counts.long_documents / counts.documents),
            f"Label 1 ({positive})": percent(counts.positive / counts.documents),
            "Evidence, of all words": percent(counts.evidence_share),
            f"Evidence in {positive} documents": percent(counts.evidence_share_positive),
            f"Evidence in {negative} documents": percent(counts.evidence_share_negative),
        }
    return pd.DataFrame(columns).rename_axis("Statistic").reset_index()


def as_csv(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    safe = table.map(lambda cell: escaping.spreadsheet(cell) if isinstance(cell, str) else cell)
    return safe.to_csv(index=False).encode("utf-8-sig")


def as_booktabs(table: pd.DataFrame, caption: str) -> str:
    def line(cells: Sequence[Any]) -> str:
        texts = ("–" if pd.isna(c) else f"{c:.2f}" if isinstance(c, float) else c for c in cells)
        return " & ".join(escaping.latex(str(text)) for text in texts) + r" \\"

    words = ("System", "Statistic", "Set-up", "Rule", "Hardware")
    source = "\n".join(
        [
            r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}.",
            r"\begin{table*}",
            r"\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('l' if name in words else 'r' for name in table)}}}",
            r"\toprule",
            line(list(table.columns)),
            r"\midrule",
            *(line(row) for row in table.itertuples(index=False)),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{escaping.latex(caption)}}}",
            r"\end{table*}",
            "",
        ]
    )
    unicode = "% Needs a Unicode engine: lualatex or xelatex.\n"
    return unicode * bool(escaping.beyond_pdflatex(source)) + source
