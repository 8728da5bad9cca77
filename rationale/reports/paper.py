"""The table that a paper prints: the best in bold, tests against a baseline, and a caption."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from rationale.evaluation import significance
from rationale.evaluation.glossary import FAITHFULNESS_METRICS, LOWER_IS_BETTER, METRICS
from rationale.reports import groups, results, tables, typesetting
from rationale.reports.comparison import Comparison, System
from rationale.reports.groups import Group
from rationale.reports.results import Average, Footnotes, Row
from rationale.reports.typesetting import Cell, Heading, Table
from rationale.systems.kinds import describe

FORMATS = {".tex": "LaTeX (booktabs)", ".md": "Markdown", ".csv": "CSV"}
DECIMALS = 1
BETTER, WORSE = "↑", "↓"
# Those that no chosen system has are left out.
DEFAULT_METRICS = ("map", "token_f1", "query_map", "document_f1", *FAITHFULNESS_METRICS)

_TESTS_NEED = "a test needs the same documents, and two seeds or more of a trained system"

Column = tuple[str, str]  # a dataset and a metric


@dataclass(frozen=True)
class Paper:
    comparison: Comparison
    baseline: System | None
    lines: Sequence[Mapping[str, Row]]  # the baselines, ours, the partial ones, the published
    columns: Sequence[Column]
    tests: Mapping[tuple[Row, str], tuple[significance.Difference, float]]  # with Holm's p

    @classmethod
    def of(cls, comparison: Comparison, baseline: System | None) -> "Paper":
        lines = sorted(comparison.lines(), key=_block)
        columns = [
            (dataset, metric)
            for dataset, rows in comparison.rows.items()
            for metric in results.measured(rows, comparison.metrics)
        ]
        tests: dict[tuple[Row, str], tuple[significance.Difference, float]] = {}
        for dataset, metric in columns:
            if baseline and (reference := baseline.groups.get(dataset)):
                rows = {row.group: row for row in comparison.rows[dataset] if row.group}
                others = [group for group in rows if group != reference]
                found = results.differences(others, reference, comparison.split, metric)
                tests |= {(rows[group], metric): test for group, test in found.items()}
        return cls(comparison, baseline, lines, columns, tests)

    def table(self) -> Table:
        notes, body, names = Footnotes(), [], self._names()
        best = {column: self._best(*column) for column in self.columns}
        for line, name in zip(self.lines, names, strict=True):
            notices = [
                notice
                if all(notice in other.notices for other in line.values())
                else f"{self.comparison.titles[dataset]}: {notice}"
                for dataset, row in line.items()
                for notice in row.notices
            ]
            cells = (self._cell(line.get(each[0]), each[1], best[each]) for each in self.columns)
            body.append([Cell(name, marks=notes.marks(notices)), *cells])
        titles = self.comparison.titles
        return Table(
            headings=[
                Heading("System"),
                *(Heading(METRICS[m].title, titles[d]) for d, m in self.columns),
            ],
            rows=body,
            rules={
                n for n in range(1, len(body)) if _block(self.lines[n]) != _block(self.lines[n - 1])
            },
            caption=self.caption(),
            notes=notes.lines(),
        )

    def _names(self) -> list[str]:
        """Return the lines' names, without "yours" unless that tells two of them apart."""
        firsts = [max(line.values(), key=lambda row: row.is_partial) for line in self.lines]
        plain = [groups.without_yours(row.name) for row in firsts]
        return [
            name if plain.count(name) == 1 else row.name
            for name, row in zip(plain, firsts, strict=True)
        ]

    def _best(self, dataset: str, metric: str) -> float | None:
        """Return the best rounded value among the whole runs, if several can be compared."""
        rows = [row for row in self.comparison.rows[dataset] if _competes(row)]
        values = [_rounded(value) for row in rows if (value := row.values.get(metric))]
        stored = [row.faithfulness for row in rows if row.faithfulness]
        models = {(each.model, each.figures.documents) for each in stored}
        if len(values) < 2 or (metric in FAITHFULNESS_METRICS and len(models) > 1):
            return None
        return min(values) if metric in LOWER_IS_BETTER else max(values)

    def _cell(self, row: Row | None, metric: str, best: float | None) -> Cell:
        if row is None or (value := row.values.get(metric)) is None:
            return Cell("–")
        gap, p = self.tests.get((row, metric), (None, 1))
        mark = "" if gap is None or p >= significance.LEVEL else BETTER if gap.value > 0 else WORSE
        return Cell(value.percent(DECIMALS), _competes(row) and _rounded(value) == best, mark)

    def caption(self) -> str:
        comparison, ours = self.comparison, self.comparison.all_rows("ours")
        seeds = sorted({row.seeds for row in ours if row.seeds}) or [1]
        over = str(seeds[0]) if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]}"
        averaged = "from one seed" if seeds == [1] else f"as mean ± deviation over {over} seeds"
        sentences = [
            f"{_listed([METRICS[name].title for name in comparison.metrics])} on the "
            f"{comparison.split} split of {_listed(list(comparison.titles.values()))}, in percent, "
            f"{averaged}.",
            f"Set-up: {self._described(_setup)}.",
        ]
        if any("token" in name or "iou" in name for name in comparison.metrics):
            sentences.append(f"Words are marked by: {self._described(groups.rule_of)}.")
        if any(len(row.group.record.task.classes) > 2 for row in ours if row.group):
            sentences.append("With more than two classes, document F1 is macro-averaged.")
        if any(self._best(*column) is not None for column in self.columns):
            sentences.append("Bold marks the best system that was scored on the full split.")
        sentences += [self._about_tests(), comparison.published_note()]
        return " ".join(filter(None, sentences))

    def _described(self, describing: Callable[[Group], str]) -> str:
        """Say what most of the systems share, and then name the exceptions."""
        users: dict[str, dict[str, None]] = defaultdict(dict)
        for line, name in zip(self.lines, self._names(), strict=True):
            for row in line.values():
                if row.group and (described := describing(row.group)):
                    users[described][name] = None
        usual, *others = sorted(users, key=lambda each: -len(users[each])) or [""]
        return "; ".join([usual, *(f"{each} for {_listed(list(users[each]))}" for each in others)])

    def _about_tests(self) -> str:
        if self.baseline is None:
            return ""
        name = groups.without_yours(self.baseline.title)
        if not self.tests:
            return f"No system could be tested against {name}: {_TESTS_NEED}."
        sentence = (
            f"{BETTER} and {WORSE} mark values above and below those of {name} at p < "
            f"{significance.LEVEL}, by {significance.METHOD}, with Holm's correction "
            "within each column."
        )
        untested = [
            name
            for line, name in zip(self.lines, self._names(), strict=True)
            if any(self._is_untested(line.get(each[0]), *each) for each in self.columns)
        ]
        if any(row.seeds == 1 for row, _ in self.tests):
            sentence += " A row with a single run is tested as that run."
        if untested:
            sentence += f" Not all values of {_listed(untested)} were tested: {_TESTS_NEED}."
        return sentence

    def _is_untested(self, row: Row | None, dataset: str, metric: str) -> bool:
        reference = self.baseline.groups.get(dataset) if self.baseline else None
        if row is None or row.group in (None, reference) or metric in FAITHFULNESS_METRICS:
            return False
        return bool(row.values.get(metric)) and (row, metric) not in self.tests

    def file(self, suffix: str) -> bytes:
        """Return the content of a file that ends in one of FORMATS."""
        if suffix == ".csv":
            return tables.as_csv(self.frame())
        return typesetting.WRITERS[suffix](self.table()).encode()

    def frame(self) -> pd.DataFrame:
        """Return a row for each system and dataset, with numbers in columns of their own."""
        rows = []
        for line, name in zip(self.lines, self._names(), strict=True):
            for dataset, row in line.items():
                cells: dict[str, object] = {
                    "System": name,
                    "Dataset": self.comparison.titles[dataset],
                }
                cells["Split"] = self.comparison.split
                for metric in self.comparison.metrics:
                    cells |= tables.percent_columns(metric, row.values.get(metric))
                    if self.baseline and metric not in FAITHFULNESS_METRICS:
                        against = groups.without_yours(self.baseline.title)
                        p = self.tests.get((row, metric), (None, None))[1]
                        cells[f"{METRICS[metric].title}: p against {against}, by Holm"] = p
                rows.append(cells | tables.described_columns(row))
        return pd.DataFrame(rows).astype({"Seeds": "Int64"})


def _setup(group: Group) -> str:
    return describe(group.record).setup


def _competes(row: Row) -> bool:
    return row.kind == "ours" and not row.is_partial


def _block(line: Mapping[str, Row]) -> tuple[int, bool]:
    kind = next(iter(line.values())).kind
    partial = any(row.is_partial for row in line.values())
    return ("baseline", "ours", "published").index(kind), partial


def _rounded(value: Average) -> float:
    return round(100 * value.mean, DECIMALS)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
