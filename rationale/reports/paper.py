"""The table that a paper prints: the best in bold, tests against a baseline, and a caption."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from rationale.errors import RationaleError
from rationale.evaluation import significance
from rationale.evaluation.glossary import FAITHFULNESS_METRICS, METRICS
from rationale.evaluation.rules import Rule
from rationale.reports import comparison, groups, results, tables
from rationale.reports.comparison import listed
from rationale.reports.results import BASELINE, OURS, PUBLISHED
from rationale.reports.table import Cell, Heading, Result, Table, each_of, lines, percent
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

DECIMALS = 1
BETTER, WORSE = "↑", "↓"
# Those that no chosen system has are left out.
DEFAULT_METRICS = ("map", "token_f1", "query_map", "document_f1", *FAITHFULNESS_METRICS)
_TESTS_NEED = "a test needs the same documents, and two seeds or more of a trained system"


def of_runs(
    workspace: Workspace,
    runs: Sequence[Run],
    *,
    split: str,
    metrics: Sequence[str] = (),
    baseline: Run | None = None,
    trivial: bool = False,
    published: bool = False,
    rule: Rule | None = None,
    shared: bool = False,
) -> pd.DataFrame:
    """Return the results of the systems that these runs are seeds of, ready for `table`.

    `rule` replaces their own, and `shared` keeps only the documents that all of them scored.
    """
    if unknown := [name for name in metrics if name not in METRICS]:
        raise RationaleError(f"There is no metric {unknown[0]}. Choose from {', '.join(METRICS)}.")
    runs = [*runs, baseline] if baseline else runs
    datasets = dict.fromkeys(run.record.dataset_id for run in runs)
    every = (group for id in datasets for group in comparison.groups_of(workspace, id, split))
    home = {run.id: group for group in every for run in group.runs}
    for run in runs:
        if run.id not in home:
            scored = " or ".join(run.record.fingerprints)
            raise RationaleError(f"The run {run.id} has no {split} split. Choose {scored}.")
    named = groups.in_view(list(dict.fromkeys(home[run.id] for run in runs)))
    chosen = [replace(group, rule=rule) for group in named]
    if shared:
        chosen = groups.on_shared_documents(chosen, split)
        if not all(group.only for group in chosen):
            raise RationaleError("These runs have scored no document in common. Give fewer.")
    if not any(group.measured(split) for group in chosen):
        reasons = " ".join(chosen[0].notices(split))
        raise RationaleError(
            f"{runs[0].id} on {split}: {reasons} Choose another run, or train it again."
        )
    found = comparison.measure(workspace, chosen, split, metrics or DEFAULT_METRICS)
    if found.empty:
        raise RationaleError(f"None of these runs has any of these metrics on {split}.")
    has_others = len({group.title for group in chosen}) > 1
    against = named[named.index(home[baseline.id])].title if baseline and has_others else None
    return arranged(found, against, trivial=trivial, published=published)


def arranged(
    found: pd.DataFrame, baseline: str | None, *, trivial: bool, published: bool
) -> pd.DataFrame:
    """Return the rows that a paper prints, in order, tested against the system of this title."""
    is_cited = found["variant"].isin(results.ours(found)["variant"]) & published
    found = found[found["kind"].map({OURS: True, BASELINE: trivial, PUBLISHED: False}) | is_cited]
    found = pd.concat(results.with_values(own) for _, own in found.groupby("dataset", sort=False))
    found = comparison.tested(found, baseline)
    partial = found.groupby(["kind", "system"])["partial"].transform("any")
    block = 2 * found["kind"].map(results.KINDS.index) + partial
    return found.assign(block=block, best=_best(found)).sort_values("block", kind="stable")


def _best(found: pd.DataFrame) -> "pd.Series[bool]":
    """Return which values are the best of the whole runs, where several can be compared."""
    best = pd.Series(False, found.index)
    whole = results.ours(found[~found["partial"]]).dropna(subset="value")
    for (_, metric), column in whole.groupby(["dataset", "metric"]):
        models = {each.model for each in column["faithfulness"] if each}
        if len(column) > 1 and not (metric in FAITHFULNESS_METRICS and len(models) > 1):
            shown = column["value"].map(lambda value: round(100 * value, DECIMALS))
            top = shown.min() if METRICS[str(metric)].lower_is_better else shown.max()
            best[column.index] = shown == top
    return best


def table(found: pd.DataFrame) -> Table:
    made, in_order = Table.pivot(found, _cells), found.sort_index()
    made.headings[1:] = dict.fromkeys(each for r in each_of(in_order) for each in _cells(r))
    blocks = [line[0].block for line in lines(found)]
    made.rules = {row for row in range(1, len(blocks)) if blocks[row] != blocks[row - 1]}
    made.caption, made.spreadsheet = _caption(in_order), tables.spreadsheet(found)
    return made


def _cells(result: Result) -> dict[Heading, Cell]:
    mark = ""
    if result.p < significance.LEVEL:
        mark = BETTER if result.gap.value > 0 else WORSE
    value = percent(result, DECIMALS)
    heading = result.corpus, METRICS[result.metric].title
    return {heading: value and replace(value, bold=result.best, mark=mark)}


def _caption(found: pd.DataFrame) -> str:
    own = results.ours(found)
    seeds = sorted(set(filter(None, own["seeds"]))) or [1]
    over = str(seeds[0]) if len(seeds) == 1 else f"{seeds[0]} to {seeds[-1]}"
    averaged = "from one seed" if seeds == [1] else f"as mean ± deviation over {over} seeds"
    sentences = [
        f"{listed(METRICS[name].title for name in own['metric'])} on the {own['split'].iloc[0]} "
        f"split of {listed(own['corpus'])}, in percent, {averaged}.",
        comparison.setup_note(found),
        comparison.cut_off_note(found),
    ]
    if not all(group.record.task.has_two_classes for group in own["group"]):
        sentences.append("With more than two classes, document F1 is macro-averaged.")
    if shared := [f"{len(r.group.only):,} of {r.corpus}" for r in each_of(own) if r.group.only]:
        sentences.append(f"Only documents that all systems scored count: {listed(shared)}.")
    if found["best"].any():
        scope = "" if shared else " that was scored on the full split"
        sentences.append(f"Bold marks the best system{scope}.")
    if found["is_baseline"].any():
        sentences.append(_about_tests(own))
    return " ".join(filter(None, [*sentences, comparison.published_note(found)]))


def _about_tests(own: pd.DataFrame) -> str:
    name, is_tested = own[own["is_baseline"]]["system"].iloc[0], own["p"].notna()
    if not is_tested.any():
        return f"No system could be tested against {name}: {_TESTS_NEED}."
    sentence = (
        f"{BETTER} and {WORSE} mark values above and below those of {name} at p < "
        f"{significance.LEVEL}, by {significance.METHOD}, with Holm's correction "
        "within each column."
    )
    if (own[is_tested]["seeds"] == 1).any():
        sentence += " A row with a single run is tested as that run."
    needs_none = own["is_baseline"] | own["value"].isna() | own["metric"].isin(FAITHFULNESS_METRICS)
    if untested := list(own[~is_tested & ~needs_none]["name"]):
        sentence += f" Not all values of {listed(untested)} were tested: {_TESTS_NEED}."
    return sentence
