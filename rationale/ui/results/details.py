"""Every number about the systems of one dataset."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

import streamlit as st

from rationale.evaluation.glossary import ERASER_METRICS, METRICS, QUERY_METRICS, THESIS_METRICS
from rationale.evaluation.significance import METHOD
from rationale.reports import comparison, groups, results
from rationale.reports import tables as frames
from rationale.reports.charts import results as plots
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui.messages import Empty
from rationale.ui.results import choosing
from rationale.ui.results.choosing import Scope
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace

_ERASER = (*ERASER_METRICS, "map", "token_f1")


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace)
    chosen = choosing.choose_groups(scope)
    parts: dict[str, tuple[str, Callable[..., None]]] = {
        "thesis": ("Words and documents", partial(_show_metrics, THESIS_METRICS)),
        "eraser": ("ERASER's metrics", partial(_show_metrics, _ERASER)),
        "query": ("Evidence in the query", partial(_show_metrics, QUERY_METRICS)),
        "classes": ("By class", _show_classes),
        "significance": ("Significance", _show_significance),
        "runtime": ("Runtime", _show_runtime),
        "setup": ("Set-up", _show_setups),
    }
    if not chosen[0].record.task.has_query:
        del parts["query"]
    choosing.choose_way("Show", "part", parts)(scope, chosen)


def _tables(scope: Scope, chosen: Sequence[Group]) -> Iterator[tuple[str, list[Group]]]:
    """Yield a file name and the groups of each table. Each is of one set of documents."""
    for number, same in enumerate(groups.by_documents(chosen, scope.split)):
        if same[0].is_partial(scope.split):
            st.markdown("**Scored on part of the split**")
        yield f"{scope.name}-part-{number}" if number else scope.name, same


def _show_metrics(wanted: Collection[str], scope: Scope, chosen: Sequence[Group]) -> None:
    if not (metrics := [m for m in wanted if any(g.metric(scope.split, m) for g in chosen)]):
        raise Empty("These metrics need word scores and human evidence, and one is missing.")
    for name, same in _tables(scope, chosen):
        found = results.ranked(
            results.measure(same, scope.split, metrics, scope.workspace), metrics[0]
        )
        found = found.sort_values(
            "kind", key=lambda each: each.map(results.KINDS.index), kind="stable"
        )
        caption = [
            f"{scope.split.capitalize()} split, in percent, as mean ± deviation over seeds, the "
            f"best {METRICS[metrics[0]].title} first.",
            comparison.cut_off_note(found),
            comparison.published_note(found),
            comparison.mixture(same),
        ]
        tables.show(frames.of_metrics(found), name=name, caption=" ".join(filter(None, caption)))
    lines = (f"**{METRICS[m].title}.** {markdown(METRICS[m].explanation)}" for m in metrics)
    st.caption("  \n".join(lines))
    dataset = chosen[0].dataset
    if dataset and (agreement := results.agreement_of(dataset, scope.split)):
        st.markdown("**Agreement between annotators: the human ceiling**")
        note = "Word by word, on the documents that both of a pair annotated."
        table = frames.agreement_table(agreement, dataset)
        tables.show(table, name=f"{scope.name}-agreement", caption=note)


def _show_classes(scope: Scope, chosen: Sequence[Group]) -> None:
    if not (chosen := [group for group in chosen if group.outcomes(scope.split)]):
        raise Empty("These runs keep only their totals, so they cannot be measured by class.")
    caption = (
        "In percent, as mean ± deviation over seeds. MAP and token F1 are of the documents that "
        "truly belong to the class. Analyse has each run's confusion matrix."
    )
    for name, same in _tables(scope, chosen):
        tables.show(frames.by_class(same, scope.split), name=f"{name}-classes", caption=caption)


def _show_significance(scope: Scope, chosen: Sequence[Group]) -> None:
    names = [m for m in METRICS if any(group.metric(scope.split, m) for group in chosen)] or ["map"]
    with st.container(horizontal=True):
        baseline = choosing.choose_baseline(chosen, "Compare with")
        metric = url.choose("Metric", "tested", {name: METRICS[name].title for name in names})
    found = comparison.tested(
        results.ours(results.measure(chosen, scope.split, [metric])), baseline
    )
    if not (table := frames.significance(found)).rows:
        raise Empty(
            "A test needs the same documents, and two seeds or more of a trained system. "
            "“What changed?”, on Analyse, compares single runs."
        )
    caption = (
        f"Each system minus {baseline} on {scope.split}, in points. The test is {METHOD}. A row "
        "with a single run is tested as that run."
    )
    others = found[~found["is_baseline"]].dropna(subset="value")
    if left_out := "; ".join(others[others["p"].isna()]["system"]):
        caption += f" Untested, for other documents or one trained seed: {left_out}."
    table.notes += [f"{baseline}: {note}" for note in found[found["is_baseline"]]["notes"].iloc[0]]
    tables.show(table, name=f"{scope.name}-significance", caption=caption)


def _show_runtime(scope: Scope, chosen: Sequence[Group]) -> None:
    if not (alike := frames.measured_alike(chosen)):
        raise Empty("None of the chosen systems was timed.")
    with st.container(horizontal=True):
        machine = url.choose(
            "Measured on",
            "machine",
            {name: f"{name} ({len(timed)} of the systems)" for name, timed in alike.items()},
            help="Only runs with the same hardware, precision and mode are set side by side.",
        )
        table = frames.costs(alike[machine])
        titles = {
            name: title for name, (title, _) in frames.COSTS.items() if title in table.headings
        }
        cost = url.choose("Cost", "cost", titles)
    charts.show(plots.cost_bars(frames.mean_costs(alike[machine], cost), titles[cost]))
    caption = (
        f"Means over seeds, on {machine}. A frozen epoch trains the head alone, after one encoding "
        "that all heads share. Inference includes the encoder. Memory is that of training, without "
        "the disk cache."
    )
    tables.show(table, name=f"{scope.name}-runtime", caption=caption)
    if (theirs := frames.published_costs(chosen[0].record.dataset_id)).rows:
        title = "Published times, which compare only with each other: fine-tuning on a Tesla T4"
        with url.section(title, "published"):
            caption = "An epoch here trains the whole encoder."
            tables.show(theirs, name=f"{scope.name}-published-runtime", caption=caption)


def _show_setups(scope: Scope, chosen: Sequence[Group]) -> None:
    table = frames.setups(results.measure(chosen, scope.split))
    caption = "The Runs page has each run's full record."
    tables.show(table, name=f"{scope.name}-setup", caption=caption)
